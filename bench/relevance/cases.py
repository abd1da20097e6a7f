"""What the relevance is fitted on: the tuning part of the guidance benchmark, and more like it."""

import csv
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.guidance.cases import Case, Namespace
from bench.guidance.parts import read_part

SMALL = "small"
_SIZES = (1, 2, 2, 3, 5, 12) * 8
_ANSWERED = 3
_UNANSWERED = 3
_CHORES = 2
_FOREIGN = 40


def namespaces(data: Path) -> list[Namespace]:
    """A case without answers that is not a chore is real work on which the team has no note."""
    large = read_part(data, "tuning")
    return [*(_with_foreign_cases(each, large) for each in large), *_small(large)]


def _with_foreign_cases(space: Namespace, everyone: list[Namespace]) -> Namespace:
    """Ask a repository what was asked of the written notes, and those the repositories' work."""
    wanted = {"written": ("subjects",), "reviews": ()}.get(space.name, ("reworded", "questions"))
    cases = [case for each in everyone for case in each.cases if case.set in wanted]
    drawn = random.Random(space.name).sample(cases, min(_FOREIGN, len(cases)))
    return replace(space, cases=space.cases + list(map(_unanswered, drawn)))


def _small(large: list[Namespace]) -> Iterator[Namespace]:
    """Yield namespaces of a few notes, as a team has on its first day."""
    chores = [case for each in large for case in each.cases if case.set == "chores"]
    pools, draw = (_everyday(), _written(large)), random.Random(0)
    for number, size in enumerate(_SIZES):
        pool = draw.choice(pools)
        texts = draw.sample(list(pool), size + _UNANSWERED)
        held, absent = texts[:size], texts[size:]
        cases = [case for text in held[:_ANSWERED] for case in pool[text]]
        cases += [_unanswered(draw.choice(pool[text])) for text in absent]
        notes = [{"ref": pool[text][0].answers[0], "content": text} for text in held]
        yield Namespace(
            f"{SMALL}-{number}", notes=notes, cases=cases + draw.sample(chores, _CHORES)
        )


def _everyday() -> dict[str, list[Case]]:
    """Model-written short notes, many of them on chores, each with a prompt and a question."""
    with Path(__file__).with_name("everyday.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {
        row["note"]: [
            Case("reworded", row["prompt"], (f"everyday/{number}",)),
            Case("questions", row["question"], (f"everyday/{number}",)),
        ]
        for number, row in enumerate(rows)
    }


def _written(large: list[Namespace]) -> dict[str, list[Case]]:
    (written,) = (each for each in large if each.name == "written")
    texts = {note["ref"]: note["content"] for note in written.notes}
    return {texts[case.answers[0]]: [case] for case in written.cases if case.set == "reworded"}


def _unanswered(case: Case) -> Case:
    return Case(case.set, case.prompt)
