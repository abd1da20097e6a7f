import pytest

from bench.checking import parcels_team, score
from teamlore_core.errors import Forbidden, Invalid, NotFound
from tests.harness import Team, record, stored_anywhere


def adding(path, text):
    lines = text.split("\n")
    added = "".join(f"+{line}\n" for line in lines)
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1,{len(lines)} @@\n{added}"


def found(member, change=None, **request):
    findings = member.check(member.namespace, diff=change, **request).findings
    return {(each.kind, each.memory.ref) for each in findings}


@pytest.fixture(scope="module")
def bot(server):
    team = Team(server)
    writer = team.member("writer")
    writer.send_documents(
        {
            "0001-redis.md": record("1. Keep carts in Redis", "Carts live in Redis."),
            "0002-postgres.md": record(
                "2. Keep carts in Postgres",
                "Carts move from Redis to Postgres.",
                status="Accepted. Supersedes [1](0001-redis.md).",
                date="2025-03-01",
            ),
        }
    )
    return team.member("reader")


def test_what_was_replaced_is_cited_with_its_successor(bot):
    [finding] = bot.check(bot.namespace, diff=adding("shop/carts.py", "\nimport redis")).findings

    assert (finding.kind, finding.file, finding.line) == ("superseded", "shop/carts.py", 2)
    assert (finding.memory.ref, finding.successor.ref) == ("0001-redis.md", "0002-postgres.md")
    assert "import redis" in finding.evidence
    assert "Redis" in finding.evidence


def test_a_secret_in_the_diff_is_masked_and_nothing_is_kept(bot, graph):
    change = adding("carts.py", "marmoset = redis('redis://app:tulip-8841@cache.example/0')")

    [finding] = bot.check(bot.namespace, diff=change).findings

    assert "marmoset" in finding.evidence
    assert "tulip" not in finding.evidence
    assert stored_anywhere(graph, "marmoset") == []


def test_the_reply_warns_of_a_file_that_was_only_skimmed(bot):
    checked = bot.check(bot.namespace, diff=adding("a.py", "x = 1\n" * 100_000))

    assert "a.py" in checked.warnings[0]


def test_bad_requests_are_refused(bot, team):
    with pytest.raises(Invalid, match="not a unified diff"):
        found(bot, "hello")
    with pytest.raises(NotFound):
        team.member("reader").check(bot.namespace, files=["billing/tax.py"])


def test_only_what_the_whole_team_keeps_is_cited(writer):
    private = [{"scope": "personal"}, {"lifetime": "task", "task": "t"}]
    for fields in (*private, {"lifetime": "session", "session": "s"}):
        writer.remember("We chose JSON instead of pickle.", files=["jobs.py"], **fields)

    assert found(writer, adding("jobs.py", "import pickle")) == set()


def test_a_writer_dismisses_a_finding_for_a_folder_or_everywhere(team, writer, graph):
    memory = writer.remember("We decided to count money in cents.", files=["billing/"])

    def outcome():
        checked = writer.check(writer.namespace, files=["billing/a.py", "billing/old/b.py"])
        return [each.files for each in checked.findings], checked.dismissed

    with pytest.raises(Forbidden):
        team.member("reader").dismiss(memory.id, "governed")
    writer.dismiss(memory.id, "stale")
    writer.dismiss(memory.id, "governed", file="billing/old/")
    assert outcome() == ([["billing/a.py"]], 0)
    writer.dismiss(memory.id, "governed")
    assert outcome() == ([], 1)
    writer.dismiss(memory.id, "governed", undo=True)
    assert outcome() == ([["billing/a.py", "billing/old/b.py"]], 0)
    writer.forget(memory.id)
    assert graph.value("MATCH (d:Dismissal {space: $s}) RETURN count(d)", s=team.space) == 0


@pytest.mark.parametrize("mapped", [False, True])
def test_the_changes_planted_in_the_example_are_found(server, mapped):
    *_, planted, others, noisy = score(parcels_team(server, mapped=mapped), "planted")

    # Two of the unrelated changes are to a file that a note is on.
    assert (planted, others, noisy) == (20, 0, 2)
