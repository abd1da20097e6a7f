"""Faults that memory servers are known for, where no other test walks the whole scenario."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from teamlore_core import limits
from teamlore_core.errors import Misconfigured
from teamlore_core.models.memories import NewMemory
from teamlore_core.models.recall import RecallRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.embedding.models import EmbeddingModels
from teamlore_engine.memories import save
from teamlore_engine.recall.search import recall
from teamlore_graph.database import View
from teamlore_workers.jobs.runner import run_job
from tests.client.agents.hook_harness import Agent, repo
from tests.harness import Team

__all__ = ["repo"]


def test_a_name_that_two_namespaces_share_leads_nowhere_across(server, writer):
    ours = writer.remember("The Beacon service runs on MySQL")
    theirs = Team(server).member("writer").remember("The Beacon service will be shut down")

    assert writer.texts("Beacon") == [ours.content]
    assert writer.memory(ours.id).relations == []
    around = writer.http.get("/v1/graph", params={"memory": ours.id, "weak": True}).json()
    assert [(node["id"], node["unseen"]) for node in around["nodes"]] == [(ours.id, 0)]
    closed, absent = (writer.http.get(f"/v1/memories/{id_}") for id_ in (theirs.id, "0" * 16))
    assert (closed.status_code, closed.json()["detail"]) == (404, absent.json()["detail"])


def test_folders_of_one_name_stay_apart_and_a_clone_shares(server, writer, shell):
    hobby = Team(server)
    server.admin.grant(hobby.namespace, writer.name, "writer")
    shell.act_as(writer)
    del shell.environment["TEAMLORE_NAMESPACE"]
    root = shell.folder

    def enter(folder, namespace):
        shell.folder = root / folder
        shell.folder.mkdir(parents=True)
        shell.git("init", "--quiet")
        shell.git("remote", "add", "origin", f"https://{namespace}.git")

    enter("job/web", writer.namespace)
    shell.run("save", "The web app listens on port 8100")
    enter("home/web", hobby.namespace)
    assert "8100" not in shell.run("recall", "web app port").stdout
    enter("second-clone", writer.namespace)
    assert "8100" in shell.run("recall", "web app port").stdout


def test_the_embedder_is_never_given_a_password(backend, writer, monkeypatch):
    embedder, given = backend.models.current.embedder, []
    for name in ("embed_passages", "embed_queries"):
        real = getattr(embedder, name)
        monkeypatch.setattr(embedder, name, lambda t, real=real: given.append(t) or real(t))
    caller = authenticate(backend, writer.token)
    text = "The password changes weekly. Use mysql://shop:fern-2207@db.example/shop"
    save.save(backend, caller, NewMemory(namespace=writer.namespace, content=text))
    recall(backend, caller, RecallRequest(namespace=writer.namespace, query=text))
    assert str(given).count("The password changes weekly.") >= 2
    assert "fern" not in str(given)


def test_what_was_erased_is_in_no_digest_history_or_export(writer):
    kept = writer.remember("We decided that Comet is sold by subscription")
    relations = [{"type": "SUPERSEDES", "target": kept.id}]
    erased = writer.remember("We decided that Comet launches as Quokka", relations=relations)
    here = {"namespace": writer.namespace}

    def everywhere():
        return [
            writer.context(writer.namespace, budget=500).text,
            writer.http.get(f"/v1/memories/{kept.id}/history").text,
            writer.http.get(f"/v1/memories/{kept.id}").text,
            writer.http.get("/v1/export", params=here).text,
        ]

    assert all("Quokka" in text for text in everywhere())
    writer.forget(erased.id)
    assert all("quokka" not in text.lower() and kept.content in text for text in everywhere())


def test_two_workers_given_the_same_note_store_it_once(backend, team, writer, held_back, graph):
    job_ids = [held_back("Images are built with Docker 27") for _ in range(10)]
    with ThreadPoolExecutor(2) as workers:
        list(workers.map(lambda id_: run_job(backend, id_, threading.Event()), job_ids))
    jobs = [writer.job(id_) for id_ in job_ids]
    assert {job.state for job in jobs} == {"completed"}
    assert sum(job.progress.created for job in jobs) == len(writer.listed()) == 1
    entities = graph.column("MATCH (e:Entity {group_id: $space}) RETURN e.name", space=team.space)
    assert entities.count("Docker") == 1


@pytest.mark.alone
def test_a_huge_note_is_refused_with_the_limit_and_an_import_holds_up_no_save(server, writer):
    huge = {"namespace": writer.namespace, "content": "word " * 1_000_000}
    reply = writer.http.post("/v1/memories", json=huge)
    assert reply.status_code in (413, 422) and f"{limits.CONTENT_CHARS:,}" in reply.text

    busy = server.children()["bulk-worker"]
    busy.suspend()
    try:
        notes = [{"content": f"Shard {n} is full"} for n in range(20)]
        waiting = writer.ingest(writer.namespace, "notes", notes).job_id
        writer.remember("Invoices go out monthly")
        assert writer.cancel_job(waiting).progress.done == 0
    finally:
        busy.resume()


def test_a_retired_fact_points_to_its_successor(writer):
    old = writer.remember("Search uses Solr for products")
    other = writer.remember("Search uses Redis for suggestions")
    new = writer.remember("Search moved products from Solr to Elasticsearch")
    assert (new.content, "CONTRADICTS", old.content) in writer.edges()
    writer.link(new.id, "SUPERSEDES", old.id)
    assert [(each.id, each.status) for each in writer.history(old.id).chain] == [
        (old.id, "superseded"),
        (new.id, "current"),
    ]
    assert writer.memory(other.id).status == "current"


def test_statements_that_differ_in_a_number_are_not_merged(writer):
    first, second = map(writer.remember, ["The page size is 50 rows", "The page size is 500 rows"])
    assert first.id != second.id
    assert writer.edges() & {
        (second.content, type_, first.content) for type_ in ("SUPERSEDES", "CONTRADICTS")
    }


def test_broken_syntax_finds_the_memory_that_holds_it(writer):
    notes = {
        "max-age OR [": "The filter max-age OR [ crashed the parser",
        '"dangling': 'The log printed "dangling and stopped',
        "max age": "The max age of a session is a day",
    }
    writer.send("notes", [{"content": content} for content in notes.values()])
    assert {query: writer.texts(query)[0] for query in notes} == notes


def test_a_small_namespace_gets_its_own_matches_beside_a_crowd_of_better_ones(
    server, backend, writer, graph
):
    query, crowd = "How long are backups kept?", Team(server)
    better = crowd.member("writer").remember(query)
    graph.run(
        """
        MATCH (c:Chunk)-[:PART_OF]->(m:Memory {id: $id}) UNWIND range(1, 500) AS position
        CREATE (copy:Chunk)-[:PART_OF]->(m) SET copy = properties(c), copy.position = position
        WITH c, copy CALL db.create.setNodeVectorProperty(copy, $vector,
            [x IN c[$vector] | x + (rand() - 0.5) / 100])
        """,
        id=better.id,
        vector=backend.models.current.index.property,
    )
    ours = writer.remember("Nightly backups are deleted after 30 days")
    for mode in ("vector", "keyword", "hybrid"):
        assert writer.texts(query, mode=mode) == [ours.content]
    server.admin.delete_namespace(crowd.namespace)


def test_recall_never_scans_the_store(backend, writer, monkeypatch):
    writer.send("notes", [{"content": f"Service{n} uses Redis for locks"} for n in range(10)])
    caller = authenticate(backend, writer.token)
    sent, rows = {}, View.rows

    def recording(view, query, /, **parameters):
        sent[query] = parameters | {"readable": list(view.access.readable)}
        return rows(view, query, **parameters)

    monkeypatch.setattr(View, "rows", recording)
    for filters in ({}, {"tags": ["dependency"], "as_of": "2999-01-01"}):
        recall(backend, caller, RecallRequest(namespace=writer.namespace, query="Redis", **filters))

    with backend.database._session() as session:
        plans = [session.run(f"CYPHER 25 EXPLAIN {q}", p).consume().plan for q, p in sent.items()]
    operators = set(re.findall(r"'operatorType': '(\w+)", str(plans)))
    assert any("VectorIndex" in name for name in operators)
    assert {name for name in operators if "Scan" in name} == set()


def test_a_model_of_another_width_is_refused_with_both_names(backend):
    wider = replace(backend.settings, embedding_model="intfloat/e5-base-v2")
    with pytest.raises(Misconfigured, match=r"granite.*e5-base-v2.*teamlore reindex"):
        EmbeddingModels(backend.database, wider)


def test_work_in_thirty_folders_and_two_syncs_leave_one_block(repo, writer):
    own = "# Our guide\r\n\r\nRun `make test` first.  \r\n"
    files = {f"part{n}/main.py": "pass\n" for n in range(30)}
    repo.commit("Start", files | {"CLAUDE.md": own})
    writer.remember("We decided that every part logs as JSON.", files=list(files))

    agent = Agent(repo)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda f: agent.reads(f, cwd=str((repo.folder / f).parent)), files))
    assert repo.git("status", "--porcelain", "--ignored") == ""

    versions = []
    for _ in range(2):
        repo.run("sync", "--tracked", "--tool", "claude-code")
        versions.append((repo.folder / "CLAUDE.md").read_bytes())
    assert repo.git("status", "--porcelain", "--ignored") == "M CLAUDE.md"
    assert versions[0] == versions[1]
    assert re.fullmatch(
        re.escape(own) + r"\s*<!--[^\n]*teamlore.*logs as JSON.*-->\s*", versions[0].decode(), re.S
    )
