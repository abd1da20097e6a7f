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
        ("Mustache renders the mails.", None),
        ("Do nothing for now.", None),
        ("Migrating the carts today.", None),
        ("We tried the new broker.", None),
        ("Jobs mustn't share a connection.", "constraint"),
        ("A page holds at most 100 rows.", "constraint"),
        ("Decision:SQS", "decision"),
        ("We dropped the cache.", "decision"),
        ("There are two workarounds.", "fix"),
        ('Revert "Cache prices"', "dead_end"),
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
        ("Load fonts on demand (#12)", True),
        ("Deprecate guest carts", True),
        ("Merge tagged carts at checkout", True),
        ("Add an index because the list page timed out", True),
        ("[#12] Add a page for carts", False),
        ("Update carts.py (#12)\n\nUpdate the type of the total in Cart.", False),
        ("Carts (#12)\n\n* Update carts.py\n\n* Update the mail template\n* Lint", False),
        ("Carts (#12)\n\n* Update carts.py\n* Totals are now\n  whole cents", True),
        ("Version 2.4.1 (#12)\n\n* Version 2.4.1\n\n* Set the date to today", False),
        ("chore(main): release v2.4.0\n\nCarts now outlive a restart.", False),
        ("Version 2.4 of the driver leaks sockets", True),
        ("Bump yaml in /tools\n\nSee its notes for what is new.", False),
    ],
)
def test_a_commit_is_kept_if_it_explains_something(message, is_kept):
    assert worth_keeping([Commit(ref="a" * 40, message=message)]) == [is_kept]


@pytest.mark.parametrize(
    ("author", "is_kept"),
    [
        ("mender[bot]", False),
        ("dependabot-preview", False),
        ("Release Bot", False),
        ("shop-bot", False),
        ("ShopBot", False),
        ("Ana Talbot", True),
    ],
)
def test_a_bots_commit_is_dropped(author, is_kept):
    commit = Commit(ref="a" * 40, message="Pin yaml to its newest release", author=author)
    assert worth_keeping([commit]) == [is_kept]


@pytest.mark.parametrize("author", ["Ana", "mender[bot]"])
@pytest.mark.parametrize(
    "message",
    [
        "Lint (ADR 3)",
        "Version 2.4.1\n\nAs ADRs 3 and 4 ask.",
        "Update carts\n\nRefs: SHOP-3",
        "Update docs/decisions/carts.md",
        "Revert lint",
        "chore: revert the bump",
        "Update carts\n\nThis reverts commit 0123abc.",
    ],
)
def test_a_citation_or_a_revert_is_always_kept(message, author):
    assert worth_keeping([Commit(ref="a" * 40, message=message, author=author)]) == [True]


def test_a_revert_keeps_the_commit_that_it_reverts():
    revert = Commit(ref="b" * 40, message='Revert "Update carts"')
    assert worth_keeping([Commit(ref="a" * 40, message="Update carts"), revert]) == [True, True]


def test_trailers_are_dropped():
    assert without_trailers("Pin httpx\n\nSigned-off-by: Web team\n") == "Pin httpx"
