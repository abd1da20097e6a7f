"""What the first release stored opens whole, and its client keeps working."""

from contextlib import closing, suppress
from types import SimpleNamespace

import msgspec
import pytest
from msgspec.structs import replace

from teamlore_core.settings import DEFAULT_MODEL
from teamlore_engine import reindex
from teamlore_engine.backend import open_backend
from teamlore_engine.embedding.models import EmbeddingModels
from teamlore_graph.records import Chunk
from teamlore_graph.store import vector_index
from tests.chaos.faults import frozen
from tests.harness import NO_OPTIONAL_MODELS, Shell, eventually
from tests.upgrade import first_release
from tests.upgrade.first_release import FILES, NAMESPACE, listed, wait_for_jobs

SPOOLED = "Invoices are numbered per country"
OLD_MODEL = "intfloat/e5-small-v2"


@pytest.fixture(scope="module")
def upgraded(new_server, tmp_path_factory):
    root = tmp_path_factory.mktemp("upgrade")
    server, shell = new_server(), Shell(root)
    old_code = server.prefix = shell.prefix = first_release.unpack(root / "first-release")
    server.start(**NO_OPTIONAL_MODELS)
    server.admin.namespace = NAMESPACE
    shell.act_as(server.admin)
    ids = first_release.fill(server, shell)
    before = {route: listed(server, route) for route in ("memories", "relations")}
    server.stop()
    assert shell.json("save", SPOOLED)["spooled"]

    server.prefix = shell.prefix = []
    server.launch(**NO_OPTIONAL_MODELS)
    # With its bulk worker held, the store is seen as it opens, before it moves to the new model.
    with frozen(eventually(lambda: bulk_worker(server))):
        server.wait_until_ready()
        server.admin.namespace = NAMESPACE
        opened = model_and_answer(server)
        with closing((backend := open_backend(server.settings())).database):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(reindex, "DEFAULT_MODEL", str(root / "not/downloaded"))
                reindex.move_to_default(backend)
            offline = server.admin.reindexing()
    eventually(lambda: server.admin.health().embedding_model == DEFAULT_MODEL, 600)
    eventually(lambda: server.admin.reindexing().complete)
    after = {route: listed(server, route) for route in before}
    return SimpleNamespace(
        server=server,
        shell=shell,
        old_code=old_code,
        ids=ids,
        before=before,
        after=after,
        opened=opened,
        offline=offline,
    )


def bulk_worker(server):
    with suppress(FileNotFoundError):
        return server.children().get("bulk-worker")


def model_and_answer(server):
    (best, *_) = server.admin.ask("Where are carts kept?", mode="vector")
    return server.admin.health().embedding_model, best.ref


def vector_properties(backend):
    query = """
        MATCH (c:Chunk) UNWIND keys(c) AS key
        WITH key WHERE key STARTS WITH 'embedding' RETURN DISTINCT key
        """
    return backend.database.unscoped.column(query)


def rightly_embedded(backend):
    """Assert that every chunk has the vector that the store's model gives, and return the texts."""
    view = backend.database.unscoped
    model = backend.models.refresh(view)
    rows = view.rows(f"MATCH (c:Chunk) RETURN c.context, c.text, c.{model.index.property}")
    texts = [Chunk(context, text).searched_text for context, text, _ in rows]
    expected = model.embedder.embed_passages(texts)
    assert (expected * [vector for _, _, vector in rows]).sum(axis=1).min() > 0.98
    return [text for _, text, _ in rows]


def test_the_store_opens_on_its_old_model_and_moves_once_the_new_one_can_be_loaded(upgraded):
    assert upgraded.opened == (OLD_MODEL, "0002-postgres.md")
    assert (upgraded.offline.model, upgraded.offline.complete) == (OLD_MODEL, True)
    assert model_and_answer(upgraded.server) == (DEFAULT_MODEL, "0002-postgres.md")
    with closing((backend := open_backend(upgraded.server.settings())).database):
        eventually(lambda: vector_properties(backend) == ["embedding_2"])
        assert "Sessions live in Redis" in rightly_embedded(backend)


def test_every_memory_is_as_it_was_but_for_what_no_statement_had_retired(upgraded):
    before, after = upgraded.before["memories"], upgraded.after["memories"]
    changed = {
        new["ref"] or new["content"]: {name: new[name] for name in old if old[name] != new[name]}
        for old, new in zip(before, after, strict=True)
    }
    assert len(changed) == 9
    assert {name: fields for name, fields in changed.items() if fields} == {
        "Sessions live in Redis": {"status": "current", "valid_to": None},
        "0003-paper.md": {"status": "current"},
        "0004-digital.md": {"status": "proposed"},
    }


def test_a_retirement_by_wording_waits_in_the_inbox_and_other_relations_stay(upgraded):
    before, after = (
        {e["id"] for e in each["relations"]} for each in (upgraded.before, upgraded.after)
    )
    new, old = upgraded.ids["guess"], upgraded.ids["guessed"]
    assert before ^ after == {f"{new}-supersedes-{old}", f"{new}-contradicts-{old}"}
    (waiting,) = listed(upgraded.server, "inbox")
    assert (waiting["memory"]["id"], waiting["other"]["id"]) == (new, old)


@pytest.mark.parametrize("mode", ["vector", "keyword"])
def test_all_is_recalled_by_meaning_and_by_words(upgraded, mode):
    admin = upgraded.server.admin
    assert admin.ask("Where are carts kept?", mode=mode)[0].ref == "0002-postgres.md"
    assert admin.ask("review pull requests", mode=mode)[0].id == upgraded.ids["personal"]


def test_repeats_and_tombstones_still_match(upgraded):
    admin = upgraded.server.admin
    repeat = admin.save(NAMESPACE, "I review pull requests after lunch.", scope="personal")
    assert repeat.id == upgraded.ids["personal"]
    assert admin.send("notes", [{"content": "The codename is Bilby"}]).progress.skipped == 1


def test_the_spool_is_sent_and_the_sync_manifest_followed(upgraded):
    shell, server = upgraded.shell, upgraded.server
    assert shell.json("recall", SPOOLED)["results"][0]["content"] == SPOOLED
    shell.commit("Reword", {".teamlore/memory/shared/money.md": "# Money\n- Prices are pence.\n"})
    synced = shell.json("sync", "--tool", "claude-code")
    assert (synced["saved"], synced["forgotten"]) == (1, 1)
    assert (shell.folder / "CLAUDE.local.md").read_text().count(SPOOLED) == 1
    assert [m["content"] for m in listed(server, "memories") if m["title"] == "Money"] == [
        "Prices are pence."
    ]


def test_the_next_import_mends_what_was_misread_and_keeps_what_a_person_set(upgraded):
    shell, server = upgraded.shell, upgraded.server
    shell.commit("Add a reason", {"adr/0002-postgres.md": FILES["adr/0002-postgres.md"] + "Why.\n"})
    shell.run("import", "docs", "adr")
    records = server.admin.by_ref()
    assert {m["id"] for m in upgraded.before["memories"] if m["kind"] == "documents"} == {
        each.id for each in records.values() if each.kind == "documents"
    }
    assert records["0005-graphql.md"].status == "rejected"
    edited = records["0002-postgres.md"]
    assert (edited.tags, edited.files) == (["storage"], ["shop/carts.py"])


def test_the_old_client_works_with_the_new_server(upgraded, monkeypatch):
    shell = upgraded.shell
    monkeypatch.setattr(shell, "prefix", upgraded.old_code)
    saved = shell.json("save", "Refunds need a reason", "--supersedes", upgraded.ids["guessed"])
    wait_for_jobs(upgraded.server)
    assert shell.json("recall", "refunds")["results"][0]["id"] == saved["id"]
    assert shell.json("edit", saved["id"], "--tag", "money")["tags"] == ["money"]
    for command in (["list"], ["show", saved["id"]], ["context"], ["import", "docs", "adr"]):
        shell.run(*command)
    assert shell.json("forget", saved["id"])["count"] == 1


def test_its_export_is_restored_and_upgraded_as_its_store_was(upgraded, server):
    (upgraded.shell.home / "other").mkdir()
    shell = Shell(upgraded.shell.home / "other")
    shell.act_as(server.admin)
    shell.run("restore", str(upgraded.shell.home / "export.jsonl"), "--yes")
    assert server.admin.memory(upgraded.ids["guessed"]).status == "current"
    assert server.admin.memory(upgraded.ids["edited"]).overridden == ["files", "tags"]


@pytest.fixture
def by_hand(upgraded):
    """The store in this process, with the bulk worker held so that the test runs each batch."""
    server = upgraded.server
    wait_for_jobs(server)
    with (
        closing((backend := open_backend(server.settings())).database),
        frozen(bulk_worker(server)),
    ):
        yield backend


def test_recall_goes_by_meaning_during_a_reindex_and_a_chosen_model_stays(upgraded, by_hand):
    server, admin = upgraded.server, upgraded.server.admin
    admin.reindex(OLD_MODEL)
    batches = reindex.run_batches(by_hand)
    while admin.reindexing().done < admin.reindexing().total:
        next(batches)
        assert model_and_answer(server) == (DEFAULT_MODEL, "0002-postgres.md")
    admin.edit(upgraded.ids["personal"], content="I water the plants on Mondays")
    list(batches)

    assert model_and_answer(server) == (OLD_MODEL, "0002-postgres.md")
    assert "I water the plants on Mondays" in rightly_embedded(by_hand)
    reindex.move_to_default(by_hand)
    assert (admin.reindexing().model, admin.reindexing().complete) == (OLD_MODEL, True)


def test_naming_the_old_model_in_the_settings_calls_off_a_move(upgraded, by_hand):
    admin = upgraded.server.admin
    view = by_hand.database.unscoped
    index = vector_index.current(view)
    as_default = msgspec.json.encode(replace(index, chosen=False)).decode()
    view.run("MATCH (s:Store) SET s.vector_index = $index", index=as_default)
    reindex.move_to_default(by_hand)
    batches = reindex.run_batches(by_hand)
    next(batches)
    assert admin.reindexing().model == DEFAULT_MODEL

    EmbeddingModels(by_hand.database, replace(by_hand.settings, embedding_model=OLD_MODEL))
    list(batches)
    reindex.move_to_default(by_hand)
    assert (admin.reindexing().model, admin.reindexing().complete) == (OLD_MODEL, True)
    assert model_and_answer(upgraded.server) == (OLD_MODEL, "0002-postgres.md")
