import asyncio
import dataclasses
import json
import threading

import pytest
from msgspec.structs import replace

import teamlore_graph.graphiti  # noqa: F401  Turns Graphiti's telemetry off before it loads.
from teamlore_workers.jobs.runner import run_job
from tests.harness import stored_anywhere
from tests.stand_ins import stand_in


def facts(graph, space):
    return {
        tuple(row)
        for row in graph.rows(
            """MATCH (a)-[f:RELATES_TO {group_id: $space}]->(b)
            RETURN toLower(a.name), f.name, b.name, f.origin, f.invalid_at IS NULL""",
            space=space,
        )
    }


def test_stock_graphiti_finds_our_episodes_entities_and_facts(backend, team, writer):
    from graphiti_core import Graphiti
    from graphiti_core.cross_encoder.openai_reranker_client import OpenAIRerankerClient
    from graphiti_core.embedder import EmbedderClient
    from graphiti_core.llm_client import LLMConfig, OpenAIClient
    from graphiti_core.search.search_config_recipes import COMBINED_HYBRID_SEARCH_RRF

    class Embedder(EmbedderClient):
        async def create(self, input_data):
            return backend.models.current.embedder.embed_queries(input_data)[0].tolist()

    async def search():
        settings, unused = (
            backend.settings,
            LLMConfig(api_key="unused", base_url="http://127.0.0.1:9"),
        )
        stock = Graphiti(
            settings.neo4j_uri,
            settings.neo4j_user,
            settings.neo4j_password,
            llm_client=OpenAIClient(unused),
            embedder=Embedder(),
            cross_encoder=OpenAIRerankerClient(unused),
        )
        try:
            return await stock.search_("ledger database", COMBINED_HYBRID_SEARCH_RRF, [team.space])
        finally:
            await stock.close()

    saved = writer.remember("The ledger runs on Postgres", valid_from="2025-01-01")
    writer.remember("Reports read from PostgreSQL")
    found = asyncio.run(search())
    assert (found.edges[0].fact, found.edges[0].valid_at) == (saved.content, saved.valid_from)
    assert sorted(node.name for node in found.nodes) == ["PostgreSQL", "ledger"]
    assert found.episodes[0].uuid == saved.id


def test_a_fact_ends_when_its_memory_is_superseded(team, writer, graph):
    old = writer.remember("Sessions live in Redis")
    new = writer.remember("We moved sessions from Redis to Postgres")
    writer.link(new.id, "SUPERSEDES", old.id)
    assert facts(graph, team.space) == {
        ("sessions", "STORED_IN", "Redis", "rule", False),
        ("sessions", "USES", "PostgreSQL", "rule", True),
    }


def test_recall_follows_other_spellings(writer):
    for note in ("Checkout depends on the ledger service", "The ledger service runs on Kubernetes"):
        writer.remember(note)
    assert writer.texts("k8s", mode="keyword") == ["The ledger service runs on Kubernetes"]


NOTE = "The Kestrel gateway shields the Heron ledger, password=tulip-5521"


def extraction(body, names=("Kestrel gateway", "Heron ledger")):
    if "source_entity_name" not in json.dumps(body):
        return {"extracted_entities": [{"name": name, "entity_type_id": 0} for name in names]}
    ends = {"source_entity_name": names[0], "target_entity_name": names[1]}
    return {"edges": [ends | {"relation_type": "SHIELDS", "fact": "Kestrel shields Heron"}]}


def llm(content):
    """Answer in the protocol that the path asks for."""

    def answer(path, headers, body):
        reply, common = content(body), {"id": "x", "model": body["model"]}
        usage = {"input_tokens": 1, "output_tokens": 1}
        if path == "/v1/messages":
            if body["tool_choice"]["type"] != "auto":  # As newer models do.
                return 400, {"type": "error", "error": {"type": "invalid_request_error"}}
            name = body["tools"][0]["name"]
            assert f"calling the tool {name}" in body["system"]
            thinking = {"type": "thinking", "thinking": "", "signature": "s"}
            call = {"type": "tool_use", "id": "t", "name": name, "input": reply}
            if "edges" in reply:  # A model that is not forced to call may answer in text.
                call = {"type": "text", "text": json.dumps(reply)}
            return 200, common | {
                "type": "message",
                "role": "assistant",
                "content": [thinking, call],
                "usage": usage,
            }
        if path == "/v1/responses":
            text = {"type": "output_text", "text": json.dumps(reply), "annotations": []}
            message = {"type": "message", "id": "m", "role": "assistant", "content": [text]}
            return 200, common | {
                "object": "response",
                "status": "completed",
                "output": [message],
                "usage": usage,
            }
        assert path == "/v1/chat/completions"
        message = {"role": "assistant", "content": json.dumps(reply)}
        return 200, common | {
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]
        }

    return answer


def run_with_llm(backend, job_id, provider, url, seconds=4):
    url += "" if provider == "anthropic" else "/v1"
    settings = replace(
        backend.settings, llm_provider=provider, llm_model="m", llm_url=url, llm_seconds=seconds
    )
    run_job(dataclasses.replace(backend, settings=settings), job_id, threading.Event())


@pytest.mark.parametrize("provider", ["anthropic", "openai", "openai-compatible"])
def test_an_llm_adds_facts_from_redacted_text_that_forgetting_removes(
    backend, team, writer, held_back, graph, provider
):
    job_id = held_back(NOTE)
    with stand_in(llm(extraction)) as (url, seen):
        run_with_llm(backend, job_id, provider, url, seconds=120)
    assert writer.job(job_id).warnings == ["Text was masked or dropped in item 1 (password)."]
    assert facts(graph, team.space) == {("kestrel gateway", "SHIELDS", "Heron ledger", "llm", True)}
    assert "Kestrel" in json.dumps(seen) and "tulip-5521" not in json.dumps(seen)
    writer.forget(writer.listed()[0].id)
    assert stored_anywhere(graph, "Kestrel") == []


@pytest.mark.parametrize(
    "answer",
    [
        lambda *_: (500, {"error": {"message": "down"}}),
        llm(lambda _: "not an object"),
        llm(lambda body: extraction(body, ("Unicorn", "Rainbow"))),
    ],
)
def test_when_the_llm_fails_the_rules_stand_and_the_job_says_so(
    backend, team, writer, held_back, graph, answer
):
    job_id = held_back("Sessions live in Redis")
    with stand_in(answer) as (url, _):
        run_with_llm(backend, job_id, "openai-compatible", url)
    job = writer.job(job_id)
    assert job.state == "completed" and "the LLM added nothing" in job.warnings[0]
    assert facts(graph, team.space) == {("sessions", "STORED_IN", "Redis", "rule", True)}


@pytest.mark.parametrize(("provider", "status"), [("anthropic", 429), ("openai-compatible", 404)])
def test_the_warning_gives_the_llms_status(backend, writer, held_back, provider, status):
    job_id = held_back("Sessions live in Redis")
    with stand_in(lambda *_: (status, {"error": {"message": "no"}})) as (url, _):
        run_with_llm(backend, job_id, provider, url, seconds=120)
    assert f"HTTP {status}" in writer.job(job_id).warnings[0]
