"""Tracks a session's choices, and drops those that a later sentence overrules. English only.

In doubt a choice is dropped, since a wrong note costs more than a missing one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import msgspec

from teamlore.agents.transcripts.rules.note import Note
from teamlore.agents.transcripts.rules.repetition import stems
from teamlore.agents.transcripts.rules.statements import REASON, cue
from teamlore_core.claims import NEGATION

_MAX_CHOICES = 100
_WORDS_IN_A_NO = 2

# A phrase runs to the next mark, preposition or conjunction.
_BREAK = (
    r"(?:for|in|into|to|with|on|as|at|by|from|over|and|but|or|not|instead|rather|so|that|which|if"
    r"|won't|will|turned|when|then|here|now|please|anymore|entirely|altogether|again|after|is|was|are)\b"
)
_PHRASE = rf"(?:(?!{_BREAK})(?:[\w`@/+#-]|(?:\.|')(?=\w))++ ?){{1,6}}"
# "To keep" gives a reason, but not in "We decided to keep".
_REASON = cue(rf"(?<!decided )(?<!agreed )(?<!chose )(?<!opted )(?<!want ){REASON}")
_PICKS = cue(
    r"\b(?:us(?:e|ed|ing)|cho(?:ose|sen?)|pick(?:ed)?|prefer|(?:go|going|went) with|opted for"
    r"|(?:settled|decided|agreed) on|stick(?:ing)? with|(?:go|going|went) back to|make it"
    rf"|rather have|want(?! to| you)|decision:(?! use)) (?P<option>{_PHRASE})"
)
_SWITCHES = cue(
    r"\b(?P<verb>switch|migrat|port|swap|revert|mov|chang)(?:e|ed|ing|ped)? "
    r"(?:over |back |that )?"
    rf"(?P<subject>{_PHRASE})?(?:from {_PHRASE})?(?:over )?to (?P<use>use )?(?P<option>{_PHRASE})"
)
_PLACES = cue(
    r"\b(?:stor(?:e|ed|ing)|keep(?:ing)?|kept|put|decided to \w+|we(?:'ll| will| always) \w+) "
    rf"(?P<subject>{_PHRASE})?(?:in|on|as|with) (?P<option>{_PHRASE})"
)
_PURPOSE = cue(rf"\b(?:for|in|as|on) ({_PHRASE})")
_GIVES_UP = cue(
    r"(?:\b(?:instead of|rather than|decided against|no more|away from|g[ai]ve up on)(?: using)?"
    r"|(?:^|[,.] |\b(?:and|but|no) )not?(?: use| using)?"
    rf"|(?:{NEGATION}|\bstop(?:ped)?) (?:ever )?(?:use|using|want|need|like|add)"
    r"|(?<!n't )(?<!not )(?<!never )\b(?:(?:drop|ditch|scrap|abandon|revert|remov|replac|swap)"
    r"(?:e|p?ed|p?ing)?|forget|(?:get|got) rid of|(?:switch|migrat|mov|chang)\w* (?:\w+ ){0,4}from)"
    rf") ({_PHRASE})"
)
_CONDEMNS = cue(
    rf"(?:^|[,.;:] )(?:using )?({_PHRASE})(?:(?:won't|will not) (?:work|do|scale)"
    r"|(?:is|was|turned out to be) (?:a mistake|a bad|overkill|wrong|the wrong|too \w+"
    r"|not (?:an option|acceptable|allowed)))"
)
_FORBIDS = cue(rf"(?:{NEGATION}|\bstop(?:ped)?|\bof|\bthan) (?:\w+ )?$")
_CHANGES = cue(r"\b(?:instead|rather|actually|after all|back to|ended up|switch(?:ed|ing)?)\b")
_REPLACES = cue(r"\binstead\b(?! of)|\brather\b(?! than)")
_RECONSIDERS = cue(r"\b(?:second thoughts?|changed? (?:my|of) (?:mind|plans?)|scratch that)\b")
_DISSENTS = cue(
    r"^(?:(?:hm+|um|oh|actually|wait|sorry)\W+)?(?:no(?! problem| worries| need)|nope|stop)\b"
)
_TAKES_BACK = cue(
    rf"(?:{NEGATION} (?:do|use|want|like)|\b(?:undo|undid|revert(?:ed)?|scrap|scratch)) "
    r"(?:that|this|it)(?: choice| decision| approach)?(?! \w)"
    r"|\bthat(?:'s| is| was) (?:wrong|overkill|a bad|the wrong|not what)|\bI disagree\b"
    r"|^(?:please )?(?:don't|do not)[.!,]"
)
_APPROVES = cue(r"\b(?:keep|stay|stick|leave|fine|good|right|ok|okay|works)\b")
# This is not `is_hedged`: "SQLite seems wrong, use Postgres" is unsure, but still overrules.
_SUPPOSES = cue(
    r"\b(?:if|whether|unless|might|maybe|perhaps|later|eventually|someday|could(?! you| we))\b"
    r"|^(?!(?:no, )?(?:can|could|would) (?:you|we)\b).*\?$"
)
_NAME = re.compile(r"[A-Z\d]")
_VAGUE = frozenset(
    stems("them one approach idea plan choice option solution based my your no don t")
)


@dataclass(frozen=True)
class Opinion:
    """What a sentence chooses (`option`), for what (`subject`), and what it rejects (`given_up`).

    All phrases are word stems. `words` are the whole sentence's, and `topic` those before its
    reason. `is_named` is true of an option such as Redis or 30 s.
    """

    words: frozenset[str] = frozenset()
    topic: frozenset[str] = frozenset()
    option: tuple[str, ...] = ()
    is_named: bool = False
    subject: frozenset[str] = frozenset()
    given_up: tuple[tuple[str, ...], ...] = ()
    changes: bool = False  # "Actually, …"
    replaces: bool = False  # "… instead."
    reconsiders: bool = False  # "On second thought, …"
    dissents: bool = False  # "No, …"
    takes_back: bool = False  # "Don't do that."


class Choice(msgspec.Struct):
    """`age` counts the user's prompts since it was made."""

    note: Note = msgspec.field(name="finding")  # As it is stored in a session's state.
    by_user: bool
    age: int = 0

    @property
    def opinion(self) -> Opinion:
        return _opinion_of(self.note.content)


class Choices:
    """The user overrules anyone's choice, and the agent only its own."""

    def __init__(self, earlier: Iterable[Choice] = ()) -> None:
        self.current = list(earlier)
        self._previous = Opinion()
        self._has_objected = self._has_overruled = False

    def add(self, note: Note, *, by_user: bool) -> None:
        self.current = [*self.current[1 - _MAX_CHOICES :], Choice(note, by_user)]

    def begin_prompt(self) -> None:
        self._has_objected = self._has_overruled = False
        self._previous = Opinion()
        for choice in self.current:
            choice.age += 1

    def overruled_by(self, sentence: str, *, by_user: bool) -> list[Note]:
        """Drop and return the choices that a sentence overrules."""
        if not self.current:
            return []
        said, previous = _opinion_of(sentence), self._previous
        if by_user and previous.dissents and len(previous.words) <= _WORDS_IN_A_NO:
            said = replace(said, dissents=True)  # "No. Use Postgres."
        overrulable = [each for each in self.current if by_user or not each.by_user]
        overruled = [each for each in overrulable if _overrules(said, each, by_user)]
        if not overruled and _rejects_unnamed(said, by_user):
            # "SQLite locks under load. I'll use Postgres instead."
            context = said.words | previous.words
            overruled = [each for each in overrulable if _is_abandoned(each.opinion, said, context)]
            if not overruled and said.reconsiders:
                overruled = [each for each in overrulable if each.age == 0][-1:]
            answered = (each.opinion for each in overrulable if each.age == 1)
            self._has_objected |= not any(_agree(said, each) for each in answered)
        self._previous = said
        self._has_overruled |= bool(overruled)
        return self._drop(overruled)

    def end_prompt(self) -> list[Note]:
        """An objection that names no choice drops the last one of the turn that it answers."""
        is_unexplained = self._has_objected and not self._has_overruled
        answered = [each for each in self.current if each.age == 1]
        return self._drop(answered[-1:] if is_unexplained else [])

    def undo_turn(self) -> list[Note]:
        return self._drop([each for each in self.current if not (each.age or each.by_user)])

    def _drop(self, choices: list[Choice]) -> list[Note]:
        if choices:
            self.current = [each for each in self.current if each not in choices]
        return [each.note for each in choices]


def _overrules(said: Opinion, choice: Choice, by_user: bool) -> bool:
    old, is_objection = choice.opinion, by_user and said.dissents
    if is_objection and not said.option and choice.age == 1 and said.topic & old.topic:
        return bool(old.option or not old.given_up)  # "No, never X" agrees with a prohibition.
    is_same_subject = _nested(said.subject, old.subject) or (
        not old.subject and bool(said.subject) and said.subject <= old.words
    )
    if _agree(said, old) or (said.subject and old.subject and not is_same_subject):
        return False
    if any(_names(phrase, old) for phrase in said.given_up):
        return True
    if not old.option:  # A prohibition falls when what it forbade is chosen.
        is_chosen = any(_nested(said.option, phrase) for phrase in old.given_up)
        return is_chosen and (said.changes or is_same_subject)
    if not said.option:
        return False
    # Several things may be chosen for one subject, so a second needs more to replace the first.
    is_rival = set(old.option) <= said.words or (choice.age > 0 and said.is_named == old.is_named)
    return is_same_subject and (said.changes or is_objection or is_rival)


def _rejects_unnamed(said: Opinion, by_user: bool) -> bool:
    """Say whether a sentence rejects or replaces something without saying what."""
    is_other = (said.changes and said.is_named) or (by_user and said.dissents)
    replaces = said.replaces or (said.option and is_other)
    is_explained = said.subject or (said.given_up and not said.dissents)
    return said.takes_back or bool(replaces and not is_explained)


def _is_abandoned(old: Opinion, said: Opinion, context: frozenset[str]) -> bool:
    return bool(old.option) and set(old.option) <= context and not _agree(said, old)


def _agree(said: Opinion, old: Opinion) -> bool:
    return _nested(said.option, old.option)


def _names(phrase: tuple[str, ...], old: Opinion) -> bool:
    """Say whether a phrase names the choice: "the SQLite queue" may, "the SQLite import" not."""
    own = [word for word in phrase if word not in old.subject]
    return bool(own and old.option) and (set(own) <= set(old.option) or own[-1:] == [*old.option])


def _nested(one: Iterable[str], other: Iterable[str]) -> bool:
    first, second = set(one), set(other)
    return bool(first and second) and (first <= second or second <= first)


@lru_cache(maxsize=1024)
def _opinion_of(sentence: str) -> Opinion:
    """A question or a supposition has an empty opinion."""
    claim = _REASON.split(sentence, maxsplit=1)[0] or sentence
    if _SUPPOSES.search(claim):
        return Opinion()
    option, subject, moves = _choice_in(claim)
    # What follows a rejection gives a reason, as in "won't work on our hosts".
    purpose = _PURPOSE.search(_RECONSIDERS.sub("", claim)) if not _CONDEMNS.search(claim) else None
    given_up = [*_GIVES_UP.findall(claim), *_CONDEMNS.findall(claim)]
    reconsiders = _RECONSIDERS.search(claim) is not None
    return Opinion(
        words=frozenset(stems(sentence)),
        topic=frozenset(_specific_stems(claim)),
        option=_specific_stems(option),
        is_named=_NAME.search(option) is not None,
        subject=frozenset(_specific_stems(subject or (purpose[1] if purpose else "")))
        - set(_specific_stems(option)),
        given_up=tuple(filter(None, map(_specific_stems, given_up))),
        changes=moves or reconsiders or _CHANGES.search(claim) is not None,
        replaces=reconsiders or _REPLACES.search(claim) is not None,
        reconsiders=reconsiders,
        dissents=bool(_DISSENTS.match(claim) and not _APPROVES.search(claim)),
        takes_back=_TAKES_BACK.search(claim) is not None,
    )


def _choice_in(claim: str) -> tuple[str, str, bool]:
    """Return the option, its subject if the verb names one, and whether that is being moved."""
    for form in (_SWITCHES, _PICKS, _PLACES):
        for found in form.finditer(claim):
            parts = found.groupdict("")
            # Code is also moved to a file, and changed to do something.
            is_edit = parts.get("verb", "").lower() in ("mov", "chang") and not (
                parts["use"] or _NAME.search(parts["option"])
            )
            if not is_edit and not _FORBIDS.search(claim[: found.start()]):
                return parts["option"], parts.get("subject", ""), form is _SWITCHES
    return "", "", False


def _specific_stems(phrase: str) -> tuple[str, ...]:
    return tuple(stem for stem in stems(phrase) if stem not in _VAGUE)
