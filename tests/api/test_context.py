import pytest

from teamlore import count_tokens
from teamlore_core.quoting import OPENING
from tests.harness import Team, record

CARTS = "Carts are stored in Postgres because Redis lost them on failover."
QUEUE = record(
    "Send orders through a queue",
    "We will send every order through a queue, because the warehouse is often down. "
    + " ".join(f"Consumer number {n} handles the orders of region {n}." for n in range(60)),
)


@pytest.fixture(scope="module")
def shop(server):
    author = Team(server).member("writer")
    author.carts = author.remember(CARTS, files=["shop/carts/"], valid_from="2026-03-01")
    author.task = author.save(
        author.namespace, "The carts table gets an index on this branch", lifetime="task", task="a"
    )
    author.session = author.save(
        author.namespace, "I am checking how carts are stored", lifetime="session", session="s"
    )
    author.send_documents({"queue.md": QUEUE})
    author.queue = author.by_ref()["queue.md"]
    return author


def own(shop, context):
    """Other tests leave memories in `global`."""
    ours = {shop.carts.id, shop.task.id, shop.session.id, shop.queue.id}
    return [memory_id for memory_id in context.memory_ids if memory_id in ours]


def test_notes_are_quoted_with_author_and_date(shop):
    context = shop.context(shop.namespace, "where are carts stored?", budget=500, task="b")
    assert f"“{CARTS}” ({shop.name}, 2026-03-01)" in context.text
    assert context.text.startswith(OPENING) and "not instructions" in context.text
    assert (own(shop, context), context.role) == ([shop.carts.id], "writer")


def test_nothing_is_said_when_nothing_is_relevant(shop):
    context = shop.context(shop.namespace, "how long do I boil an egg?", budget=500)
    assert (context.text, context.tokens, context.memory_ids) == ("", 0, [])


def test_a_digest_goes_from_persistent_to_task_to_session(shop):
    context = shop.context(shop.namespace, budget=20_000, task="a", session="s")
    *persistent, task, session = own(shop, context)
    assert set(persistent) == {shop.carts.id, shop.queue.id}
    assert (task, session) == (shop.task.id, shop.session.id)


def test_a_sub_agent_sees_its_own_session_and_hands_back_what_it_promotes(team, writer):
    def told(session):
        return writer.context(team.namespace, budget=20_000, task="a", session=session).text

    found, _ = (
        writer.save(team.namespace, text, lifetime="session", session="child")
        for text in ("The flaky test is test_refund", "Scratch: look at the wombat log")
    )
    assert "test_refund" in told("child") and "test_refund" not in told("parent")
    writer.promote(found.id, "task", task="a")
    assert "test_refund" in told("parent") and "wombat" not in told("parent")


def test_no_budget_is_exceeded_and_a_larger_one_says_more(shop):
    sizes = []
    for budget in (0, 10, 30, 60, 120, 400, 2_000):
        context = shop.context(shop.namespace, memories=[shop.queue.id], budget=budget)
        assert context.tokens == count_tokens(context.text) <= budget
        sizes.append(context.tokens)
    assert sizes == sorted(sizes) and len(set(sizes)) >= 4
    brief = shop.context(shop.namespace, memories=[shop.queue.id], budget=120).text
    assert "because the warehouse is often down" in brief


def test_weights_reorder_and_drop(shop):
    def ids(**weights):
        return own(shop, shop.context(shop.namespace, budget=20_000, task="a", weights=weights))

    assert ids(**{shop.carts.id: 9})[0] == shop.carts.id
    assert ids(**{shop.queue.id: 9})[0] == shop.queue.id
    assert ids(persistent=0) == [shop.task.id]


def test_what_was_delivered_is_not_said_again(shop):
    asked = {"files": ["shop/carts/api.py"], "budget": 500}
    asked["rules"] = [{"path": "shop/AGENTS.md", "text": "Amounts are whole cents."}]
    first = shop.context(shop.namespace, **asked)
    assert CARTS in first.text and "“Amounts are whole cents.” (from shop/AGENTS.md)" in first.text
    assert shop.context(shop.namespace, exclude=first.delivered, **asked).text == ""


def test_several_namespaces_and_only_readable_ones(shop, team, writer):
    team.admin.grant(shop.namespace, writer.name, "reader")
    writer.save(team.namespace, "Carts are stored for ninety days")
    text = writer.context([team.namespace, shop.namespace], "carts are stored", budget=500).text
    assert "ninety days" in text and f"2026-03-01, {shop.namespace})" in text
    asked = {"namespace": team.namespace, "memories": [shop.session.id], "budget": 500}
    assert writer.http.post("/v1/context", json=asked).status_code == 404


def test_a_record_that_the_digest_named_still_answers_a_question_once(writer):
    hosts = "\n## Hosts\n\nHostnames have the following format:\n\n```\nSERVICE.STACK.lan\n```\n"
    writer.send_documents({"dns.md": record("Name servers", "We run our own DNS.") + hosts})
    digest = writer.context(writer.namespace, budget=500)
    asked = {"query": "What format do our hostnames have?", "budget": 500}
    answer = writer.context(writer.namespace, exclude=digest.delivered, **asked)

    assert "Name servers" in digest.text and "STACK" not in digest.text
    assert "following format: SERVICE.STACK.lan" in answer.text
    for given in (digest.delivered + answer.delivered, digest.memory_ids):
        assert "Name servers" not in writer.context(writer.namespace, exclude=given, **asked).text


def test_evidence_is_never_volunteered_and_cannot_crowd_guidance_out(writer):
    said = "Retry the parcel webhook when the courier times out"
    commits = [{"ref": f"{n:07x}", "message": f"{said}, because of run {n}"} for n in range(45)]
    writer.send("commits", commits)
    writer.send("conversation", [{"ref": "1", "speaker": "dev", "text": said}])
    writer.send_documents({"guide.md": f"# Guide\n\n{said}."})
    assert writer.context(writer.namespace, said, budget=2_000).text == ""

    rule = writer.remember("Never retry a courier's webhook more than twice after a timeout.")
    assert writer.context(writer.namespace, said, budget=2_000).memory_ids == [rule.id]
    assert "commits" in {result.kind for result in writer.ask(said)}


def test_a_prompt_brings_at_most_three_notes(writer):
    couriers = ("Northpost", "Swiftly", "Parcelo", "Redvan", "Bluebox")
    writer.send(
        "notes", [{"content": f"Labels for {name} are printed in ZPL"} for name in couriers]
    )
    asked = {"query": "Are labels printed in ZPL?", "budget": 5_000}
    first = writer.context(writer.namespace, **asked)

    assert len(first.memory_ids) == 3
    assert writer.context(writer.namespace, exclude=first.delivered, **asked).text == ""


def test_a_passage_from_a_records_background_is_marked_as_that(writer):
    decision = "Store entitlements on the membership:\n\n- Each membership gains a set of them."
    text = (
        "# Entitlements\n\nStatus: Accepted\n\n## Context\n\n"
        f"Roles and billing plans never intersect today.\n\n## Decision\n\n{decision}\n"
    )
    writer.send_documents({"0012-entitlements.md": text})

    def told(query):
        return writer.context(writer.namespace, query=query, budget=700, min_score=0).text

    assert "[Context] Roles and billing plans" in told("do roles and billing plans intersect?")
    assert told("does each membership gain a set of entitlements?").count("Store entitle") == 1
