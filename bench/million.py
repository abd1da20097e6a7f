"""Times recall at 1,000,000 memories, in turns with 100,000: `python -m bench.million DATA`.

The data has too few sentences, and importing a million takes hours. So the large store is copied,
and each further note is made of two of its namespace's: half of each one's words, the mean of their
vectors, and a relation to each. They are written by the store's own functions, in batches.
"""

import argparse
import random
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from bench.corpus import Corpus
from bench.speed import Bench, bench_on, in_turns
from bench.stack import OUT, publish, running, table
from teamlore_engine.accounts.authentication import authenticate
from teamlore_graph import keys
from teamlore_graph.records import Chunk, Record, record_from
from teamlore_graph.store import memories, relations
from teamlore_graph.store.memories import Embedded
from teamlore_graph.store.relations import Edge

_BASE, _GROWTH = 100_000, 10
_BATCH = 2_000


def grow(bench: Bench) -> None:
    """Make each namespace ten times its size. If interrupted, it goes on where it was."""
    database, index = bench.backend.database, bench.model.index
    caller = authenticate(bench.backend, bench.server.admin.token)
    vectors, started = bench.corpus.vectors(bench.model.embedder, index.model), time.monotonic()
    for name in bench.corpus.namespaces():
        space, view = caller.namespace(name).id, database.view(caller.access)
        held = "MATCH (m:Memory {space: $space})"
        real = view.column(f"{held} WHERE m.ref IS NOT NULL RETURN properties(m)", space=space)
        missing = _GROWTH * len(real) - view.value(f"{held} RETURN count(m)", space=space)
        notes = islice(_crossed(list(map(record_from, real)), vectors, index.generation), missing)
        while batch := list(islice(notes, _BATCH)):
            with database.writing(caller.access, space) as writing:
                memories.put(writing, index, [note for note, _ in batch])
                relations.add(writing, [edge for _, edges in batch for edge in edges])
            missing -= len(batch)
            print(f"{name}: {missing} to go at {time.monotonic() - started:.0f} s", file=sys.stderr)


def _crossed(
    real: Sequence[Record], vectors: np.ndarray, generation: int
) -> Iterator[tuple[Embedded, list[Edge]]]:
    while True:
        one, other = random.sample(real, 2)
        start, end = one.content.split(), other.content.split()
        text = " ".join(start[: len(start) // 2] + end[len(end) // 2 :])
        mean = vectors[int(one.ref)] + vectors[int(other.ref)]
        id_, vector = keys.new_id(), mean / np.linalg.norm(mean)
        record = replace(one, id=id_, ref=None, content=text, files=[], symbols=[])
        related = {"type": "RELATED_TO", "basis": "similarity", "origin": "model", "evidence": ""}
        edges = [Edge(source=id_, stated_in=id_, target=to.id, **related) for to in (one, other)]
        yield Embedded(record, None, [Chunk("", text)], vector[None], "", generation), edges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `make bench` reads")
    corpus = Corpus(parser.parse_args().data, _BASE)
    store = OUT / f"store-{_BASE * _GROWTH}"
    if not store.exists():
        with bench_on(corpus, _BASE) as base:
            pass
        shutil.copytree(base.server.data, store)
    with running(store) as server:
        grow(Bench(server, corpus, _BASE))
    # After a restart, since growing it leaves memory in use that a recall does not need.
    with bench_on(corpus, _BASE) as base, running(store) as server:
        large = Bench(server, corpus, _BASE)
        times = np.median(in_turns((base.uncached, large.uncached), corpus.queries), axis=1)
        row = [*map(float, times), float(times[1] / times[0]), large.resident_gigabytes()]
    headings = ("Recall p50 at 100,000, ms", "At 1,000,000", "Ratio", "Resident GB")
    publish("million.md", table(headings, [row]))


if __name__ == "__main__":
    main()
