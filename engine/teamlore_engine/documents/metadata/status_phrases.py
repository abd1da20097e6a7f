"""Reads phrases such as "Superseded by ADR-9", and tells them from prose with the same words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from teamlore_core.models.relations import Status
from teamlore_core.text import clip
from teamlore_engine.documents.markup.outline import REFERENCE, Text
from teamlore_engine.documents.metadata.dates import DATE, date_in_prose
from teamlore_engine.documents.vocabulary import ANY_STATUS, PLAIN_STATUS, PREDECESSOR_NAME

RETIRED = ("rejected", "superseded")
_STAGES = ("proposed", "current", *RETIRED)
_READ_CHARS = 3_000
_WRITTEN_CHARS = 80

RECORD_NOUN = (
    r"(?:adr|madr|rfc|rfd|[a-z]{1,2}[eip]p|ape|decision|record|document|doc|proposal|design"
    r"|spec|specification|one-pager|page|entry|idea|plan|approach)"
)
_SELF = (
    rf"(?:(?:this|the present)(?: (?:\w+ ){{0,2}}?{RECORD_NOUN})?"
    rf"|the (?:adr|rfc|proposal|decision)(?: below| recorded here)?|it)"
)
_ADVERBS = r"(?:(?:\w+ly|now|since|later|then|also|hereby|in part|in full|considered) )*"
_ABOUT_ITSELF = re.compile(
    rf"{_SELF} (?:(?:is|was|has|had|been) {_ADVERBS}){{1,3}}(?:marked (?:as )?|an? |still a )?",
    re.IGNORECASE,
)
_NAMES_ITSELF = re.compile(rf"(?i)\bthis (?:\w+ ){{0,2}}?{RECORD_NOUN} (?:is|was|has|had)\b")
# What may precede a status: emoji, punctuation, a date, or a word such as "Note".
_LEAD = re.compile(
    r"(?::\w+:|[^\w§]|[\d_]|(?:(?:please )?note(?: that)?|warning|important|caution"
    r"|attention|update|notice|edit|danger|info"
    rf"|status|as of|(?:on|in)(?= \d| {DATE}))\b|{DATE})*+",
    re.IGNORECASE,
)
_MANNER = re.compile(_ADVERBS, re.IGNORECASE)
_PAST = re.compile(r"\b(?:previous|former|original|initial|possib|probab|like)ly\b", re.IGNORECASE)
# A status is followed by punctuation or by when, why or by what. In "Deprecated APIs" and
# "Replaced the proxy", the word is about something else.
_ENDS_STATEMENT = re.compile(
    r"(?! ?: *(?:no|false|none|n/a)\b)(?:\s*(?:$|[^\w\s'\"`“-]|-+(?!\w)|\d)"
    r"|\s+(?:by|on|in|as|at|with|since|for|because|due|and|but|via|after|per|following|see|from"
    rf"|\w+ly|{REFERENCE}|{DATE}|por|pel[oa]|par|durch|von|da|dall\w*|door|przez|em|en|el|le|am)\b)",
    re.IGNORECASE,
)
# "Rejected: Kafka" and "Deprecated: the v1 API" label something else, unless they come first.
_LABELS_ANOTHER = re.compile(
    rf"(?i) ?: *+(?!$|\W*\d|{DATE}|{REFERENCE}|(?:by|see|this|use|replaced|adr|rfc)\b)"
)
_BY_NOTHING = re.compile(rf"(?i) by ?: *(?:[^\w{REFERENCE}]+$|n/?a\b|none\b)")
_SENTENCE_END = re.compile(r"[.!。]\s+|\n")
_CLAUSE_END = re.compile(r"[,;:(|]|→|-+>|=>|\s[-–—/]\s|—|\s(?:and|but|then)\s|/R\S*")
# A line that was wrapped in the middle of a sentence.
_WRAP = re.compile(r"(?m)(?:^(?:[^\s]++[ ]++){4,}[^\s]++|\b(?:is|was|been|be|not|the))\n(?=[a-z])")
_UNTICKED = re.compile(r"(?:\[ ?\]|\( \)|[☐⬜◻□])[^\[☐☑☒✅✔⬜◻□\n]*")
_ONLY_A_LINK = re.compile(rf"(?i)(?:{PREDECESSOR_NAME}|amends|extends):? {REFERENCE}\.?")
_HYPHENATED = re.compile(r"(?i)(?<=ed)[-_](?:in[-_]part|by)\b")
_TICK = re.compile(r"[\[(][xX✓✔*][\])]")
_CHOICE = re.compile(r"\s*(?:[|/,]|\bor\b)\s*")
# Lines that a status section holds besides the status.
_NOT_A_STATUS = re.compile(
    r"(?:updated|revised|modified|edited|reviewed|extended|clarified|created|related|tested"
    r"|verified|submitted|discussed)$",
    re.IGNORECASE,
)

_PARTLY = re.compile(
    r"\b(?:part(?:ly|ial|ially|s?)|some|portions?|aspects?|sections?|mostly|largely|except"
    r"|(?<!not )only|parcial\w*|partiel\w*|teilweise)\b|§",
    re.IGNORECASE,
)
# "For the app" and "on the choice of a database" limit it; "on 4 May" and "for cost reasons" don't.
_LIMIT = re.compile(
    r"[ ,(—–-]*(?:(?:only )?(?:for|on|in(?! (?:full|its|favou?r))|regarding|concerning|insofar"
    r"|as (?:regards|to|far as)|where(?:ver)?|with (?:respect|regard) to)\b"
    r"(?! (?:\w+ ){0,3}(?:reasons?|details?|history|context|more|rationale|same day)\b)"
    r"(?! (?:\S+ ){0,2}\S{0,4}\d)"
    r"|part(?:ly|ial|ially)\b|except|[^().;]{0,60}\b(?:only|parts?|portion)\))",
    re.IGNORECASE,
)
_STILL_VALID = re.compile(
    r"\b(?:still (?:appl|hold|stand|follow|govern|valid|in )|otherwise (?:stand|unchanged|valid)"
    r"|(?:rest|remainder) (?:of (?:\S+ ){1,3})?(?:stand|hold|remain|is unch|appl)"
    r"|(?:stands?|remains?|is|are) (?:unchanged|unaffected)|every other (?:part|decision|section)"
    r"|remains? (?:valid|accepted|in (?:force|effect)))",
    re.IGNORECASE,
)
_CONDITION = re.compile(rf"(?i)(?: by {REFERENCE}| by \S+)?,? (?:only )?(?:if|when|once|unless)\b")
_NAMED = rf"(?:{REFERENCE}|(?:[A-Za-z]{{1,12}}[ -]?)?#?\d[\w-]*)"
_SUCCESSORS = re.compile(
    rf"(?:.{{0,30}}?\b(?:by|with):? (?:the )?{_NAMED}(?:(?:,| and) {_NAMED})*)?"
)


@dataclass(frozen=True)
class StatedStatus:
    """A status as it is written. `status` is None if the words were not understood."""

    status: Status | None
    written: str
    date: datetime | None = None


def names_a_part(words: str) -> bool:
    return _PARTLY.search(words) is not None


def limits_to_a_part(after: str) -> bool:
    """Say whether the words after "superseded by X" leave some of the record valid."""
    return bool(_LIMIT.match(after)) or leaves_some_valid(after[:200])


def leaves_some_valid(words: str) -> bool:
    return _STILL_VALID.search(words) is not None


def read_status(text: Text) -> StatedStatus | None:
    """Read a status field or section. If it gives a history, return the latest status."""
    plain = _simplified(text)
    if not re.search(r"\w", text.plain) or _ONLY_A_LINK.fullmatch(plain.strip()):
        return None
    unknown = StatedStatus(None, clip(text.plain.strip().partition("\n\n")[0], _WRITTEN_CHARS))
    if offers_choices(plain):
        return unknown
    found: list[StatedStatus] = []
    for sentence in filter(str.strip, _SENTENCE_END.split(plain)):
        stated = list(_statements(sentence, ANY_STATUS, is_first=not found))
        found += stated or _unknown_status(sentence, is_first=not found)
    if found and found[0].status == "current" and leaves_some_valid(plain):
        return found[0]
    return latest(found) or unknown


def read_banner(text: Text, *, is_first: bool = False) -> StatedStatus | None:
    """Return what a notice says of its document: "Deprecated", "This proposal was rejected"."""
    sentences = _SENTENCE_END.split(_simplified(text).strip())
    sentences = [rest for each in sentences if (rest := each[_skip(_LEAD, each) :])]
    found = (
        statement
        for at, sentence in enumerate(sentences)
        if (at == 0 and not sentence.lower().startswith("it ")) or _NAMES_ITSELF.match(sentence)
        for statement in _statements(sentence, PLAIN_STATUS, is_first=is_first and at == 0)
    )
    return latest(list(found))


def speaks_of_itself(text: Text) -> bool:
    return _NAMES_ITSELF.search(text.plain[:_READ_CHARS]) is not None


def offers_choices(text: str) -> bool:
    """Say whether it is a template's "proposed | accepted | rejected", with nothing picked."""
    line = text.strip().partition("\n")[0]
    options = [each.strip("[]{}<>()\"'` ") for each in _CHOICE.split(line)]
    known = {match.lastgroup for each in options if (match := ANY_STATUS.match(each))}
    return len(known) > 2 or (len(known) == 2 and bool(re.search(r"[a-z] ?(?:\||or )", line)))


def latest(statements: list[StatedStatus]) -> StatedStatus | None:
    """Return the last of a history: by date if all have one, and otherwise the furthest stage."""
    known = [each for each in statements if each.status]
    if not known:
        return next(iter(statements), None)
    by_date = all(each.date for each in known)
    last = max(known, key=lambda each: (by_date and each.date, _STAGES.index(each.status)))
    unknown = (each for each in statements if each.status is None)
    return next(unknown, last) if last.status == "current" else last


def _simplified(text: Text) -> str:
    """Return the text without its unticked boxes, wrapped lines and other records' titles."""
    plain = "".join(
        shown if target is None or _opens_with_status(shown) else REFERENCE
        for shown, target in text.slice(0, _READ_CHARS).pieces()
    )
    plain = _HYPHENATED.sub(lambda words: re.sub("[-_]", " ", words[0]), plain.replace("`", ""))
    plain = _TICK.sub("\n", _UNTICKED.sub("", plain))
    return _WRAP.sub(lambda line: f"{line[0][:-1]} ", plain)


def _opens_with_status(caption: str) -> bool:
    word = ANY_STATUS.match(caption)
    return bool(word and _ENDS_STATEMENT.match(caption, word.end()))


def _unknown_status(sentence: str, *, is_first: bool) -> list[StatedStatus]:
    """Take a lone word, such as "Shelved", for a status that is not in the vocabulary."""
    word = sentence[_skip(_LEAD, sentence) :].strip(" .")
    is_lone = re.fullmatch(r"[^\W\d]+" if is_first else r"[^\W\d]+ed(?: on)?[\W\d]*", word)
    if not is_lone or word == REFERENCE or _NOT_A_STATUS.match(re.split(r"\W", word)[0]):
        return []
    return [StatedStatus(None, clip(word, _WRITTEN_CHARS))]


def _statements(sentence: str, words: re.Pattern[str], *, is_first: bool) -> Iterator[StatedStatus]:
    """Yield the statuses that open the sentence's clauses, until a clause is ordinary prose."""
    start = 0
    while start < len(sentence):
        start = _skip(_LEAD, sentence, start)
        subject = _ABOUT_ITSELF.match(sentence, start)
        at = subject.end() if subject else _skip(_MANNER, sentence, start)
        word = words.match(sentence, at)
        end = _CLAUSE_END.search(sentence, word.end() if word else start)
        clause = sentence[start : end.start() if end else None]
        if word is None:
            if len(clause.split()) > 1 or words is PLAIN_STATUS or REFERENCE in clause:
                return
        elif not _PAST.search(sentence, start, at):
            status = cast(Status, word.lastgroup)
            before, after = sentence[start:at], sentence[word.end() :]
            is_lenient = is_first and status != "superseded" and words is ANY_STATUS
            is_label = not (is_first or subject) and _LABELS_ANOTHER.match(after)
            is_void = is_label or _CONDITION.match(after) or _BY_NOTHING.match(after)
            if is_void or not (is_lenient or _ENDS_STATEMENT.match(after)):
                return
            if status in RETIRED and _is_partial(status, before, after):
                status = "current"
            date = date_in_prose(after[:120]) or date_in_prose(sentence[:start])
            yield StatedStatus(status, clip(clause, _WRITTEN_CHARS), date)
        start, is_first = end.end() if end else len(sentence), False


def _is_partial(status: Status, before: str, after: str) -> bool:
    if names_a_part(before) or re.match(r"(?i)[ ,(]*(?:in part|part(?:ly|ial)|parcial)", after):
        return True
    return status == "superseded" and limits_to_a_part(after[_skip(_SUCCESSORS, after) :])


def _skip(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
