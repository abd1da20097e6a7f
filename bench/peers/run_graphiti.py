"""Loads and searches Graphiti. Runs in the peers' environment."""

import asyncio
import logging
import os
import sys
from collections import Counter
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from exchange import Exchange, Workload, ask
from graphiti_core import Graphiti
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.edges import EntityEdge
from graphiti_core.embedder.openai import OpenAIEmbedder, OpenAIEmbedderConfig
from graphiti_core.llm_client.client import LLMClient
from graphiti_core.nodes import EntityNode
from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk

_BATCH = 1000
_FACTS_AN_ENTITY = 20


# Graphiti builds an OpenAI client for each of these that it is not given.
class NoLanguageModel(LLMClient):
    async def _generate_response(self, *args: object, **options: object) -> dict:
        raise NotImplementedError


class NoReranker(CrossEncoderClient):
    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise NotImplementedError


async def load(graphiti: Graphiti, workload: Workload) -> None:
    now = datetime.now(UTC)
    counts = Counter(namespace for namespace, _, _ in workload.items)
    # A search for facts never reads an entity's vector, so any will do.
    placeholder = workload.vectors[0].tolist()
    pools = {
        namespace: [
            EntityNode(name=f"entity {number}", group_id=namespace, name_embedding=placeholder)
            for number in range(2 + count // _FACTS_AN_ENTITY)
        ]
        for namespace, count in counts.items()
    }

    def fact(row: int) -> EntityEdge:
        namespace, _, text = workload.items[row]
        pool = pools[namespace]
        step = 1 + row // len(pool) % (len(pool) - 1)
        return EntityEdge(
            uuid=str(row),
            group_id=namespace,
            source_node_uuid=pool[row % len(pool)].uuid,
            target_node_uuid=pool[(row + step) % len(pool)].uuid,
            name="RELATES_TO",
            fact=text,
            fact_embedding=workload.vectors[row].tolist(),
            created_at=now,
            valid_at=now,
            reference_time=now,
        )

    async def save(nodes: list[EntityNode], edges: list[EntityEdge]) -> None:
        await add_nodes_and_edges_bulk(graphiti.driver, [], [], nodes, edges, graphiti.embedder)

    entities = [entity for pool in pools.values() for entity in pool]
    for start in range(0, len(entities), _BATCH):
        await save(entities[start : start + _BATCH], [])
    rows = range(len(workload.items))
    for start in rows[::_BATCH]:
        await save([], [fact(row) for row in rows[start : start + _BATCH]])


async def prepare(graphiti: Graphiti, exchange: Exchange, workload: Workload) -> None:
    execute = graphiti.driver.execute_query
    await execute("RETURN 1")  # Retries until the database has started.
    if not exchange.holds(workload):
        await graphiti.build_indices_and_constraints()
        await execute("CALL db.awaitIndexes(300)")
        await load(graphiti, workload)
        # Neo4j planned some queries while the store was empty.
        await execute("CALL db.prepareForReplanning(300)")
        exchange.mark_loaded(workload)


def main(exchange: Exchange) -> None:
    workload = exchange.read_workload()
    embedder = OpenAIEmbedderConfig(
        base_url=os.environ["EMBEDDINGS_URL"],
        api_key="unused",
        embedding_dim=workload.vectors.shape[1],
    )
    graphiti = Graphiti(
        # Made outside the loop, where it does not start building indexes on its own.
        graph_driver=Neo4jDriver(os.environ["NEO4J_URI"], "neo4j", os.environ["NEO4J_PASSWORD"]),
        llm_client=NoLanguageModel(None),
        embedder=OpenAIEmbedder(embedder),
        cross_encoder=NoReranker(),
    )
    with asyncio.Runner() as loop:

        def search(namespace: str, query: str) -> list[str]:
            found = graphiti.search(query, group_ids=[namespace], num_results=workload.limit)
            return [workload.items[int(edge.uuid)][1] for edge in loop.run(found)]

        try:
            loop.run(prepare(graphiti, exchange, workload))
            exchange.write_answers(ask(workload, search, version("graphiti-core")))
        finally:
            loop.run(graphiti.close())


if __name__ == "__main__":
    # Neo4j warns, at every search, of properties that no fact has yet.
    logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)
    main(Exchange(Path(sys.argv[1])))
