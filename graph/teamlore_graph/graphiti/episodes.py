"""Writes episodes, entities and facts in Graphiti's schema, with Graphiti's own code."""

import asyncio
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from graphiti_core.driver.driver import GraphProvider
from graphiti_core.edges import EntityEdge, EpisodicEdge
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices
from graphiti_core.nodes import EntityNode, EpisodeType, EpisodicNode
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk_tx

from teamlore_core.times import now, to_datetime
from teamlore_graph.database import View
from teamlore_graph.entities import Episode, Fact
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record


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
    nodes, mentions = [], []
    facts: list[EntityEdge] = []
    entities: dict[str, EntityNode] = {}
    for episode in episodes:
        record = episode.record
        common = _common(record)
        edges = (_fact_edge(record, fact, vectors[fact.text]) for fact in reversed(episode.facts))
        stated = {edge.uuid: edge for edge in edges}  # A rule's fact wins over the LLM's copy.
        facts += stated.values()
        nodes.append(episode_node(episode, list(stated)))
        for entity in episode.all_entities:
            uuid = entity.uuid(record.space)
            ends: dict[str, Any] = {"source_node_uuid": record.id, "target_node_uuid": uuid}
            mentions.append(EpisodicEdge(uuid=derived_key(record.id, uuid), **ends, **common))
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
    write: Any = add_nodes_and_edges_bulk_tx
    graph = (nodes, mentions, list(entities.values()), facts)
    asyncio.run(write(_Transaction(view), *graph, embedder=None, driver=driver))


class _Transaction:
    """Presents a View as the asynchronous transaction that Graphiti expects."""

    def __init__(self, view: View) -> None:
        self._view = view

    async def run(self, query: str, **parameters: Any) -> None:
        if any(parameters.values()):
            self._view.run(query, **parameters)


def episode_node(episode: Episode, fact_ids: list[str]) -> EpisodicNode:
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
        **_common(record),
    )


def _fact_edge(record: Record, fact: Fact, vector: list[float]) -> EntityEdge:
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
        invalid_at=record.valid_until,
        expired_at=to_datetime(now()) if record.status == "superseded" else None,
        reference_time=to_datetime(record.valid_from),
        attributes={"origin": fact.origin},
        **_common(record),
    )


def _common(record: Record) -> dict[str, Any]:
    return {"group_id": record.space, "created_at": to_datetime(record.recorded_at)}
