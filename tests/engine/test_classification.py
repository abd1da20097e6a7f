import pytest

from teamlore_engine.text.classification import assign_tags, recognise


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
