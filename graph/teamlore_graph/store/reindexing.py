"""Finds the memories that an earlier model embedded. It spans all spaces, but reads no text."""

from teamlore_graph.database import View
from teamlore_graph.store.vector_index import VectorIndex


def spaces(view: View) -> list[str]:
    return view.column("MATCH (s:Space), (:Namespace {id: s.namespace_id}) RETURN s.key")


def outdated(view: View, index: VectorIndex, space: str) -> list[str]:
    return view.column(
        "MATCH (m:Memory {space: $space}) WHERE m.generation < $generation RETURN m.id",
        space=space,
        generation=index.generation,
    )


def progress(view: View, index: VectorIndex) -> tuple[int, int]:
    """Return how many memories are done, and how many there are."""
    ((done, total),) = view.rows(
        "MATCH (m:Memory) RETURN count(CASE WHEN m.generation >= $generation THEN 1 END), count(*)",
        generation=index.generation,
    )
    return done, total
