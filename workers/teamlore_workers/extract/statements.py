"""Takes a plain sentence apart: its subject, what it says holds, and what it says has ended."""

import re
from dataclasses import dataclass
from functools import lru_cache

from teamlore_graph.keywords import STOP_WORDS, stem
from teamlore_graph.technologies import find_technologies, job_of

Words = frozenset[str]

_TOKEN = re.compile(r"\w+(?:[.:/-]\w+)*[+#%]*")
_TECHNOLOGY = "tech_"
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day")
# Verbs that only tie a subject to its value, and words that only place a sentence in time.
_EMPTY = frozenset(
    map(
        stem,
        """use live store keep kept run ran host serve written rewritten built go goes sit held
        hold handle power base set get need require talk sent backed manage happen take now
        currently today anymore longer already finally officially recently yesterday last week
        over via onto up down out off straight directly entirely fully completely still always
        decide agree""".split(),  # noqa: SIM905
    )
)
_ANTONYMS = {
    "disallow": "allow",
    "forbidden": "allow",
    "ban": "allow",
    "prohibit": "allow",
    "disabl": "enabl",
    "unsupport": "support",
    "option": "mandatori",
}

_SUPPOSING = re.compile(
    r"\?|^if\b|\b(?:might|could|would|maybe|perhaps|probably|whether|plan\w*|propos\w+|consider\w*"
    r"|suggest\w*|wants?|hop(?:e|ing)|think\w*|going to|about to|tri(?:ed|al)|try\w*|experiment\w*"
    r"|evaluat\w+|idea|todo|blocked|next (?:week|month|quarter|year|sprint))\b"
)
# These leave too much doubt to retire a note on, though not too much to flag one.
_DOUBTFUL = re.compile(
    r"\b(?:may|should|will|won't|if|unless|once|until|when|thought|needs? to|almost|nearly|reverted"
    r"|rolled (?:\w+ )?back|claim\w*|said|says|temporar\w+|for now|mistake\w*|accident\w*)\b|'ll\b"
)
_TAKEN_BACK = re.compile(
    r"\b(?:revert\w*|undid|undone|back|but|though|however|briefly|can|to be|able to)\b"
)
_PARTLY = re.compile(
    r"\b(?:also|too|as well|some|most|part\w*|half|only|except|start\w+|new|additional\w*)\b"
)
_PAST = re.compile(r"\b(?:was|were|had|used to|ran|went|did)\b")
_NEGATION = re.compile(r"\b(?:not|never|no|nobody|cannot)\b|n't\b")
_ASIDE = re.compile(
    r"(?:,? \(?|^)(?:because|since|so that|so |as of|due to|after|following|to (?:avoid|cut"
    r"|reduce|save"
    r"|improve|fix|get|make)|in order to|which|as (?:it|they|we))\b[^,;]*,?"
    r"|\b(?:in|on|last|this) (?:\d+ )?(?:january|february|march|april|june|july|august|september"
    r"|october|november|december|week|month|year|sprint|quarter|morning|\d{4}-\d\d-\d\d)(?: \d+)*\b"
)
_MOVED = (
    r"(?:moved|migrated|switched|changed|renamed|raised|lowered|increased|decreased|reduced|bumped"
    r"|cut|upgraded|downgraded|extended|shortened|ported|rewritten|rewrote|converted|updated"
    r"|(?:decided|agreed) to (?:move|migrate|switch|change))"
)
_VALUE = r"[^,;]+?"
_REST = r"(?P<rest>(?: (?:for|in|on|as|at) |[,;]).*)?$"
# Each shape names what has ended (`old`) or what holds now (`new`). The rest is the topic.
_SHAPES = tuple(
    re.compile(shape)
    for shape in (
        rf"\b{_MOVED}\b(?P<topic>.*?) (?:from|off) (?P<old>{_VALUE}) (?:to|onto"
        rf"|into) (?P<new>{_VALUE}){_REST}",
        rf"\b{_MOVED}\b(?P<topic>.*?) to (?P<new>{_VALUE}) from (?P<old>{_VALUE}){_REST}",
        rf"\b(?:replaced|swapped) (?P<old>{_VALUE}) (?:with|by|for) (?P<new>{_VALUE}){_REST}",
        rf"^(?P<old>{_VALUE}) (?:is|are|was|were|ha(?:s|ve) been) replaced (?:with"
        rf"|by) (?P<new>{_VALUE}){_REST}",
        rf"^(?P<new>{_VALUE}) (?:replaces|(?:has )?replaced) (?P<old>{_VALUE}){_REST}",
        rf"(?:,? (?:instead of|rather than)|(?<=now), not) (?P<old>{_VALUE}){_REST}",
        r"\b(?:no longer|stopped|dropped|removed|retired|decommissioned|abandoned|moved (?:off"
        r"|away from))"
        r" (?P<ended>.+?)(?:(?:[;,]| and | in favou?r of )(?P<replacement>.*))?$",
        rf"\b{_MOVED}\b(?P<topic>.*?) (?:to|in) (?P<new>{_VALUE}){_REST}",
        r"\b(?:now|from now on|these days)\b",
    )
)
_LONGEST = 400


@dataclass(frozen=True)
class Statement:
    """`words` is all that it says holds, and `order` the same as they come in the sentence."""

    order: tuple[str, ...]
    words: Words
    negated: bool
    is_past: bool
    is_partial: bool
    # Set only if it reports a change.
    is_change: bool = False
    old: Words = frozenset()
    new: Words = frozenset()
    # For "no longer X": the words, in order, of what has stopped being so.
    ended: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def read_statement(sentence: str) -> Statement | None:
    """Return None for what asserts nothing: a question, a plan, a doubt, or a long sentence."""
    if len(sentence) > _LONGEST:
        return None
    text = " ".join(_with_canonical_names(sentence).lower().replace("’", "'").split()).rstrip(".!")
    text = re.sub(
        r"\b(?:not|never) (.+?) any ?(?:more|longer)\b",
        r"no longer \1",
        text.replace("n't", " not"),
    )
    if _TAKEN_BACK.search(text):
        return None
    text = _ASIDE.sub("", text).strip(" ,")
    if _SUPPOSING.search(text) or _DOUBTFUL.search(text) or "?" in sentence:
        return None
    partial = _PARTLY.search(text) is not None
    for shape in _SHAPES:
        if match := shape.search(text):
            return _change(text, match, partial)
    order, flipped = _words(text)
    negated = bool(_NEGATION.search(text)) != flipped
    return Statement(order, frozenset(order), negated, _PAST.search(text) is not None, partial)


def is_hedged(sentence: str) -> bool:
    """Say whether a sentence only asks, plans or supposes."""
    return _SUPPOSING.search(sentence.lower()) is not None


def kind_of_value(word: str) -> str | None:
    """Return what sort of value a word is. Two of one sort can stand in each other's place."""
    if re.fullmatch(rf"{_TECHNOLOGY}(?:[0-9a-f]{{2}})+", word):
        return job_of(bytes.fromhex(word.removeprefix(_TECHNOLOGY)).decode(errors="replace"))
    if _WEEKDAY.fullmatch(word):
        return "weekday"
    return "number" if any(char.isdigit() for char in word) else None


def _change(text: str, match: re.Match[str], partial: bool) -> Statement | None:
    part = {name: value or "" for name, value in match.groupdict().items()}
    lead = text[: match.start()]
    if _NEGATION.search(lead) or _NEGATION.search(part.get("topic", "")):
        return None  # "We have not moved" reports no change.
    if "ended" in part:
        ended, _ = _words(f"{lead} {part['ended']}")
        # "Dropped" also means lost, and a tail such as ", in staging" narrows what has ended.
        is_loss = match[0].startswith("dropped") and lead.strip() not in ("", "we", "we have")
        partial |= is_loss or bool(re.match(r" ?(?:in|on|for|at|during)\b", part["replacement"]))
        return Statement(ended, frozenset(ended), True, False, partial, is_change=True, ended=ended)
    rest = (
        text[match.end() :]
        + " "
        + " ".join(part.get(name, "") for name in ("topic", "new", "rest"))
    )
    order, flipped = _words(f"{lead} {rest}")
    return Statement(
        order,
        frozenset(order),
        negated=bool(_NEGATION.search(rest)) != flipped,
        is_past=False,
        is_partial=partial,
        is_change=True,
        old=frozenset(_words(part.get("old", ""))[0]),
        new=frozenset(_words(part.get("new", ""))[0]),
    )


def _with_canonical_names(text: str) -> str:
    for name, start, end in reversed(find_technologies(text)):
        # One word that survives lower-casing and stemming, whatever its spelling was.
        text = text[:start] + _TECHNOLOGY + name.encode().hex() + text[end:]
    return text


def _words(text: str) -> tuple[tuple[str, ...], bool]:
    """Return the words that carry meaning, and whether an antonym turned the sense around."""
    words, flipped = [], False
    for token in _TOKEN.findall(re.sub(r"\b(\d+)(s|ms|[kmgt]b|[hmd])\b", r"\1 \2", text)):
        if token in _NUMBER_WORDS:
            words.append(str(_NUMBER_WORDS.index(token)))
        elif not token.isalpha():
            words.append(token)
        elif (
            token not in STOP_WORDS and not _NEGATION.fullmatch(token) and stem(token) not in _EMPTY
        ):
            flipped ^= stem(token) in _ANTONYMS
            words.append(_ANTONYMS.get(stem(token), stem(token)))
    return tuple(words), flipped
