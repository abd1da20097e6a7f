"""The choices of a session that still stand, and what overrules one.

In doubt a choice is given up, since a wrong note costs more than a missing one.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from teamlore.agents.transcripts.notes import Finding
from teamlore.agents.transcripts.stances import Stance, stance_of

_KEPT = 100
_WORDS_IN_A_NO = 2


@dataclass
class Choice:
    """`age` counts the user's prompts since it was made."""

    finding: Finding
    by_user: bool
    age: int = 0

    @property
    def stance(self) -> Stance:
        return stance_of(self.finding.content)


class Choices:
    """The user overrules anyone's choice, and the agent only its own."""

    def __init__(self, earlier: Iterable[Choice] = ()) -> None:
        self.standing = list(earlier)
        self._previous = Stance()
        self._has_objected = self._has_overruled = False

    def add(self, finding: Finding, *, by_user: bool) -> None:
        self.standing = [*self.standing[1 - _KEPT :], Choice(finding, by_user)]

    def begin_prompt(self) -> None:
        self._has_objected = self._has_overruled = False
        self._previous = Stance()
        for choice in self.standing:
            choice.age += 1

    def hear(self, sentence: str, *, by_user: bool) -> list[Finding]:
        """Give up and return the choices that a sentence overrules."""
        if not self.standing:
            return []
        said, previous = stance_of(sentence), self._previous
        if by_user and previous.dissents and len(previous.words) <= _WORDS_IN_A_NO:
            said = replace(said, dissents=True)  # "No. Use Postgres."
        open_to = [each for each in self.standing if by_user or not each.by_user]
        overruled = [each for each in open_to if _overrules(said, each, by_user)]
        if not overruled and _points_back(said, by_user):
            # "SQLite locks under load. I'll use Postgres instead."
            context = said.words | previous.words
            overruled = [each for each in open_to if _is_left(each.stance, said, context)]
            if not overruled and said.reconsiders:
                overruled = [each for each in open_to if each.age == 0][-1:]
            answered = (each.stance for each in open_to if each.age == 1)
            self._has_objected |= not any(_agree(said, each) for each in answered)
        self._previous = said
        self._has_overruled |= bool(overruled)
        return self._give_up(overruled)

    def end_prompt(self) -> list[Finding]:
        """An objection that names no choice is to the last one of the turn that it answers."""
        is_unplaced = self._has_objected and not self._has_overruled
        answered = [each for each in self.standing if each.age == 1]
        return self._give_up(answered[-1:] if is_unplaced else [])

    def undo_turn(self) -> list[Finding]:
        return self._give_up([each for each in self.standing if not (each.age or each.by_user)])

    def _give_up(self, choices: list[Choice]) -> list[Finding]:
        if choices:
            self.standing = [each for each in self.standing if each not in choices]
        return [each.finding for each in choices]


def _overrules(said: Stance, choice: Choice, by_user: bool) -> bool:
    old, is_objection = choice.stance, by_user and said.dissents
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


def _points_back(said: Stance, by_user: bool) -> bool:
    """Whether it rejects or replaces something without saying what."""
    is_other = (said.changes and said.is_named) or (by_user and said.dissents)
    replaces = said.replaces or (said.option and is_other)
    is_explained = said.subject or (said.given_up and not said.dissents)
    return said.takes_back or bool(replaces and not is_explained)


def _is_left(old: Stance, said: Stance, context: frozenset[str]) -> bool:
    return bool(old.option) and set(old.option) <= context and not _agree(said, old)


def _agree(said: Stance, old: Stance) -> bool:
    return _nested(said.option, old.option)


def _names(phrase: tuple[str, ...], old: Stance) -> bool:
    """Of SQLite as chosen for a queue, "the SQLite queue" does, and "the SQLite import" not."""
    own = [word for word in phrase if word not in old.subject]
    return bool(own and old.option) and (set(own) <= set(old.option) or own[-1:] == [*old.option])


def _nested(one: Iterable[str], other: Iterable[str]) -> bool:
    first, second = set(one), set(other)
    return bool(first and second) and (first <= second or second <= first)
