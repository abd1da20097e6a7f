"""Exports, and restoring them into a server that is in use."""

import secrets
import stat

import msgspec
import pytest

from teamlore.local.archives import transfer
from teamlore_core.errors import Conflict, Forbidden, Invalid
from teamlore_core.models.archives import RestoreRequest
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.archives import restores
from teamlore_engine.embedding.embedder import LocalEmbedder
from tests.archiving import (
    DOCUMENTS,
    FIXTURES,
    FORGOTTEN,
    HEADER,
    answers,
    assert_alike,
    exported,
    furnish,
    of_kind,
    parsed,
    restore,
    written,
)
from tests.harness import Member, Team, eventually, record, stored_anywhere


class Moved:
    """A furnished namespace that was exported, and then deleted."""

    def __init__(self, server):
        self.team = Team(server)
        self.admin, self.writer = server.admin, self.team.member("writer")
        furnish(self.writer)
        self.records = exported(self.writer)
        self.with_vectors = exported(self.writer, vectors=True)
        self.answers = answers(self.writer)
        self.delete()

    def delete(self):
        if any(self.team.namespace == each.name for each in _namespaces(self.admin)):
            self.admin.delete_namespace(self.team.namespace)

    def let_in(self):
        self.admin.grant(self.team.namespace, self.writer.name, "writer")

    def assert_is_back(self):
        self.let_in()
        assert exported(self.writer)[1:] == self.records[1:]
        assert_alike(answers(self.writer), self.answers)


def _namespaces(admin):
    return admin.namespaces(limit=1000).items


@pytest.fixture
def administrator(backend, server):
    return authenticate(backend, server.admin.token)


@pytest.fixture(scope="module")
def furnished(server):
    return Moved(server)


@pytest.fixture
def moved(furnished):
    yield furnished
    furnished.delete()


def test_an_export_comes_back_whole_and_the_namespace_works_on(moved, shell):
    kinds = "user namespace memory edit relation dismissed_relation task source tombstone"
    assert {each["record"] for each in moved.records[1:-1]} == set(kinds.split())
    assert "Marmot" not in str(moved.with_vectors)
    shell.act_as(moved.admin)
    file = written(shell.folder / "shop.jsonl", moved.records)
    assert shell.json("restore", file)["records"]["memory"] == 8
    moved.assert_is_back()

    writer = moved.writer
    (pin,) = writer.listed(pinned=True)
    assert writer.texts("attachments", mode="keyword")[0] == pin.content
    assert writer.save(writer.namespace, "the upload limit is 50 MB.").duplicate
    assert writer.send("notes", [{"content": FORGOTTEN}]).progress.skipped == 1
    assert "50 MB" in writer.why(writer.namespace, "shop/cart.py").text
    assert writer.find(writer.namespace, "carts").files[0].path == "shop/cart.py"
    later = {"adr/0004-ledger.md": record("4. Ledger", "This depends on [ADR 2](0002-carts.md).")}
    assert writer.send_documents(DOCUMENTS, source="adr").progress.unchanged == 3
    writer.send_documents(later, source="adr")
    assert writer.edges("DEPENDS_ON") >= {
        ("adr/0003-gifts.md", "DEPENDS_ON", "adr/0004-ledger.md"),
        ("adr/0004-ledger.md", "DEPENDS_ON", "adr/0002-carts.md"),
    }


@pytest.mark.parametrize("is_same_model", [True, False])
def test_vectors_are_used_only_by_the_model_that_made_them(
    moved, backend, administrator, tmp_path, monkeypatch, is_same_model
):
    embed, embedded = LocalEmbedder.embed_passages, []

    def embed_passages(embedder, texts):
        embedded.extend(texts)
        return embed(embedder, texts)

    def send_in_process(client, call):
        request = msgspec.convert(msgspec.to_builtins(call.fields), RestoreRequest)
        return restores.restore(backend, administrator, request)

    monkeypatch.setattr(LocalEmbedder, "embed_passages", embed_passages)
    monkeypatch.setattr(transfer.ArchiveClient, "_send", send_in_process)
    header = moved.with_vectors[0] | ({} if is_same_model else {"model": "another/model"})
    restore(moved.admin, written(tmp_path / "shop.jsonl", moved.with_vectors, header))
    assert ("The upload limit is 50 MB" in embedded) != is_same_model
    moved.assert_is_back()


def test_a_restore_that_is_interrupted_after_every_batch_takes_each_record_once(
    moved, tmp_path, monkeypatch
):
    def interrupt(step, done):
        if step == "Restoring":
            raise KeyboardInterrupt

    monkeypatch.setattr(transfer, "_BATCH_RECORDS", 3)
    file, interruptions = written(tmp_path / "shop.jsonl", moved.records), 0
    while True:
        try:
            restore(moved.admin, file, interrupt)
            break
        except KeyboardInterrupt:
            interruptions += 1
    assert interruptions > 10
    moved.assert_is_back()

    moved.writer.forget(moved.writer.by_ref()["t0"].id)
    assert restore(moved.admin, file) == len(moved.records) - 2
    assert "t0" not in moved.writer.by_ref()


def test_a_file_that_clashes_with_the_server_changes_nothing(moved, writer, tmp_path):
    theirs = writer.remember("Invoices are numbered by year")
    before = exported(writer)
    (namespace,), memory = of_kind(before, "namespace"), of_kind(moved.records, "memory")[0]
    user, own = moved.records[1:3]
    clashes = {
        "has the namespace": [namespace | {"id": secrets.token_hex(8)}],
        "under another name": [namespace | {"name": "a-new-name"}],
        "only into a server without": [namespace | {"name": "global", "id": "0" * 16}],
        theirs.id: [user, own, memory | {"id": theirs.id}],
    }
    for complaint, records in clashes.items():
        with pytest.raises(Conflict, match=complaint):
            restore(moved.admin, written(tmp_path / "clash.jsonl", records))
    with pytest.raises(Conflict, match="only into a new server"):
        restore(moved.admin, FIXTURES / "backup-1.jsonl")
    with pytest.raises(Forbidden):
        restore(writer, written(tmp_path / "shop.jsonl", moved.records))
    assert exported(writer)[1:] == before[1:]
    assert own["name"] not in {each.name for each in _namespaces(moved.admin)}


@pytest.mark.alone
def test_steps_sent_past_the_commands_checks_reach_nothing_that_exists(moved, writer):
    theirs = writer.remember("Invoices are numbered by year")
    before, restore_id, offset = exported(writer), secrets.token_hex(16), 0

    def send(*records):
        nonlocal offset
        step = {"id": restore_id, "header": HEADER, "total": 99, "offset": offset}
        reply = moved.admin.http.post("/v1/restore", json=step | {"records": records})
        offset += len(records) * reply.is_success
        return reply.status_code

    first = {each["record"]: each for each in reversed(moved.records)}
    name, memory = f"visitor-{secrets.token_hex(4)}", first["memory"]
    visitor = {"record": "user", "id": secrets.token_hex(8), "name": name, "admin": True}
    assert send(visitor) == send(first["namespace"] | {"default_role": "reader"}) == 200
    assert send(visitor | {"name": writer.name.upper()}) == 409
    assert send(memory) == 200
    assert send(memory | {"id": theirs.id}) == 409
    assert send(memory | {"id": secrets.token_hex(8), "namespace": writer.namespace}) == 422
    grant = {"record": "member", "namespace": memory["namespace"], "user": name, "role": "admin"}
    assert send(grant) == 422
    send(first["edit"] | {"memory": theirs.id})
    send(first["relation"] | {"source": theirs.id, "target": memory["id"]})
    send(first["relation"] | {"source": memory["id"], "target": theirs.id})
    send({"record": "unlinked", "memory": theirs.id, "job_id": restore_id})

    assert exported(writer)[1:] == before[1:]
    assert moved.admin.memory(theirs.id).relations == []
    assert {each.name for each in writer.namespaces().items} == {"global", writer.namespace}
    assert not next(u for u in moved.admin.users(limit=1000).items if u.name == name).admin


def test_restored_text_is_redacted_wherever_it_stands(moved, graph, tmp_path):
    planted = ("content", "text", "evidence", "summary", "author", "stale", "head", "by", "name")

    def plant(value, field=""):
        if isinstance(value, dict):
            is_listed = value.get("record") in ("user", "namespace")
            return value if is_listed else {k: plant(each, k) for k, each in value.items()}
        if isinstance(value, list):
            return [plant(each, field) for each in value]
        secret = "postgres://app:crocus-5512@db.example/app"
        return f"{value or ''} {secret}" if field in planted else value

    restore(moved.admin, written(tmp_path / "shop.jsonl", plant(moved.with_vectors), HEADER))
    moved.let_in()
    assert "[REDACTED" in moved.writer.listed()[0].content
    assert stored_anywhere(graph, "crocus-5512") == []


def test_an_export_holds_nothing_that_leads_outside_it(team, writer, server):
    colleague, elsewhere = team.member("writer"), Team(server)
    team.admin.grant(elsewhere.namespace, writer.name, "writer")
    shared = writer.remember("Ledger runs on Postgres")
    private = colleague.remember("Ledger gives me a Wombat headache", scope="personal")
    colleague.link(shared.id, "INFLUENCES", private.id)
    published = colleague.remember("Ledger, the Wombat, is slow", scope="personal")
    colleague.wait(colleague.edit(published.id, content="Ledger is slow", scope="shared").job_id)
    abroad = writer.save(elsewhere.namespace, "Ledger is being sold")
    writer.link(shared.id, "DEPENDS_ON", abroad.id)

    for reader in (writer, Member(server.url, team.admin.token, "admin", team.namespace)):
        text = str(exported(reader, vectors=True))
        assert "Ledger is slow" in text
        assert not any(trace in text for trace in ("Wombat", private.id, abroad.id))
    assert "Wombat, is slow" in str(of_kind(exported(colleague), "edit"))
    everything = parsed(writer.http.get("/v1/export").content)
    assert abroad.id in {each["target"] for each in of_kind(everything, "relation")}


def test_the_command_writes_a_private_file_or_pages_to_read(moved, shell):
    restore(moved.admin, written(shell.folder / "in.jsonl", moved.records))
    moved.let_in()
    shell.act_as(moved.writer)
    assert parsed(shell.run("export").stdout.encode())[1:] == moved.records[1:]
    assert "Wrote 8 memories" in shell.run("export", "out.jsonl.gz").stdout
    assert stat.S_IMODE((shell.folder / "out.jsonl.gz").stat().st_mode) == 0o600
    assert "--yes" in shell.run("export", "out.jsonl.gz", expect=2).stderr
    (shell.folder / "pages").mkdir()
    shell.run("export", "pages", "--markdown")
    assert not any(each.stat().st_mode & 0o077 for each in shell.folder.glob("pages/*"))
    (page,) = shell.folder.glob("pages/*/documents/2-keep-carts-in-postgres-*.md")
    link = page.read_text().partition("- Supersedes ")[2].partition("](")[2].partition(")")[0]
    assert "Checkout uses Redis" in (page.parent / link).read_text()


@pytest.mark.parametrize(("version", "linked"), [(1, [1]), (2, [])])
def test_an_export_of_each_version_is_restored(server, version, linked):
    reader = Member(server.url, server.admin.token, "admin", "example.com/archives/shop")
    restore(server.admin, FIXTURES / f"export-{version}.jsonl")
    try:
        assert reader.ask("where are carts kept?")[0].ref == "adr/0002-carts.md"
        assert ("adr/0002-carts.md", "SUPERSEDES", "adr/0001-carts.md") in reader.edges()
        assert reader.by_ref()["adr/0001-carts.md"].status == "superseded"
        # The first file caught one memory before it was linked.
        eventually(lambda: not of_kind(exported(reader), "unlinked"))
        assert [job.progress.linked for job in reader.jobs(reader.namespace).items] == linked
    finally:
        server.admin.delete_namespace(reader.namespace)


def test_a_newer_format_is_refused_by_the_server_too(backend, administrator):
    step = {"id": secrets.token_hex(16), "header": HEADER | {"version": 99}, "total": 0}
    with pytest.raises(Invalid, match="Upgrade Teamlore on the server"):
        restores.restore(backend, administrator, msgspec.convert(step, RestoreRequest))


def test_a_path_that_looks_like_an_address_survives_as_a_files_content(team, writer, tmp_path):
    writer.send("code", [{"ref": "icons@2x.js", "digest": "1"}])
    header, *records = exported(writer)
    team.admin.delete_namespace(team.namespace)
    restore(team.admin, written(tmp_path / "code.jsonl", records, header))
    team.admin.grant(team.namespace, writer.name, "writer")
    assert [each["content"] for each in of_kind(exported(writer), "memory")] == ["icons@2x.js"]
