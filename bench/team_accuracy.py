"""How often each system has the right memory in its top 3, on a part of `bench.guidance`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from bench.baselines import Baselines
from bench.guidance.cases import Case, Namespace
from bench.guidance.store import fill
from bench.questions import Question
from bench.stack import OUT, running
from teamlore_core.settings import DEFAULT_MODEL, Settings
from teamlore_engine.embedding.embedder import LocalEmbedder
from teamlore_graph.database import Database, View
from teamlore_graph.records import Chunk
from teamlore_graph.store import vector_index

SETS = ("subjects", "reworded", "questions", "reviews")
_TOP = 3
# A long record can fill many places with its chunks.
_DEPTH = 50


def measure(spaces: Sequence[Namespace], store: Path) -> dict[str, dict[str, float]]:
    """The other systems are given the chunks and vectors that Teamlore has stored."""
    asked = [(space.name, case) for space in spaces for case in space.cases if case.set in SETS]
    cases = [case for _, case in asked]
    questions = [Question(name, case.prompt, frozenset(case.answers)) for name, case in asked]
    fill(store, spaces)
    with running(store) as server:
        recall = partial(server.admin.recall, limit=10)
        ours = [[r.ref or r.id for r in recall(q.namespace, q.text).results] for q in questions]
        ids = {each.name: each.id for each in server.admin.namespaces().items}
        database = Database(server.settings())
        rows, vectors = stored_chunks(database.unscoped, {s.name: ids[s.name] for s in spaces})
        database.close()
    baselines = Baselines(rows, LocalEmbedder(DEFAULT_MODEL, Settings()), vectors, _DEPTH)
    others = baselines.systems(OUT / "peers-team")
    ranked = {"Teamlore": ours} | {name: rank(questions) for name, rank in others.items()}
    return {name: shares(cases, refs) for name, refs in ranked.items()}


def shares(cases: Sequence[Case], ranked: Sequence[Sequence[str]]) -> dict[str, float]:
    hits = defaultdict(list)
    for case, refs in zip(cases, ranked, strict=True):
        firsts = [
            ref for ref in dict.fromkeys(refs) if ref in case.answers or ref not in case.alike
        ]
        hits[case.set].append(not set(case.answers).isdisjoint(firsts[:_TOP]))
    return {name: fmean(each) for name, each in hits.items()}


def stored_chunks(view: View, ids: dict[str, str]) -> tuple[list[tuple[str, str, str]], np.ndarray]:
    """Return (namespace, ref, text) and a vector for each chunk, given the namespaces' ids."""
    index = vector_index.current(view)
    if index.model != DEFAULT_MODEL:
        raise SystemExit(f"The store was filled with {index.model}, not the default model.")
    query = f"""
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {{space: $space}})
        RETURN coalesce(m.ref, m.id) AS ref, c.context, c.text, c.{index.property}
        ORDER BY ref, c.position
        """
    rows, vectors = [], []
    for name, space in ids.items():
        for ref, context, text, vector in view.rows(query, space=space):
            rows.append((name, ref, Chunk(context, text).searched_text))
            vectors.append(np.array(vector, np.float32))
    return rows, np.array(vectors)
