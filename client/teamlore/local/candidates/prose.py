"""Finds the passage of a comment, a message or a changelog entry that best explains a choice.

Guidance takes a stand, gives a reason, and can be read by itself. Each cue is worth some points,
and every kind of candidate is ranked by them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlore_core.claims import NEGATION, is_hedged
from teamlore_core.text import split_sentences

_READ_CHARS = 4_000
_PASSAGE_CHARS = 450
_LEAST_WORDS = 9


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_REASON = _cue(
    r"because|since(?! v?\d)|so that|(?<=, )(?:so|as(?= (?:it|they|this|that|the|we)\b))|due to"
    r"|to (?:avoid|prevent|ensure|protect)|in order to|or else|without (?:this|it)|no need"
    r"|otherwise(?=.{0,80}(?:\b(?:would|will|can|could|may)\b|'ll))|would|caus(?:es?|ed|ing)|broke"
    r"|breaks|reasons?|why(?=:)|work ?around|for (?:\w+ )?(?:compat\w*|performance|security|safety)"
)
_INTENT = _cue(r"deliberate(?:ly)?|intentional(?:ly)?|on purpose|purposely|by design|why(?=:)")
_CUES = {
    _REASON: 1.5,
    _cue(r"because|the reason|why(?=:)|or else|otherwise(?!,)|(?<=[,;] )otherwise"): 0.5,
    _INTENT: 2.0,
    # An order, a refusal, a demand, and a choice between ways.
    _cue(r"(?:^|(?<=[:;,—] ))(?:please )?(?:do not|don['’]t|never|always|avoid|keep)"): 2.0,
    _cue(
        rf"we (?:\w+ )??(?:(?:\w*{NEGATION}) (?:\w+ly |just )?(?:use|want|call|support|allow|rely"
        r"|import|trust)|avoid|never|always|prefer|chose|decided|used to)|lazily|despite"
    ): 2.0,
    _cue(
        r"must|(?:has|have|needs?) to (?:be|stay|match|run|come|happen)|(?:is|it's) (?:important"
        r"|crucial|essential|required|necessary)|should (?:not|always|only)|order matters"
    ): 1.5,
    _cue(
        r"instead|rather than|in favou?r of|unlike|we (?:\w+ )?(?:use|keep|require|ignore|pin)"
    ): 1.0,
    # What is at stake, and what outside the code forces the choice.
    _cue(
        r"secur\w+|attack\w*|vulnerab\w+|inject\w+|leak\w*|races?|deadlock\w*|corrupt\w*|crash\w*"
        r"|break(?:s|ing)?|broke\w*|regress\w+|slow\w*|performance|expensive|efficient|faster"
        r"|silently|hangs?|unsafe|overflow\w*|(?:circular|cyclic) \w+"
    ): 1.0,
    _cue(
        r"(?:in)?compat\w*|backwards?|bugs?|buggy|work ?around|upstream|RFC ?\d+|CVE|windows|macos"
        r"|browsers?|some (?:\w+ )?(?:servers|clients|platforms|systems|versions)|issues?[ /]#?\d+"
    ): 1.0,
    # Addressed to whoever changes the code next.
    _cue(
        r"^(?:important|warning|caution|critical|n\.?b\.?)(?=\W)|in sync|tempt\w+"
        rf"|\w*{NEGATION} (?:be )?(?:remove|change|add|reorder|move|rename|edit|upgrade)d?"
    ): 1.0,
    # About one step of the code, or one moment of the work.
    _cue(r"above|below|at this point|th(?:is|at) case|tests?|already|^(?:if|when)"): -1.0,
    _cue(
        r"for now|temporar\w+|yet|(?-i:I)(?![./])|my|tests? (?:pass|fail)\w*|regression test|typo"
        r"|lint\w*|coverage|flak\w+|this PR|should n(?:ever|ot) (?:happen|be reached|be called)\w*"
    ): -2.0,
}
_NO_GUIDANCE = _cue(
    r"(?-i:TODO|FIXME|XXX|TBD)|^todo|copyright|licen[sc]ed?|warrant(?:y|ies)|spdx"
    r"|(?:auto-?)?generated (?:by|from|file)"
)
_REFERS_BACK = _cue(
    r"^(?:this|that|these|those|it|its|they|but|and|so|also|otherwise|however|instead|then|thus"
    r"|therefore|hence|such|same|both|either|doing so|https?|without (?:this|it))"
)
_BREAK = re.compile(r"\n[ \t]*+\n|\n[ \t]*+(?=[-*+•] |\d{1,2}[.)] |@\w|[A-Z]{3,}:)")
_NO_PROSE = re.compile(
    r"(?s:```.*?(?:```|\Z))|[-=*#─]{4,}+|^[\w-]{1,30}-(?:by|id|session): .*", re.I | re.M
)
_CODE = re.compile(r"^(?:@|\d+[.)] )|[{};]$|\|.*\||=>|\w = \w.*\w = \w")
_NAME = re.compile(r"`([^`\n]{1,80})`|\b(\w+_\w+|[A-Za-z][a-z]+[A-Z]\w+)\b")


class Passage(NamedTuple):
    text: str
    score: float
    paragraph: str


def best_passage(text: str, sentences: int = 3) -> Passage | None:
    """Return the few sentences in a row that best say what holds and why, if any do."""
    found = (each for part in _paragraphs(text) for each in _passages(part, sentences))
    return max(found, key=lambda each: each.score, default=None)


def _paragraphs(text: str) -> list[str]:
    """Return each paragraph or item of a list on one line, without code blocks and trailers."""
    parts = _BREAK.split(_NO_PROSE.sub("", text[:_READ_CHARS]))
    return [line for part in parts if (line := " ".join(part.split()).lstrip("-*+• "))]


def points(text: str) -> float:
    return sum(_CUES[cue] for cue in _CUES if cue.search(text))


def names_in(text: str) -> list[str]:
    """Return the identifiers that prose mentions. Of `a.b(c=1)`, that is `b`."""
    spans = (quoted or bare for quoted, bare in _NAME.findall(text.replace("``", "`")))
    return [name for span in spans for name in re.findall(r"\w+", span.partition("(")[0])[-1:]]


def as_sentence(text: str) -> str:
    text = text.strip().rstrip(":;,")
    return text if text.endswith((".", "!", ".)")) else f"{text}."


def _passages(paragraph: str, most: int) -> Iterator[Passage]:
    if not (_REASON.search(paragraph) or _INTENT.search(paragraph)):
        return
    sentences = [] if _NO_GUIDANCE.search(paragraph) else split_sentences(paragraph)
    cues = [{cue for cue in _CUES if cue.search(each)} for each in sentences]
    for start, first in enumerate(sentences):
        # A later sentence leans on those before it, and "This…" has nothing to point at.
        cost = (0.75 if start else 0.0) + (2.0 if _REFERS_BACK.match(first) else 0.0)
        for end in range(start + 1, min(start + most, len(sentences)) + 1):
            text, last = " ".join(sentences[start:end]), sentences[end - 1]
            if len(text) > _PASSAGE_CHARS or is_hedged(last) or _CODE.search(last):
                break
            found = set().union(*cues[start:end])
            is_whole = text.count(" ") >= _LEAST_WORDS and not text.endswith(":")
            if is_whole and found & {_REASON, _INTENT}:
                # Of equals, the one that reaches the paragraph's end leaves no reason out.
                bonus = 0.25 if end == len(sentences) else 0.0
                score = sum(_CUES[cue] for cue in found) + bonus - cost
                yield Passage(as_sentence(text), score, paragraph)
