"""Replays repositories' histories through the check, or fits its relevance on them."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from bench import checking
from bench.guidance.history import Repository
from bench.guidance.parts import REPOSITORIES
from bench.relevance import fitting
from bench.relevance.cases import SMALL
from bench.relevance.features import Asked
from bench.replay import features, scoring, timing
from bench.replay.history import replayed
from bench.stack import OUT, load, publish, running
from teamlore_engine.backend import open_backend
from tests.harness import Member, Server, Team

# So many of the last commits are replayed.
_COMMITS = {"phoenix": 1_000, "assay": 800, "keystone": 500}
_USUAL_COMMITS = 600
# Few of their commits cite a record, so they serve only for fitting.
_FITTED_TOO = (
    Repository("openstack-experimental/keystone", "doc/src/adr", "", "34d5fb9d25f9"),
    Repository("rvdbreemen/OTGW-firmware", "docs/adr", "", "a7e06f8df2db"),
)
_RULES = Path(__file__).parent / "rules"


def member_for(server: Server, repository: Repository) -> Member:
    member = Team(server).member("writer")
    if (rules := _RULES / f"{repository.short_name}.md").exists():
        record = {"ref": rules.name, "text": rules.read_text(encoding="utf-8")}
        load(member, "documents", [record], source="rules")
    return member


def score(server: Server, data: Path, part: str) -> None:
    found = {}
    for repository in REPOSITORIES[part]:
        member, name = member_for(server, repository), repository.short_name
        stretches = replayed(data, repository, member, _COMMITS.get(name, _USUAL_COMMITS))
        found[name] = list(scoring.outcomes(member, stretches))
    publish(f"replay-{part}.md", scoring.report(found))
    sample = scoring.to_judge([each for outcomes in found.values() for each in outcomes])
    (OUT / f"replay-{part}-to-judge.md").write_text(sample, encoding="utf-8")


def time_edits(server: Server, data: Path) -> None:
    repository = REPOSITORIES["tuning"][0]
    member = member_for(server, repository)
    (stretch,) = replayed(data, repository, member, 100)
    publish("replay-time.md", timing.measure(server, member, stretch.changes))


def fit(server: Server, data: Path) -> None:
    asked = list(_asked(server, data))
    fitting.refit({"change": asked, "change by words": list(map(features.without_vectors, asked))})


def _asked(server: Server, data: Path) -> Iterator[Asked]:
    """Yield the tuning histories' cases, and the planted changes for a team with no history."""
    backend = open_backend(server.settings())
    for mapped in (False, True):
        member = checking.parcels_team(server, mapped=mapped)
        for each in checking.changes_in("planted"):
            answers = (each.ref,) if each.ref else ()
            yield features.ask(backend, member, SMALL, each.diff, answers, "")
    for repository in (*REPOSITORIES["tuning"], *_FITTED_TOO):
        member, name = member_for(server, repository), repository.short_name
        for stretch in replayed(data, repository, member, _COMMITS.get(name, _USUAL_COMMITS)):
            for change in stretch.changes:
                if change.answers is not None:
                    yield features.ask(
                        backend, member, name, change.code, change.answers, change.commit
                    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.replay", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that bench.guidance reads")
    parser.add_argument("task", choices=[*REPOSITORIES, "time", "fit"])
    arguments = parser.parse_args()
    data, task = arguments.data.resolve(), arguments.task
    with running(TEAMLORE_CONFLICT_MODEL="none") as server:
        if task in REPOSITORIES:
            score(server, data, task)
        else:
            {"time": time_edits, "fit": fit}[task](server, data)


if __name__ == "__main__":
    main()
