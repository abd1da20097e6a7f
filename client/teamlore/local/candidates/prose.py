"""Finds the paragraph of a comment, a message or a changelog entry that best explains a choice.

Guidance takes a stand, gives a reason, and can be read by itself. Each cue is worth some points,
and every kind of candidate is ranked by them.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from teamlore_core.claims import NEGATION, is_hedged
from teamlore_core.text import split_sentences

_READ_CHARS = 4_000
_PASSAGE_CHARS = 600
_LEAST_WORDS = 8
# People write at length where it matters: of model-labelled comments, a third of those this short
# were worth keeping, and four fifths of the longest.
_SHORT_CHARS = 130
_POINTS_FOR_LENGTH = 2.3


def cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_REASON = cue(
    r"because|since(?! v?\d)|(?<!do )(?<!doing )so(?! (?:far|on|many|much)\b)(?= )|due to|would"
    r"|as(?= (?:it|they|this|we|the \w+ (?:may|can|will|is))\b)|to (?:avoid|prevent|ensure|protect)"
    r"|(?:this|which|that) (?:\w+ )?(?:avoids|prevents|ensures)|in order to|or else|no need"
    r"|without (?:this|it)|otherwise(?=.{0,80}(?:\b(?:would|will|can|could|may)\b|'ll))"
    r"|(?<=[,;] )otherwise|caus(?:es?|ed|ing)|broke|breaks|the reason|reasons|why(?=:)|work ?around"
    r"|for (?:\w+ )?(?:compat\w*|performance|security|safety)|if we(?=.{0,80}\b(?:will|risk)\b)"
)
_INTENT = cue(r"deliberate(?:ly)?|intentional(?:ly)?|on purpose|purposely|by design|why(?=:)")
_ORDER = cue(
    r"(?:^|(?<=[.!:;,—] ))(?:please |so )?(?:do not|don['’]t|never|always|avoid|keep(?! track| in))"
    rf"|we (?:\w+ )??(?:(?:\w*{NEGATION}) (?:\w+ly |just )?(?:use|want|call|support|allow|rely"
    r"|import|trust)|avoid|never|always|prefer|chose|decided)|must n(?:ot|ever)"
)
_CUES = {
    _REASON: 1.5,
    cue(r"because|the reason|why(?=:)|or else|otherwise(?!,)|(?<=[,;] )otherwise|would"): 0.5,
    _INTENT: 2.0,
    _ORDER: 1.75,
    # A demand, a choice between ways, and an order of steps.
    cue(
        r"must|(?:ha(?:s|ve)|needs?) to (?:be|stay|match|run|come|happen)|(?:is|it's) (?:important"
        r"|crucial|essential|required|necessary)|should (?:not|always|only)|order matters"
    ): 1.25,
    cue(
        r"instead|rather than|in favou?r of|unlike|we (?:\w+ )?(?:use|keep|require|ignore|pin)"
        r"|lazily|despite|technically|even though"
    ): 1.0,
    cue(rf"before \w+ing|\w*{NEGATION}"): 0.5,
    # What is at stake, and what outside the code forces the choice.
    cue(
        r"security|attack\w*|vulnerab\w+|inject\w+|spoof\w*|leak\w*|rac(?:es?|y)|deadlock\w*"
        r"|corrupt\w*|crash\w*|break(?:s|ing)?|broke\w*|regress\w+|slow\w*|performance|expensive"
        r"|overhead|silently|hangs?|overflow\w*|(?:circular|cyclic) \w+|forever|infinite|lost"
        r"|garbage.collect\w+|gc|inconsistent\w*|incorrect\w*|exhaustion|hold\w* (?:a|the) lock"
        r"|retain\w*|panics?|undefined behaviou?r|thread.safe"
    ): 1.25,
    cue(
        r"(?:in)?compat\w*|backwards?|bugs?|buggy|work ?around|RFC ?\d+|CVE|windows|macos"
        r"|browsers?|some (?:\w+ )?(?:servers|clients|platforms|systems|versions)"
        r"|(?:issues?|pull)[ /]#?\d+"
    ): 1.0,
    # Addressed to whoever changes the code next.
    cue(
        r"^(?:important|warning|caution|critical|n\.?b\.?)(?=\W)|in sync|tempt\w+"
        rf"|\w*{NEGATION} (?:be )?(?:remove|change|add|reorder|move|rename|edit|upgrade|reuse)d?"
    ): 1.0,
    # About one step of the code, or why that step does no harm.
    cue(
        r"above|below|at this point|th(?:is|at) (?:case|far)|tests?|already|^(?:if|when)|now"
        r"|we know|(?:is|it's) (?:safe|fine|ok|okay)|^safety|safely|so we can|just"
    ): -1.0,
    # About one moment of the work, or for the product's users.
    cue(
        r"for now|temporar\w+|yet|(?-i:I)(?![./])|my|tests? (?:pass|fail)\w*|regression test|typo"
        r"|lint\w*|type.ignor\w+|coverage|flak\w+|this PR"
        r"|should n(?:ever|ot) (?:happen|arrive|get|be reached)\w*"
        r"|hack\w*|used to|currently|impossible|your?|^otherwise|(?:taken|copied) from"
    ): -1.5,
}
_NO_GUIDANCE = cue(
    r"(?-i:TODO|FIXME|XXX|TBD)|^todo|copyright|licen[sc]ed?|warrant(?:y|ies)|spdx"
    r"|(?:auto-?)?generated (?:by|from|file)"
)
_REFERS_BACK = cue(
    r"^(?:this|that|these|those|it|its|they|but|and|so|also|otherwise|however|instead|then|thus"
    r"|therefore|hence|such|same|both|either|doing so|without (?:this|it))"
)
_BREAK = re.compile(r"\n[ \t]*+\n|\n[ \t]*+(?=[-*+•] |\d{1,2}[.)] |@\w|[A-Z]{3,}:)")
_NO_PROSE = re.compile(
    r"(?s:```.*?(?:```|\Z))|[-=*#─]{4,}+|^[\w-]{1,30}-(?:by|id|session): .*", re.I | re.M
)
# People often let the end of a line stand for a full stop.
_NO_STOP = re.compile(
    r"(?<=[\w`'\")])(?=[ \t]*+\n[ \t]*+(?:We|Its?|The|This|These|That|If|When|For|See|Do|No|Note"
    r"|An?|In|So|But|Otherwise|Use|Since|Because)[ ,'])"
)
_CODE = re.compile(r"^(?:@|\d+[.)](?: |$)|\.\.\.)|[{};]$|\|.*\||=>|\w = \w.*\w = \w")
_RUN_ON = re.compile(r"(?<!\S)(?:[\w'’`-]++ ){28}")
_NAME = re.compile(r"`([^`\n]{1,80})`|\b(\w+_\w+|[A-Za-z][a-z]+[A-Z]\w+)\b")


class Passage(NamedTuple):
    text: str
    score: float
    paragraph: str


def best_passage(text: str) -> Passage | None:
    """Return the paragraph that best says what holds and why, if any does."""
    return max(_passages(text), key=lambda each: each.score, default=None)


def paragraphs(text: str) -> list[str]:
    """Return each paragraph or item of a list on one line, without code blocks and trailers."""
    parts = _BREAK.split(_NO_STOP.sub(".", _NO_PROSE.sub("", text[:_READ_CHARS])))
    return [line for part in parts if (line := " ".join(part.split()).lstrip("-*+• "))]


def points(text: str) -> float:
    return sum(worth for each, worth in _CUES.items() if each.search(text))


def names_in(text: str) -> list[str]:
    """Return the identifiers that prose mentions. Of `a.b(c=1)`, that is `b`."""
    spans = (quoted or bare for quoted, bare in _NAME.findall(text.replace("``", "`")))
    return [name for span in spans for name in re.findall(r"\w+", span.partition("(")[0])[-1:]]


def as_sentence(text: str) -> str:
    text = text.strip().rstrip(":;,")
    return text if text.endswith((".", "!", ".)")) else f"{text}."


def _passages(whole: str) -> Iterator[Passage]:
    parts = paragraphs(whole)
    # Any part may lean on another, so a text that is short enough is kept whole.
    entire = " ".join(map(as_sentence, parts))
    is_entire = len(entire) <= _PASSAGE_CHARS and not _NO_GUIDANCE.search(entire)
    is_entire = is_entire and not any(map(_CODE.search, parts))
    for before, paragraph in pairwise(["", *parts]):
        if not (_REASON.search(paragraph) or _INTENT.search(paragraph) or _ORDER.search(paragraph)):
            continue
        # Sentences lean on those before them, so a passage never starts in the middle.
        leans = bool(before) and bool(_REFERS_BACK.match(paragraph) or before.endswith(":"))
        sentences = split_sentences(f"{as_sentence(before)} {paragraph}" if leans else paragraph)
        count = len(sentences)
        while len(text := " ".join(sentences)) > _PASSAGE_CHARS or text.endswith(":"):
            sentences.pop()
        is_prose = text.count(" ") >= _LEAST_WORDS and not any(map(_CODE.search, sentences))
        if is_prose and not _NO_GUIDANCE.search(paragraph):
            is_bare = not (_REASON.search(text) or _INTENT.search(text))
            is_part = not is_entire and (len(sentences) < count or bool(before and not leans))
            is_unclear = is_hedged(text) or bool(_RUN_ON.search(text))
            # A comment's first "this" is the code below it; a later one is in what was cut.
            dangles = bool(_REFERS_BACK.match(text)) * (3 if before and not is_entire else 1)
            cost = 0.75 * (is_bare + is_part + dangles) + 2 * is_unclear
            length = _POINTS_FOR_LENGTH * math.log(max(1, len(text) / _SHORT_CHARS))
            told = entire if is_entire else as_sentence(text)
            yield Passage(told, points(text) + length - cost, paragraph)
