import pytest

from teamlore_core.models.jobs import Commit
from teamlore_engine.text.classification import (
    assign_tags,
    recognise,
    without_trailers,
    worth_keeping,
)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("OK, let's go with SQS then.", "decision"),
        ("Turns out the clock was skewed; fixed by syncing it.", "fix"),
        ("Migrations must be reversible.", "constraint"),
        ("Never log card numbers", "constraint"),
        ("We tried a cache, but it didn’t help.", "dead_end"),
        ("We chose SQS because Kafka might lag.", "decision"),
        ("Always check whether the lock is still held.", "constraint"),
        ("Fixed the test of whether a user is an admin.", "fix"),
        ("I wonder whether to go with SQS.", None),
        ("OK, so maybe we go with SQS.", None),
        ("Fixed a crash that seems to happen on Mondays.", "fix"),
        ("We chose SQS, as it is the most likely to scale.", "decision"),
        ("Should we go with SQS?", None),
        ("ok thanks", None),
    ],
)
def test_decisions_fixes_and_constraints_are_recognised(text, kind):
    assert recognise(text) == kind


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ("decision", "We decided on weekly releases"),
        ("code", "The helper lives in carts.py"),
        ("architecture", "Billing is split out of the monolith"),
        ("bug", "A KeyError when the cart is empty"),
        ("dependency", "Pinned the markdown library"),
        ("config", "Set SHOP_REGION first"),
        ("conversation", "It came up in the meeting"),
        ("performance", "The report has high latency"),
        ("security", "Forms need a CSRF check"),
    ],
)
def test_each_tag_has_its_cues(tag, text):
    assert assign_tags(text) == [tag]


def test_one_passing_word_does_not_tag_a_long_text():
    assert assign_tags("The weather was mild that day. " * 100 + "It was slow.") == []


@pytest.mark.parametrize(
    ("message", "is_kept"),
    [
        ("Store carts in Postgres instead of Redis", True),
        ("Carts\n\nThey were lost whenever the cache restarted.", True),
        ("Fix a typo in the readme", False),
        ("Merge branch 'carts'\n\nThis brings in the work on the carts.", False),
        ("Update carts", False),
    ],
)
def test_a_commit_is_kept_if_it_explains_something(message, is_kept):
    assert worth_keeping([Commit(ref="a" * 40, message=message)]) == [is_kept]


def test_a_revert_keeps_the_commit_that_it_reverts():
    revert = Commit(ref="b" * 40, message='Revert "Update carts"')
    assert worth_keeping([Commit(ref="a" * 40, message="Update carts"), revert]) == [True, True]


def test_trailers_are_dropped():
    assert without_trailers("Pin httpx\n\nSigned-off-by: Web team\n") == "Pin httpx"
