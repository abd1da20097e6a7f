"""The many words that teams use for a record's status."""

import re

from teamlore_core.models.relations import Status

_WORDS: dict[Status, str] = {
    "current": "accepted|approved|adopted|active|final|done|decided|agreed|implemented|living"
    "|current|completed?|committed|published",
    "proposed": "proposed|proposal|draft|wip|work in progress|in progress|pending|open|idea"
    "|(?:in |under )?(?:review|discussion)|last call|on hold|deferred|postponed|stagnant"
    "|provisional|needs revision|not yet",
    "rejected": "rejected|declined|withdrawn|abandoned|cancell?ed"
    "|not (?:accepted|adopted|approved)",
    "superseded": "super[sc]e+ded|replaced|obsoleted?|deprecated|retired|reverted|outdated",
}
_STAGES: dict[Status, int] = {"proposed": 0, "current": 1, "rejected": 2, "superseded": 3}
_LEADING = re.compile(
    r"[\W\d_]*(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items()) + r")\b",
    re.IGNORECASE,
)
PARTLY = re.compile(
    r"\b(?:part(?:ly|ially|s?)|some|portions?|aspects?|sections?|mostly|largely|except"
    r"|(?<!not )only)\b",
    re.IGNORECASE,
)


def read_status(text: str) -> Status | None:
    """Return the status that a field or section ends on, as some list each status in turn."""
    status: Status | None = None
    if text.count("|") > 1:  # A template's list of choices.
        return None
    for line in text.split("\n"):
        for clause in re.split(r"[.;,→]\s|->", line):
            found = _LEADING.match(clause)
            stated = next((name for name in _WORDS if found and found[name]), None)
            if stated == "superseded" and PARTLY.search(line):
                stated = "current"
            # A history may run in either direction, but nothing goes back to being proposed.
            if stated and (status is None or _STAGES[stated] > _STAGES[status]):
                status = stated
    return status
