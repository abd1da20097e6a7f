"""Recognises the decisions, fixes, constraints and dead ends among notes, turns and commits."""

import re

from teamlore_core.models.memories import Recognised
from teamlore_core.sentences import split_sentences

_CUES: dict[Recognised, str] = {
    "dead_end": r"dead[- ]end|^revert(?::| \")|this reverts commit"
    r"|worked instead|did(?: not|n't) (?:work|pan) out|backfired|(?:^|was a )bad idea",
    "fix": r"fix(?:e[sd])?\b(?! (?:it|this|that) (?:later|tomorrow))|root cause|caused by"
    r"|resolved by"
    r"|solved (?:it )?by|work-?around|turn(?:s|ed) out|the (?:bug|problem|culprit) was|hotfix",
    "decision": r"decided|decision(?: is|:)|agreed|chose|opted|settled on|(?:going|go|went) with"
    r"|(?:we(?:'ll| will| shall)?|let'?s)(?: now)? (?:use|adopt|keep|drop|standardi[sz]e"
    r"|switch|stick)"
    r"|(?:switch|mov|migrat)(?:e|ed|ing) [^.]{0,60}\bto|replac(?:e|ed) [^.]{0,60}\b(?:with|by)"
    r"|instead of|in favou?r of|from now on",
    "constraint": r"must|^(?:never|always|do not|don'?t)|(?:should|may|can) (?:never|only|always)"
    r"|(?:is|are) (?:not allowed|forbidden|required|mandatory|limited to)|at (?:most|least) \d"
    r"|no more than|cannot exceed|limit is",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{cues})", re.IGNORECASE) for kind, cues in _CUES.items()}
# How an attempt ended is often told a sentence or two later.
_FAILED_ATTEMPT = re.compile(
    r"\b(?:tried|attempted|had a go at|experimented with|spent \w+ (?:hour|day|week)s?):? .{0,200}"
    r"\b(?:fail(?:ed|s)|did(?: not|n't) (?:work|help)|broke|gave up|reverted|rolled (?:it )?back"
    r"|backed (?:it )?out|made (?:it|things) worse|took it out|(?:is|are|went|switched) back to)",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(
    r"\?$|\b(?:maybe|perhaps|might|what if|not (?:yet )?(?:decided|agreed|fixed)"
    r"|n't (?:decided|agreed|fixed))",
    re.IGNORECASE,
)


def recognise(text: str) -> Recognised | None:
    sentences = [each for each in split_sentences(text[:4000]) if not _OPEN_QUESTION.search(each)]
    if _FAILED_ATTEMPT.search(" ".join(sentences)):
        return "dead_end"
    for kind, cues in _PATTERNS.items():
        if any(map(cues.search, sentences)):
            return kind
    return None
