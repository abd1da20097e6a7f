"""The benchmark of the hooks builds its cases fairly, and counts only what an agent was shown."""

from bench.guidance import history
from bench.guidance.cases import Case, Namespace
from bench.guidance.scoring import judge
from teamlore_core.quoting import quoted
from tests.harness import Shell, record

CENTS, WHOLE_CENTS = "Amounts are integer cents.", "Keep money in whole cents."
SPACE = Namespace(
    "shop", notes=[{"ref": "cents", "content": CENTS}, {"ref": "whole", "content": WHOLE_CENTS}]
)


def test_memory_holds_only_what_came_before_the_cases(tmp_path):
    shell = Shell(tmp_path)
    shell.git("init", "--quiet")
    cut = shell.commit("Decide on carts", {"adr/0001-carts.md": record("Carts", "Use Postgres.")})
    shell.commit("Decide on mail", {"adr/0002-mail.md": record("Mail", "Use the outbox.")})
    shell.commit("Queue mail, as ADR 2 says", {"mail.py": ""})
    shell.commit("Move carts per ADR-0001", {"carts.py": ""})
    shell.commit("Amend ADR 1", {"adr/0001-carts.md": record("Carts", "Use Redis."), "a.py": ""})
    repository = history.Repository("acme/work", "adr", cut, "HEAD")

    [known] = history.records(tmp_path, repository)

    assert "Use Postgres." in known["text"]
    assert [commit["ref"] for commit in history.commits(tmp_path, repository, 10)] == [cut]
    assert history.subjects(tmp_path, repository, [known], 10) == [
        Case("subjects", "Move carts per ", ("0001-carts.md",))
    ]


def test_a_record_is_not_given_by_the_digest_or_by_a_mention():
    case = Case("questions", "Where are carts kept?", ("0001-carts.md",))
    title = quoted("Carts", "dev", "0001-carts.md")
    mention = quoted("See 0001-carts.md.", "dev", "0002-mail.md")

    missed = judge(SPACE, case, digest=[title], said=[mention], recalled=[])
    given = judge(SPACE, case, digest=[], said=[title], recalled=[])

    assert (missed.is_given, missed.others) == (False, 1)
    assert (given.is_given, given.others) == (True, 0)


def test_a_note_that_is_alike_is_neither_right_nor_wrong():
    case = Case("reviews", "Why is this price a float?", ("cents",), alike=("whole",))

    outcome = judge(SPACE, case, digest=[], said=[quoted(WHOLE_CENTS, "dev")], recalled=[])

    assert (outcome.is_given, outcome.others) == (False, 0)
