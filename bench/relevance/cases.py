"""What the relevance is fitted on: the tuning part of the guidance benchmark, and more like it."""

import csv
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.guidance.cases import Case, Namespace
from bench.guidance.history import Repository
from bench.guidance.parts import REPOSITORIES, read_part
from bench.guidance.store import member_of
from bench.guidance.stretches import replayed
from tests.harness import Server

SMALL = "small"
_SIZES = (1, 2, 2, 3, 5, 12) * 8
_ANSWERED = 3
_UNANSWERED = 3
_CHORES = 2
_FOREIGN = 40
_REPLAYED = (
    *REPOSITORIES["tuning"],
    Repository("pzfreo/draftwright", "docs/adr", "", "acfe04c7e87d"),
)
_REPLAYED_COMMITS = 600
_UNANSWERED_PER_STRETCH = 15


def namespaces(data: Path) -> list[Namespace]:
    """A case without answers that is not a chore is real work on which the team has no note."""
    large = read_part(data, "tuning")
    return [*(_with_foreign_cases(each, large) for each in large), *_small(large)]


def kept_current(server: Server, data: Path, others: list[Namespace]) -> Iterator[Namespace]:
    """Yield repositories that are imported again every so many commits, as a team's would be.

    Only these show what the team is working on. Ask each before the next is taken.
    """
    cases = (case for each in others for case in each.cases)
    unanswered = [_unanswered(case) for case in cases if case.set in ("chores", "reworded")]
    draw = random.Random(0)
    for repository in _REPLAYED:
        name = f"{repository.short_name}-replayed"
        server.admin.create_namespace(name)
        member = member_of(server, name)
        for stretch in replayed(data, repository, member, _REPLAYED_COMMITS, with_code=False):
            asked = [Case("subjects", c.subject, c.answers) for c in stretch.changes if c.answers]
            yield Namespace(name, cases=asked + draw.sample(unanswered, _UNANSWERED_PER_STRETCH))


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
