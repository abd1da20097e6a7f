"""Measures how often the hooks give an agent the note that a prompt needs, and nothing else."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from bench.guidance import session, timing
from bench.guidance.cases import Namespace
from bench.guidance.parts import REPOSITORIES, large_namespace, read_part
from bench.guidance.scoring import Outcome, judge, report
from bench.guidance.store import fill, member_of, refs_by_id
from bench.stack import OUT, publish, running
from tests.harness import Server

_LARGE = 10_000


def ask(server: Server, space: Namespace) -> Iterator[Outcome]:
    member = member_of(server, space.name)
    with session.started(member) as agent:
        for case in space.cases:
            said = agent.prompt(case.prompt)
            recalled = [each.ref for each in member.ask(case.prompt)] if case.answers else []
            yield judge(space, case, agent.digest, said, recalled)


def score(store: Path, part: str, spaces: list[Namespace]) -> None:
    fill(store, spaces)
    with running(store) as server:
        outcomes = [outcome for space in spaces for outcome in ask(server, space)]
    publish(f"guidance-{part}.md", report(outcomes))
    # The held-out part is worth something only while nobody reads its cases.
    if part == "tuning":
        lines = (json.dumps(asdict(each), ensure_ascii=False) + "\n" for each in outcomes)
        (OUT / "guidance-tuning.jsonl").write_text("".join(lines), encoding="utf-8")


def time_prompts(store: Path, data: Path, spaces: list[Namespace]) -> None:
    large = large_namespace(data, _LARGE)
    fill(store, [large])
    with running(store) as server:
        held = len(refs_by_id(member_of(server, large.name)))
        times = timing.measure(server, large.name, [c for space in spaces for c in space.cases])
    publish("guidance-time.md", f"In a namespace of {held:,} memories.\n", times)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.guidance", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder that docs/reference/benchmarks.md describes")
    add("--part", choices=REPOSITORIES, default="tuning")
    add("--store", type=Path, help="keep the imports here, for later runs")
    only_one = parser.add_mutually_exclusive_group().add_argument
    only_one("--only", nargs="+", metavar="NAMESPACE", help="leave the other namespaces out")
    only_one("--time", action="store_true", help=f"time the server instead, at {_LARGE:,} memories")
    arguments = parser.parse_args()

    spaces = read_part(arguments.data, arguments.part)
    names = [space.name for space in spaces]
    if not set(wanted := arguments.only or names) <= set(names):
        parser.error(f"the namespaces of this part are {', '.join(names)}")
    with tempfile.TemporaryDirectory() as scratch:
        store = (arguments.store or Path(scratch, "data")).resolve()
        store.parent.mkdir(parents=True, exist_ok=True)
        if arguments.time:
            time_prompts(store, arguments.data, spaces)
        else:
            score(store, arguments.part, [each for each in spaces if each.name in wanted])


if __name__ == "__main__":
    main()
