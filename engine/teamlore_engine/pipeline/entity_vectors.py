"""The vectors that Graphiti's entities and facts need."""

from collections.abc import Sequence

from teamlore_engine.embedding.base import Embedder
from teamlore_graph.database import View
from teamlore_graph.entities import Episode
from teamlore_graph.store import episodes


def embed_what_is_new(
    view: View, embedder: Embedder, told: Sequence[Episode], vectors: dict[str, list[float]]
) -> set[str]:
    """Add facts and the names of new entities to `vectors`; return the entities that exist."""
    named = [(e.uuid(each.record.space), e.name) for each in told for e in each.all_entities]
    known = episodes.known_entities(view, (uuid for uuid, _ in named)) if named else set()
    texts = {name for uuid, name in named if uuid not in known}
    texts |= {fact.text for each in told for fact in each.facts}
    if missing := sorted(texts - vectors.keys()):
        vectors.update(zip(missing, embedder.embed_passages(missing).tolist(), strict=True))
    return known
