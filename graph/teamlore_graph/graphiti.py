"""The one module that uses graphiti-core: it writes episodes, entities and facts."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

# On import, Graphiti would read whatever .env file lies above it; later it would phone home.
os.environ["PYTHON_DOTENV_DISABLED"] = "1"
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"

from graphiti_core.driver.driver import GraphProvider
from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk_tx

from teamlore_core.times import to_datetime
from teamlore_graph.database import View
from teamlore_graph.entities import Entity, Fact
from teamlore_graph.keys import derived_key
from teamlore_graph.records import OPEN_ENDED, Record


@dataclass(frozen=True)
class Episode:
    """A memory's source text and what was found in it. It shares the memory's id."""

    record: Record
    text: str
    entities: Sequence[Entity]
    facts: Sequence[Fact]


def create_indexes(view: View) -> None:
    provider = GraphProvider.NEO4J
    for statement in (*get_range_indices(provider), *get_fulltext_indices(provider)):
        view.run(statement)


def write_episodes(
    view: View,
    episodes: Sequence[Episode],
    known_entities: set[str],
    vectors: Mapping[str, list[float]],
) -> None:
    """Write within the caller's transaction. `vectors` holds new entity names and all facts."""
    nodes, mentions, facts = [], [], []
    entities: dict[str, EntityNode] = {}
    for episode in episodes:
        record = episode.record
        common: dict[str, Any] = {
            "group_id": record.space,
            "created_at": to_datetime(record.recorded_at),
        }
        stated = [_fact_edge(record, fact, vectors[fact.text], common) for fact in episode.facts]
        facts += stated
        nodes.append(_episode_node(episode, [edge.uuid for edge in stated], common))
        for entity in episode.entities:
            uuid = entity.uuid(record.space)
            mentions.append(
                EpisodicEdge(
                    uuid=derived_key(record.id, uuid),
                    source_node_uuid=record.id,
                    target_node_uuid=uuid,
                    **common,
                )
            )
            if uuid not in known_entities:
                # No summary: one would outlive the memories that it was drawn from.
                entities[uuid] = EntityNode(
                    uuid=uuid,
                    name=entity.name,
                    labels=[entity.kind],
                    name_embedding=vectors[entity.name],
                    **common,
                )
    # Graphiti's own entry point opens its own transaction, outside the space's lock.
    driver = SimpleNamespace(provider=GraphProvider.NEO4J, graph_operations_interface=None)
    asyncio.run(
        add_nodes_and_edges_bulk_tx(
            cast(Any, _Transaction(view)),
            nodes,
            mentions,
            list(entities.values()),
            facts,
            embedder=cast(Any, None),
            driver=cast(Any, driver),
        )
    )


class _Transaction:
    """Lends a View to Graphiti, which awaits its statements."""

    def __init__(self, view: View) -> None:
        self._view = view

    async def run(self, query: str, **parameters: Any) -> None:
        if any(parameters.values()):
            self._view.run(query, **parameters)


def _episode_node(episode: Episode, fact_ids: list[str], common: dict[str, Any]) -> EpisodicNode:
    record = episode.record
    is_turn = record.kind == "conversation"
    return EpisodicNode(
        uuid=record.id,
        name=record.ref or record.id,
        source=EpisodeType.message if is_turn else EpisodeType.text,
        source_description=record.source or record.kind,
        content=f"{record.author}: {episode.text}" if is_turn else episode.text,
        valid_at=to_datetime(record.valid_from),
        entity_edges=fact_ids,
        **common,
    )


def _fact_edge(
    record: Record, fact: Fact, vector: list[float], common: dict[str, Any]
) -> EntityEdge:
    subject, target = fact.subject.uuid(record.space), fact.target.uuid(record.space)
    return EntityEdge(
        uuid=derived_key(record.id, subject, fact.name, target),
        source_node_uuid=subject,
        target_node_uuid=target,
        name=fact.name,
        fact=fact.text,
        fact_embedding=vector,
        episodes=[record.id],
        valid_at=to_datetime(record.valid_from),
        invalid_at=None if record.valid_to == OPEN_ENDED else to_datetime(record.valid_to),
        reference_time=to_datetime(record.valid_from),
        **common,
    )
