import pytest

from teamlore_engine.text.recognition import recognise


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
