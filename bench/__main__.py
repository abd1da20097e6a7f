"""Measures Teamlore and its peers: `python -m bench DATA [PART ...]`. Results go to bench/out."""

import argparse
import json
from pathlib import Path

import numpy as np

from bench import accuracy, peers, report, runtimes, speed
from bench.corpus import LARGEST, Corpus
from bench.questions import Material
from bench.stack import OUT, publish
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding.embedder import LocalEmbedder

_SIZE = 100_000
_PEER_QUERIES = 15


def peer_speed(data: Path) -> dict:
    corpus = Corpus(data, _SIZE)
    held = [(name, place) for name, places in corpus.namespaces().items() for place in places]
    vectors = corpus.vectors(LocalEmbedder(DEFAULT_MODEL, Settings()), DEFAULT_MODEL)
    workload = peers.Workload(
        DEFAULT_MODEL,
        [(name, f"{name}-{place}", corpus.pool[place]) for name, place in held],
        vectors[[place for _, place in held]],
        [(LARGEST, query) for query in corpus.queries[:_PEER_QUERIES]],
    )
    return {
        name: 1000
        * float(np.median(peers.run(name.lower(), workload, OUT / "peers-speed").seconds))
        for name in ("mem0", "Graphiti")
    }


PARTS = {
    "accuracy": lambda data: accuracy.teamlore(Material(data)),
    "peer-accuracy": lambda data: accuracy.others(Material(data)),
    "runtimes": lambda data: runtimes.measure(Material(data)),
    "speed": lambda data: speed.measure(Corpus(data, _SIZE)),
    "peer-speed": peer_speed,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that docs/reference/benchmarks.md describes"
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    if not (arguments.data / "locomo").is_dir():
        parser.error(f"{arguments.data} has no locomo folder")

    OUT.mkdir(exist_ok=True)
    for name in arguments.parts or PARTS:
        (OUT / f"{name}.json").write_text(json.dumps(PARTS[name](arguments.data), indent=1))
    # Parts that were not run now keep their last figures.
    files = {name: OUT / f"{name}.json" for name in PARTS}
    figures = {name: json.loads(file.read_text()) for name, file in files.items() if file.exists()}
    publish("results.md", *report.tables(figures))
    report.plot(figures, OUT / "results.png")


if __name__ == "__main__":
    main()
