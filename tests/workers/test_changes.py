import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_workers.extract.changes import judge
from teamlore_workers.extract.recognition import recognise


def pairs(label):
    for file in sorted((Path(__file__).parents[2] / "bench").glob("note_pairs*.tsv")):
        with file.open(encoding="utf-8", newline="") as lines:
            rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            yield from ((row["earlier"], row["later"]) for row in rows if row["label"] == label)


def verdict(earlier, later):
    found = judge(earlier, later)
    return found and found.type


def test_no_trap_hides_a_true_note():
    assert [pair for pair in pairs("trap") if verdict(*pair) == "SUPERSEDES"] == []


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ("Sessions live in Redis", "We moved sessions from Redis to Postgres", "SUPERSEDES"),
        ("Orders are in PostgreSQL", "Orders moved from Postgres to MySQL", "SUPERSEDES"),
        ("The limit is 20 MB", "The limit is now 200 MB", "SUPERSEDES"),
        ("The upload limit is 20 MB", "The upload limit is 200 MB", "CONTRADICTS"),
        ("Friday deploys are allowed", "Friday deploys are not allowed", "CONTRADICTS"),
        (
            "Sessions live in Redis. Keys are hashed.",
            "We moved sessions from Redis to Postgres",
            "CONTRADICTS",
        ),
        ("Checkout uses Redis for carts", "Checkout uses Kafka for events", None),
    ],
)
def test_only_an_outright_change_supersedes(earlier, later, expected):
    assert verdict(earlier, later) == expected


@pytest.mark.parametrize(
    "later",
    [
        "Checkout moved carts from Redis to Postgres, which we reverted",
        "Checkout moved carts from Redis to Postgres. We undid that a day later.",
        "Checkout stopped using Redis for carts, but went back to it",
        "Checkout no longer uses Redis for carts, in staging only",
        "Checkout can use Postgres for carts instead of Redis",
        "Checkout carts are to be moved from Redis to Postgres",
        "Checkout dropped Redis carts",
    ],
)
def test_a_change_that_is_taken_back_narrowed_or_only_possible_retires_nothing(later):
    assert verdict("Checkout uses Redis for carts", later) != "SUPERSEDES"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (
            "Orders sends events to Billing via Kafka",
            "Billing no longer sends events to Orders via Kafka",
        ),
        ("Checkout writes to Redis", "Checkout no longer listens to Redis"),
    ],
)
def test_the_end_of_another_direction_or_verb_retires_nothing(earlier, later):
    assert verdict(earlier, later) != "SUPERSEDES"


sentences = st.sampled_from([text for pair in pairs("change") for text in pair])


@given(
    sentences, sentences, st.sampled_from(["Maybe {}", "{}?", "If {}, tell me", "We plan this: {}"])
)
def test_a_doubt_or_a_question_changes_nothing(earlier, later, hedge):
    assert verdict(earlier, hedge.format(later.rstrip("."))) != "SUPERSEDES"


@given(st.text(), st.text())
def test_any_two_texts_can_be_judged(earlier, later):
    assert verdict(earlier, later) in (None, "SUPERSEDES", "CONTRADICTS")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("OK, let's go with SQS then.", "decision"),
        ("Turns out the clock was skewed; fixed by syncing it.", "fix"),
        ("Migrations must be reversible.", "constraint"),
        ("Never log card numbers", "constraint"),
        ("Should we go with SQS?", None),
        ("ok thanks", None),
    ],
)
def test_decisions_fixes_and_constraints_are_recognised(text, kind):
    assert recognise(text) == kind
