"""The inbox: what waits for a person, and settling it."""

import pytest
from playwright.sync_api import expect

from tests.api.test_anchors import import_code, mapped
from tests.browser.test_admin import assert_accessible

ALLOWED, FORBIDDEN = "Friday deploys are allowed", "Friday deploys are not allowed"


@pytest.fixture
def inbox(visit):
    return lambda member: visit(member, f"#/inbox?namespace={member.namespace}")


def save(member, content, **fields):
    return member.save(member.namespace, content, **fields)


def clash(member, first, second, **fields):
    older, newer = save(member, first), save(member, second, **fields)
    member.link(newer.id, "CONTRADICTS", older.id)
    return older, newer


def go_stale(member, deeds):
    member.send(
        "notes", [{"ref": file, "content": f"{file} {deed}"} for file, deed in deeds.items()]
    )
    import_code(member, *map(mapped, deeds))
    import_code(member, mapped("other.py"))


def offer(member, *contents):
    notes = [{"content": each, "captured": "decision", "in_review": True} for each in contents]
    member.send("notes", notes)


def card(page, text):
    return page.get_by_role("listitem").filter(has_text=text)


def choose(page, text, label):
    card(page, text).get_by_role("button", name=label).click()
    if label == "Forget":
        page.get_by_role("dialog").get_by_role("button", name=label).click()
    expect(card(page, text)).to_have_count(0)


def outcome(page):
    return page.locator(".toast")


def test_a_contradiction_is_settled_by_saying_which_holds(writer, inbox):
    allowed, forbidden = map(writer.remember, (ALLOWED, FORBIDDEN))
    clash(writer, "Prices include tax", "Invoices list tax apart")
    page = inbox(writer)
    friday = card(page, ALLOWED)
    expect(friday.locator("mark")).to_have_text(["not"])
    expect(friday).to_contain_text(writer.memory(allowed.id).relations[0].evidence)

    friday.get_by_role("button", name="This one holds").last.press("Enter")

    expect(outcome(page)).to_have_text(f"“{FORBIDDEN}” now supersedes “{ALLOWED}”.")
    expect(card(page, "Prices include tax")).to_be_focused()
    statuses = [writer.memory(each.id).status for each in (allowed, forbidden)]
    assert statuses == ["superseded", "current"]

    choose(page, "Prices include tax", "Both hold")

    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    assert len(writer.listed(status="current")) == 3 and writer.edges("CONTRADICTS") == set()


def test_a_decision_moves_to_the_successor_of_its_foundation_or_lets_go(writer, inbox):
    redis = save(writer, "Carts live in Redis")
    on_redis = [{"type": "DEPENDS_ON", "target": redis.id}]
    for content in ("Reminders listen for expiry", "Support can look up a basket"):
        save(writer, content, relations=on_redis)
    save(writer, "Postgres has them", relations=[{"type": "SUPERSEDES", "target": redis.id}])
    page = inbox(writer)
    expect(card(page, "Reminders")).to_contain_text("Postgres has them")

    choose(page, "Reminders", "No longer depends on it")
    choose(page, "Support", "Depends on the successor")

    assert writer.edges("DEPENDS_ON") == {
        ("Support can look up a basket", "DEPENDS_ON", "Postgres has them")
    }


def test_a_note_that_readers_mark_wrong_waits_until_it_is_confirmed(team, writer, visit, inbox):
    note = save(writer, "Refunds take a day")
    team.member("reader").mark(note.id, "wrong")
    page = visit(team.member("reader"), f"#/memory/{note.id}")
    page.get_by_role("button", name="Wrong").click()
    expect(page.locator(".memory-facts")).to_contain_text("2 wrong")

    page = inbox(writer)
    expect(page.get_by_role("heading", name="Often marked wrong")).to_be_visible()
    choose(page, "Refunds", "Still holds")


def test_a_stale_memory_is_confirmed_or_forgotten(writer, inbox):
    go_stale(writer, {"refunds.py": "asks for approval", "returns.py": "prints the label"})
    page = inbox(writer)
    expect(card(page, "refunds.py")).to_contain_text("refunds.py is gone")
    expect(page.get_by_role("link", name="Inbox")).to_contain_text("2")

    choose(page, "refunds.py", "Still holds")
    expect(page.get_by_role("link", name="Inbox")).to_contain_text("1")
    choose(page, "returns.py", "Forget")

    left = writer.by_ref()
    assert left["refunds.py"].stale is None and "returns.py" not in left


def test_what_waits_for_review_is_shared_kept_or_forgotten(writer, inbox):
    offer(writer, "We price in cents", "We lint with <b>Ruff</b>", "We meet on Mondays")
    page = inbox(writer)

    choose(page, "cents", "Keep for the team")
    choose(page, "<b>Ruff</b>", "Keep personal")
    choose(page, "Mondays", "Forget")

    kept = {each.content: each.scope for each in writer.listed()}
    assert kept == {"We price in cents": "shared", "We lint with <b>Ruff</b>": "personal"}


def test_what_a_colleague_settled_meanwhile_says_so(writer, inbox):
    _, newer = clash(writer, "Prices include tax", "Invoices list tax apart")
    page = inbox(writer)
    expect(card(page, "Prices")).to_be_visible()
    writer.forget(newer.id)

    page.get_by_role("button", name="This one holds").first.click()

    expect(card(page, "Prices").get_by_role("alert")).to_contain_text("no memory")


def test_a_colleagues_choice_is_not_reversed(team, writer, inbox):
    older, newer = clash(writer, "Prices include tax", "Invoices list tax apart")
    page, colleague = inbox(writer), team.member("writer")
    expect(card(page, "Prices")).to_be_visible()
    colleague.link(newer.id, "SUPERSEDES", older.id)

    page.get_by_role("button", name="This one holds").first.click()

    expect(card(page, "Prices").get_by_role("alert")).to_contain_text(colleague.name)
    assert writer.memory(newer.id).status == "current"


def test_a_note_that_the_team_cannot_see_is_not_offered_as_its_successor(writer, inbox):
    clash(writer, "Prices include tax", "Invoices list tax apart", scope="personal")
    expect(card(inbox(writer), "Prices").get_by_role("button")).to_have_text(["Both hold"])


def test_a_reader_sees_all_and_can_settle_only_their_own(shop, inbox):
    clash(shop.writer, "Prices include tax", "Invoices list tax apart")
    go_stale(shop.writer, {"refunds.py": "asks for approval"})
    offer(shop.reader, "We meet on Mondays")

    page = inbox(shop.reader)

    for text in ("Prices include tax", "3. Remind shoppers", "refunds.py is gone"):
        expect(card(page, text)).to_be_visible()
    expect(page.locator(".inbox").get_by_role("button")).to_have_text(["Keep personal", "Forget"])
    expect(page.get_by_text("takes the writer role")).to_be_visible()
    assert_accessible(page)


def test_a_candidate_is_accepted_without_its_rule(shop, inbox):
    evidence = [{"kind": "commit", "ref": "a" * 40, "text": "Drop <b>leftpad</b>: unmaintained"}]
    rules = [{"kind": "forbid_dependency", "value": "leftpad"}]
    note = {"ref": "leftpad", "content": "Pad by hand.", "evidence": evidence, "rules": rules}
    shop.writer.send("notes", [note])

    page = inbox(shop.writer)
    expect(card(page, "Pad by hand.")).to_contain_text("Drop <b>leftpad</b>: unmaintained")
    assert_accessible(page)
    card(page, "Pad by hand.").get_by_role("button", name="Accept the note only").click()

    expect(card(page, "Pad by hand.")).to_have_count(0)
    assert shop.writer.by_ref()["leftpad"].rules == []
