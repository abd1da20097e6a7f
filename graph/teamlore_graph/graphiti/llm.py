"""Adds Graphiti's LLM extraction to what the rules found.

Only its extraction steps run. `add_episode` would also merge facts and write summaries across
episodes, which forgetting one memory could not undo.
"""

import asyncio
import dataclasses
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, cast

from graphiti_core.edges import EntityEdge
from graphiti_core.llm_client import LLMClient, LLMConfig
from graphiti_core.utils.maintenance.edge_operations import extract_edges
from graphiti_core.utils.maintenance.node_operations import extract_nodes

from teamlore_core.redaction import redact
from teamlore_core.settings import Settings
from teamlore_core.text import clip
from teamlore_graph.entities import Entity, Episode, Fact, entity_key
from teamlore_graph.graphiti.episodes import episode_node
from teamlore_graph.technologies import canonical_technology, find_technologies

_CONCURRENCY = 4
_FAILURES_BEFORE_GIVING_UP = 3
_TEXT_CHARS = 12_000
_MOST_PER_EPISODE = 30


class _Ungrounded(Exception):
    """The LLM's answer has nothing to do with the text."""


class _AnthropicSdk:
    """Graphiti sends `temperature` and forces a tool call. Newer models refuse both."""

    def __init__(self, key: str, url: str | None) -> None:
        from anthropic import AsyncAnthropic

        self._sdk = AsyncAnthropic(api_key=key, base_url=url, max_retries=1)
        self.messages = self
        self.close = self._sdk.close

    async def create(
        self, *, system: str, tool_choice: dict[str, str], temperature: object, **request: Any
    ) -> Any:
        system += f"\n\nAnswer only by calling the tool {tool_choice['name']}, once."
        reply = await self._sdk.messages.create(
            system=system, tool_choice={"type": "auto"}, **request
        )
        # Without a call, Graphiti reads JSON from the text, but only if no thinking precedes it.
        reply.content = [block for block in reply.content if block.type in ("tool_use", "text")]
        return reply


def enrich(settings: Settings, episodes: Sequence[Episode]) -> tuple[list[Episode], list[str]]:
    """Return the episodes, as they were where the LLM failed, and a warning for each failure."""
    return asyncio.run(_enrich_all(settings, episodes))


async def _enrich_all(
    settings: Settings, episodes: Sequence[Episode]
) -> tuple[list[Episode], list[str]]:
    llm = _client(settings)
    slots = asyncio.Semaphore(_CONCURRENCY)
    warnings: list[str] = []
    failures_in_a_row = 0

    async def attempt(episode: Episode) -> Episode:
        nonlocal failures_in_a_row
        async with slots:
            reason = "it was not asked after failing repeatedly"
            if failures_in_a_row < _FAILURES_BEFORE_GIVING_UP:
                try:
                    enriched = await asyncio.wait_for(_enrich(llm, episode), settings.llm_seconds)
                except Exception as error:  # Whatever it does, the rules' result stands.
                    failures_in_a_row += 1
                    reason = _reason(error)
                else:
                    failures_in_a_row = 0
                    return enriched
            name = episode.record.ref or episode.record.id
            warnings.append(f"{name}: the LLM added nothing ({reason}); the rules' result stands.")
            return episode

    try:
        return await asyncio.gather(*map(attempt, episodes)), warnings
    finally:
        await cast(Any, llm).client.close()


def _reason(error: Exception) -> str:
    """Other libraries' messages may quote the input, so they are left out."""
    if isinstance(error, _Ungrounded):
        return str(error)
    # Graphiti wraps some of the SDKs' errors in its own.
    status = getattr(error, "status_code", None) or getattr(error.__cause__, "status_code", None)
    return f"it answered HTTP {status}" if status else type(error).__name__


def _client(settings: Settings) -> LLMClient:
    model, url = settings.llm_model, settings.llm_url
    # Local servers take any key, but the SDKs insist on one.
    key = settings.llm_api_key or "none"
    config = LLMConfig(api_key=key, base_url=url, model=model, small_model=model, max_tokens=4096)
    if settings.llm_provider == "anthropic":
        from graphiti_core.llm_client.anthropic_client import AnthropicClient

        return AnthropicClient(config, client=cast(Any, _AnthropicSdk(key, url)))
    if settings.llm_provider == "openai":
        from graphiti_core.llm_client.openai_client import OpenAIClient

        return OpenAIClient(config)
    from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient

    return OpenAIGenericClient(config)


async def _enrich(llm: LLMClient, episode: Episode) -> Episode:
    node = episode_node(dataclasses.replace(episode, text=episode.text[:_TEXT_CHARS]), [])
    clients = cast(Any, SimpleNamespace(llm_client=llm))
    named, _ = await extract_nodes(clients, node, [])
    technologies = " ".join(name for name, _, _ in find_technologies(node.content))
    said = entity_key(f"{node.content} {technologies} .")
    grounded = [each for each in named if entity_key(each.name) in said][:_MOST_PER_EPISODE]
    if named and not grounded:
        raise _Ungrounded("it named things that the text does not")
    entities = {each.uuid: _entity(each.name) for each in grounded}
    edges: list[EntityEdge] = []
    if len(grounded) > 1:
        edges, _ = await extract_edges(clients, node, grounded, [], {}, node.group_id)
    facts = [
        Fact(subject, redact(clip(edge.name, 60)), target, redact(clip(edge.fact, 400)), "llm")
        for edge in edges[:_MOST_PER_EPISODE]
        if (subject := entities.get(edge.source_node_uuid))
        and (target := entities.get(edge.target_node_uuid))
        and subject.key != target.key
    ]
    return dataclasses.replace(
        episode, entities=[*episode.entities, *entities.values()], facts=[*episode.facts, *facts]
    )


def _entity(name: str) -> Entity:
    technology = canonical_technology(name)
    return Entity(technology, "Technology") if technology else Entity(clip(name, 100), "Name")
