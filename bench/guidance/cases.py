"""What a namespace of the benchmark holds, and what is asked of it, as plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

Item = dict[str, Any]
CaseSet = Literal["subjects", "reviews", "reworded", "questions", "changes", "chores"]


@dataclass(frozen=True)
class Case:
    """Any one of the `answers` is right, and a chore has none. Both fields hold refs.

    Notes that are `alike` say much the same as an answer, so they are neither right nor wrong.
    """

    set: CaseSet
    prompt: str
    answers: tuple[str, ...] = ()
    alike: tuple[str, ...] = ()


@dataclass(frozen=True)
class Namespace:
    """The items are those of an import. No two of them have the same ref."""

    name: str
    records: list[Item] = field(default_factory=list)
    commits: list[Item] = field(default_factory=list)
    notes: list[Item] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
