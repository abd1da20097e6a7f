"""Reads from a memory what a change should not bring back, and for which purpose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from teamlore_core.claims import NEGATION, is_negated, is_tentative
from teamlore_core.text import split_sentences
from teamlore_engine.check.terms import (
    CodeTerm,
    Terms,
    names_in,
    terms_in,
    used_in,
    values_in,
    words_in,
)
from teamlore_graph.records import Record

_TEXT_CHARS = 4_000
_BODY_CHARS = 20_000
# Up to the end of a clause. A full stop inside a name does not end one.
_PHRASE = r"(?:(?! because | since | but | so | which | and (?:we|it|use)\b)[^,;:.()]|[.:](?=\w))"
# "Never use pickle", or "Pickle is banned".
_BAN = re.compile(
    rf"(?i)(?:(?:{NEGATION}|\bstop(?:ped)?) (?:to |be )?(?:us(?:es?|ing)|adopt|import|add|call"
    r"|introduce|depend on)|\b(?:(?:decided|voted) against|ruled out|we (?:rejected|avoid|dropped"
    rf"|banned))|^avoid) (?P<what>{_PHRASE}{{2,120}})"
    rf"|^(?P<subject>{_PHRASE}{{2,60}}?) (?:(?:is|are|was|were) (?:banned|forbidden|rejected"
    r"|not allowed|ruled out)|must (?:not|never) be used)"
)
# "httpx instead of requests", or "We moved carts from Redis".
_PASSED_OVER = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|in place of|away from|moved off)|, not"
    r"|\b(?:chose|picked|prefer)\b[^.]{1,60}? (?P<over>over)|\breplac(?:es?|ed|ing)(?! by| with)"
    r"|\b(?:mov|migrat|switch)\w+[^.]{0,60}? (?P<from>from)) "
    rf"(?P<what>(?:(?! (?:to|with|by) ){_PHRASE}){{2,120}})"
)
# A clause with one of these words does not speak for what it names.
_ENDED = re.compile(
    r"(?i)\b(?:was|were|had|go(?:es)? away|gone|drop\w*|remov\w+|retir\w+|replac\w+"
    r"|supersed\w+|deprecat\w+|against|reject\w+|(?:only|stays?|remains?|still)\b.{0,60} for)\b"
)
_PROPOSAL = re.compile(r"(?i)\bpropos(?:al is|e[sd]?)\b")
# The ways in which a dead end says what was tried, the most reliable first.
_ATTEMPTS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"^(?:revert:?|undone in \S+:|dead end:) [\"“](?P<what>[^\"”\n]{2,200})",
        r"\b(?:tried|attempted|experimented with|had a go at|spent \w+ \w+(?= \w+ing))"
        rf":? (?:out )?(?P<what>(?:(?! and ){_PHRASE}){{2,200}})",
        rf"^(?:dead[- ]end: )?(?:(?:we|i) )?(?P<what>{_PHRASE}{{2,200}}?)"
        r"(?: (?:did|does|do)(?: not|n't) | (?:fail(?:ed|s)|broke|backfired|made|(?:was|is) a)\b"
        r"|[,;:.](?!\w)|$)",
    )
)
_COMMAND = re.compile(r"`([^`]{1,300})` failed\b(?:.*What worked: `([^`]{1,300})`)?", re.DOTALL)
_WORKED = re.compile(
    r"(?i)\b(?:worked instead|what worked|back to|went with|(?:fixed|solved) (?:it )?by)\b(.*)"
    r"|([^.;:]{0,200})\b(?:instead(?! of)|(?<!not )(?<!n't )(?<!never )work(?:s|ed)"
    r"|(?:is|are) fine)\b"
)


@dataclass(frozen=True)
class RuledOut:
    """A name that `sentence` of the memory rules out, and the `topic` for which it does so."""

    record: Record
    name: CodeTerm
    sentence: str
    topic: Terms
    # True if the name is ruled out only for that topic, and not for any use.
    is_scoped: bool
    successor: Record | None = None
    # A line that has all of these does what worked instead.
    unless: Terms = frozenset()


def ruled_out_by(record: Record, successor: Record | None, body: str) -> list[RuledOut]:
    """`successor` is what holds now in the memory's place, and `body` more of a document."""
    if record.is_dead_end:
        return list(_failed(record)) if record.status == "current" else []
    if record.status == "current":
        return list(_passed_over(record, body))
    return list(_given_up(record, successor, body)) if record.status != "proposed" else []


def favoured_by(record: Record) -> Terms:
    """Return the terms of what a memory speaks for."""
    favoured: set[str] = set()
    for sentence in _sentences(record):
        rest = _without_rejections(sentence)
        for clause in re.split(r";|, (?:because|since|as|and) | because ", rest):
            if not (is_negated(clause) or _ENDED.search(clause)):
                favoured |= terms_in(clause)
    return frozenset(favoured)


def _given_up(record: Record, successor: Record | None, body: str) -> Iterator[RuledOut]:
    """Yield what a superseded or rejected memory stood for, less what its successor keeps."""
    kept = favoured_by(successor) if successor else frozenset()
    sentences = _sentences(record)
    if record.status == "rejected" and record.kind == "documents":
        # Its decision gives the reasons against, which name what is in use.
        sentences = [record.label, *filter(_PROPOSAL.search, split_sentences(body[:_BODY_CHARS]))]
    topic = frozenset(words_in(record.title or record.content[:_TEXT_CHARS]))
    for sentence in sentences[:3]:
        claim = _without_rejections(sentence.partition(" because ")[0])
        names = names_in(claim)
        if record.kind == "notes" and successor:
            names += values_in(claim, claim)
        for name in names:
            if not name.terms <= kept:
                yield RuledOut(record, name, sentence, topic, name.has_many_uses, successor)


def _passed_over(record: Record, body: str) -> Iterator[RuledOut]:
    """Yield what a current decision rejects: options that lost, and outright bans."""
    sentences = _sentences(record)
    rejected = [(each, f"Rejected: {each}", True) for each in record.rejected_options]
    for sentence in sentences:
        rejected += [(each["what"], sentence, True) for each in _PASSED_OVER.finditer(sentence)]
    for sentence in dict.fromkeys(sentences + split_sentences(body[:_BODY_CHARS])):
        bans = list(_BAN.finditer(" ".join(sentence.split())))
        for ban in bans if bans and not is_tentative(sentence) else ():
            phrase = ban["what"] or ban["subject"]
            rejected.append((phrase, sentence, bool(re.search(r" (?:for|in|on|to) ", phrase))))
    if not rejected:
        return
    kept = favoured_by(record)
    topic = frozenset(words_in(" ".join(sentences[:2])))
    for phrase, sentence, is_scoped in rejected:
        for item in re.split(r" (?:and|or|nor) ", re.split(r"[,:(] | [-–—] ", phrase)[0]):
            for name in used_in(item):
                if not name.terms <= kept:
                    yield RuledOut(record, name, sentence, topic, is_scoped)


def _failed(record: Record) -> Iterator[RuledOut]:
    """Yield what a dead end says was tried, less what it says worked."""
    text = record.content[:_TEXT_CHARS].replace("’", "'")
    if command := _COMMAND.match(text):
        failing, working = terms_in(command[1]), terms_in(command[2] or "")
        # Without another that worked, the command was right and something else was wrong.
        if working and " " in command[1]:
            yield RuledOut(record, CodeTerm(failing), text, frozenset(), False, unless=working)
        return
    sentences = split_sentences(text)
    attempts = ((s, each.search(s)) for each in _ATTEMPTS for s in sentences)
    sentence, attempt = next(((s, match["what"]) for s, match in attempts if match), ("", ""))
    worked = _WORKED.findall(text.partition(attempt)[2]) if attempt else []
    kept = terms_in(" ".join(after or before for after, before in worked))
    topic = frozenset(words_in(attempt))
    for name in used_in(_PASSED_OVER.sub(_without_loser, attempt)):
        if not name.terms <= kept:
            yield RuledOut(record, name, sentence, topic, is_scoped=True)


def _sentences(record: Record) -> list[str]:
    sentences = split_sentences(record.content[:_TEXT_CHARS].replace("’", "'"))
    return [record.title, *sentences] if record.title else sentences


def _without_rejections(sentence: str) -> str:
    return _BAN.sub(" ", _PASSED_OVER.sub(_without_loser, sentence))


def _without_loser(match: re.Match[str]) -> str:
    """Keep what leads up to the option that lost, as the winner may be named there."""
    cue = next((name for name in ("over", "from") if match[name]), None)
    return match.string[match.start() : match.start(cue)] if cue else " "
