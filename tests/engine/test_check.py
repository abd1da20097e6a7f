"""What the check reads from anchors and wording, before any of it is ranked."""

import difflib

import pytest
from msgspec.structs import replace

from teamlore_core.errors import Invalid
from teamlore_core.models.check import CheckRequest
from teamlore_core.models.jobs import Document
from teamlore_core.models.memories import Note
from teamlore_engine.check import reintroduced, stale
from teamlore_engine.check.change import read_change
from teamlore_engine.check.matches import CheckInput
from teamlore_engine.check.ruled_out import ruled_out_by
from teamlore_engine.check.touched import touched_anchors
from teamlore_engine.codemap.anchors import anchor_keys
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.pipeline.drafts import Submission, draft_note
from teamlore_workers.readers.kinds import draft_document
from tests.harness import record

SUBMISSION = Submission("space", "user", "dev", None, "job", 0)
TOTALS = """def add_tax(price):
    rate = rate_for(price.country)
    return price * rate


def round_total(total):
    cents = total.cents
    return half_even(cents)
"""
NOTES = {
    "cents": {"content": "We decided to count money in cents.", "files": ["billing/"]},
    "rounding": {"content": "`round_total` must round half to even."},
    "legacy": {"content": "legacy/export.py writes the file that the bank collects."},
    "pickle": {"content": "Never use pickle."},
    "queue": {"content": "We chose httpx instead of requests for the payment gateway."},
    "pool": {
        "content": "Tried: raising pool_size to 200. Error: too many clients. "
        "Worked instead: pool_size = 20."
    },
}


def diff(path, before, after, context=3):
    names = (
        "/dev/null" if text is None else f"{side}/{path}"
        for side, text in zip("ab", (before, after), strict=True)
    )
    texts = ((text or "").splitlines(keepends=True) for text in (before, after))
    return "".join(difflib.unified_diff(*texts, *names, n=context))


def adding(path, text):
    return diff(path, None, text + "\n")


def note(ref, **fields):
    return draft_note(Note(ref=ref, **fields), SUBMISSION).record


def decision(ref, title, body):
    return draft_document(Document(ref=ref, text=record(title, body)), SUBMISSION).record


def team_memories():
    old = decision("0001-redis.md", "1. Keep carts in Redis", "Carts live in Redis.")
    new = decision(
        "0002-postgres.md", "2. Keep carts in Postgres", "Carts move from Redis to Postgres."
    )
    return [
        *(note(ref, **fields) for ref, fields in NOTES.items()),
        replace(old, status="superseded", successor_id=new.id),
        new,
    ]


def found(change=None, files=None, memories=None):
    """Return the kind and the memory's ref of each match. A decision governs what it is on."""
    by_id = {each.id: each for each in memories or team_memories()}
    current = [each for each in by_id.values() if each.status == "current"]
    decisions = [(each, "") for each in current if each.is_decision]
    given = CheckInput(
        change=read_change(CheckRequest(namespace="shop", diff=change, files=files)),
        code_map=CodeMap(),
        lookup=lambda keys: [each for each in current if anchor_keys(each) & keys],
    )
    ruled_out = [x for r in by_id.values() for x in ruled_out_by(r, by_id.get(r.successor_id), "")]
    matches = [*reintroduced.matches(given, ruled_out, decisions), *stale.matches(given)]
    governing = (each.record for each in touched_anchors(given) if each.record.is_decision)
    return {(m.kind, m.record.ref) for m in matches} | {("governed", r.ref) for r in governing}


def test_a_decision_governs_a_file_under_either_name():
    moved = "diff --git a/billing/x.py b/y.py\nrename from billing/x.py\nrename to y.py\n"

    assert found(files=["./billing/tax.py"]) == found(moved) == {("governed", "cents")}
    assert found(files=["billing_old/tax.py", "README.md"]) == found("") == set()


def test_a_decision_on_a_symbol_speaks_only_when_that_is_touched():
    inside, beside = TOTALS.replace("half_even", "round"), TOTALS.replace("* rate", "+ rate")

    assert found(diff("totals.py", TOTALS, inside)) == {("governed", "rounding")}
    assert found(diff("totals.py", TOTALS, beside)) == set()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (adding("jobs.py", "import pickle"), ("superseded", "pickle")),
        (adding("shop/carts.py", "import redis"), ("superseded", "0001-redis.md")),
        (adding("payment.py", "import requests"), ("superseded", "queue")),
        (adding("db.toml", "pool_size = 200"), ("dead_end", "pool")),
        (diff("legacy/export.py", TOTALS[:60] + "\n", None), ("stale", "legacy")),
        (diff("totals.py", TOTALS, TOTALS.partition("def round")[0]), ("stale", "rounding")),
    ],
)
def test_a_change_that_goes_against_a_memory(change, expected):
    assert expected in found(change)


@pytest.mark.parametrize(
    "change",
    [
        adding("shop/carts.py", "import psycopg  # Postgres, not Redis"),
        adding("shop/carts.py", '"""Carts.\n\nOnce in Redis.\n"""\nlog("we left Redis behind")'),
        adding("docs/carts.md", "import redis"),
        adding("rate_limits.py", "import redis"),
        adding("payment.py", "requests = pending()"),
        adding("db.toml", "pool_size = 20\nport = 200"),
        diff("carts.py", "import redis\n", None),
        diff("carts.py", "import redis\n", None) + adding("shop/carts.py", "import redis"),
        diff("carts.py", "redis.get(cart)\n", "redis.get(cart.id)\n"),
        diff("legacy/export.py", "send(file)\n", None) + adding("bank.py", "send(file)"),
    ],
)
def test_a_harmless_change_yields_nothing(change):
    assert found(change) == set()


@pytest.mark.parametrize("context", [0, 3])
def test_renaming_a_symbol_is_not_removing_it(context):
    change = diff("totals.py", TOTALS, TOTALS.replace("round_total", "rounded"), context)

    assert found(change) == {("governed", "rounding")}


@pytest.mark.parametrize(
    ("ban", "is_found"),
    [
        ("We do not use pickle.", True),
        ("We don't use pickle.", True),
        ("We don’t use pickle.", True),
        ("Stop using pickle.", True),
        ("Pickle is banned.", True),
        ("Maybe we should not use pickle?", False),
        ("We use pickle.", False),
    ],
)
def test_a_ban_is_read_in_any_wording_but_not_from_a_doubt(ban, is_found):
    memories = [note("ban", content=ban, tags=["decision"])]

    assert bool(found(adding("jobs.py", "import pickle"), memories=memories)) == is_found


def test_a_name_that_other_records_use_is_ruled_out_only_as_a_package():
    memories = [decision("0001-a.md", "1. Send labels", "We use polling instead of WebSockets.")]
    in_use = [*memories, decision("0002-b.md", "2. Chat", "Chat stays on its WebSockets.")]
    change = adding("labels.js", "socket = new WebSocket(url)")

    assert found(change, memories=memories) == {("superseded", "0001-a.md")}
    assert found(change, memories=in_use) == set()
    assert found(adding("labels.py", "import websockets"), memories=in_use)


def test_a_package_that_is_named_after_a_technology_is_ruled_out_by_its_whole_name():
    body = "We keep our own handler rather than adopting rack-session-redis. It stores in Redis."
    memories = [decision("0002-sessions.md", "2. Sessions", body)]

    assert found(adding("Gemfile", "gem 'rack-session-redis'"), memories=memories)
    assert not found(adding("Gemfile", "gem 'redis'"), memories=memories)


def test_a_folder_is_lost_only_when_none_of_its_changed_files_stays():
    memories = [note("old", content="These talk to the bank.", files=["legacy/"])]
    deletions = diff("legacy/a.py", "a = 1\n", None) + diff("legacy/b.py", "b = 2\n", None)

    assert found(deletions, memories=memories) == {("stale", "old")}
    assert found(deletions + diff("legacy/c.py", "c = 1\n", "c = 3\n"), memories=memories) == set()


def test_a_huge_file_is_skimmed_and_hides_no_other():
    change = adding("a.py", "x = 1\n" * 100_000) + adding("jobs.py", "import pickle")

    assert found(change) == {("superseded", "pickle")}
    assert "a.py" in read_change(CheckRequest(namespace="shop", diff=change)).warnings[0]


def test_a_request_without_a_change_is_refused():
    with pytest.raises(Invalid, match="not a unified diff"):
        found("hello")
    with pytest.raises(Invalid, match="`diff`"):
        found()
