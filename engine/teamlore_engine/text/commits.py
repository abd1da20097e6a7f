"""Tells the commits whose messages explain something from routine ones."""

import re
from collections.abc import Sequence

from teamlore_core.decoding import normal_text
from teamlore_core.models.jobs import Commit

_TRAILER = re.compile(
    r"^(?:[\w-]+-(?:by|id|on|to)|cc|refs?|closes|see-also): .*$|^\(cherry picked from commit"
    r" \w+\)$",
    re.IGNORECASE | re.MULTILINE,
)
_AUTOMATIC = re.compile(
    r"merged? (?:branch|pull request|remote|tag|commit|pr\b|in\b|\S+ into )|(?:fixup|squash|amend)!"
    r"|(?:\w+(?:\([\w-]+\))?: )?bump \S+ from \S+ to ",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"\b(?:typos?|whitespace|formatting|fmt|lint\w*|wip|spelling|readme|changelog|indentation"
    r"|review (?:comments|feedback)|tests?$|^(?:chore|style|docs|release|bump))\b",
    re.IGNORECASE,
)
_INFORMATIVE = re.compile(
    r"\b(?:because|so that|since|to (?:avoid|prevent|allow|stop|keep|reduce)|instead of|rather than"
    r"|in favou?r of|use|switch\w*|replac\w+|migrat\w+|move\w*|deprecat\w+|drop\w*|disabl\w+|pin\w*"
    r"|fix\w*|prevent\w*|workaround|store|cache|limit|retry|adr|never)\b",
    re.IGNORECASE,
)
_REVERT = re.compile(r'reverts commit ([0-9a-f]{7})|^revert:? "(.+)"', re.IGNORECASE)
_BODY_WORDS = 5
_SUBJECT_WORDS = 4


def without_trailers(message: str) -> str:
    return _TRAILER.sub("", normal_text(message)).strip()


def worth_keeping(commits: Sequence[Commit]) -> list[bool]:
    """Say of each commit whether to import it. A revert and its target together are a dead end."""
    reverted = {
        sha or subject for commit in commits for sha, subject in _REVERT.findall(commit.message)
    }
    return [
        _explains(commit) or bool({commit.ref[:7], commit.message.partition("\n")[0]} & reverted)
        for commit in commits
    ]


def _explains(commit: Commit) -> bool:
    subject, _, body = without_trailers(commit.message).partition("\n")
    if _REVERT.search(commit.message):
        return True
    if _AUTOMATIC.match(subject) or (commit.author or "").endswith("[bot]"):
        return False
    if len(re.findall(r"(?<!\S)[^\W\d]+[.,:]?(?!\S)", body)) >= _BODY_WORDS:
        return True
    is_informative = len(subject.split()) >= _SUBJECT_WORDS and _INFORMATIVE.search(subject)
    return bool(is_informative) and not _CHORE.search(subject)
