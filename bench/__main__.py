"""Measures Teamlore and its peers: `python -m bench DATA [PART ...]`. Results go to bench/out."""

import argparse
import json
from pathlib import Path

from bench import accuracy, peer_speed, report, runtimes, speed, team_accuracy
from bench.corpus import Corpus
from bench.guidance.parts import read_part
from bench.questions import Material
from bench.stack import OUT, publish

_SIZE = 100_000

PARTS = {
    "accuracy": lambda given: accuracy.teamlore(Material(given.data)),
    "peer-accuracy": lambda given: accuracy.others(Material(given.data)),
    "team-accuracy": lambda given: team_accuracy.measure(
        read_part(given.guidance, "held-out"), given.store.resolve()
    ),
    "runtimes": lambda given: runtimes.measure(Material(given.data)),
    "speed": lambda given: speed.measure(Corpus(given.data, _SIZE)),
    "peer-load": lambda given: peer_speed.load(Corpus(given.data, _SIZE)),
    "peer-speed": lambda given: peer_speed.measure(Corpus(given.data, _SIZE)),
    "peer-memory": lambda given: peer_speed.memory(Corpus(given.data, _SIZE)),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder DATA of docs/reference/benchmarks.md")
    add("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    add("--guidance", type=Path, help="the folder GUIDANCE; without it, team-accuracy is left out")
    add(
        "--store",
        type=Path,
        default=OUT / "store-held-out",
        help="Teamlore's store for team-accuracy, which bench.guidance may have filled already",
    )
    given = parser.parse_intermixed_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    if not (given.data / "locomo").is_dir():
        parser.error(f"{given.data} has no locomo folder")
    if given.guidance and not (given.guidance / "adr").is_dir():
        parser.error(f"{given.guidance} has no adr folder")
    if "team-accuracy" in given.parts and not given.guidance:
        parser.error("team-accuracy needs --guidance")

    OUT.mkdir(exist_ok=True)
    for name in given.parts or [n for n in PARTS if given.guidance or n != "team-accuracy"]:
        (OUT / f"{name}.json").write_text(json.dumps(PARTS[name](given), indent=1))
    # Parts that were not run now keep their last figures.
    files = {name: OUT / f"{name}.json" for name in PARTS}
    figures = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
    publish("results.md", *report.tables(figures))
    report.plot(figures, OUT / "results.png")


if __name__ == "__main__":
    main()
