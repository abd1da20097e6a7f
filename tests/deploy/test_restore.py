"""Backups, on a server of their own. It is emptied after each test."""

import gzip
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace as with_fields
from itertools import count

import pytest
from msgspec.structs import replace

from teamlore_core.errors import Conflict, Misconfigured, NotFound
from teamlore_core.models.archives import VERSION
from teamlore_engine.archives import backups
from teamlore_engine.backend import open_backend
from teamlore_graph.archives import dump, schedule, snapshots
from teamlore_graph.schema import MIGRATIONS, migrate
from tests.archiving import (
    FIXTURES,
    answers,
    assert_alike,
    exported,
    of_kind,
    parsed,
    restore,
    written,
)
from tests.harness import NO_OPTIONAL_MODELS, Member, eventually

BACKUP = FIXTURES / "backup-1.jsonl"
SHOP = "example.com/archives/shop"


class Site:
    def __init__(self, server, backend):
        self.server, self.backend, self.admin = server, backend, server.admin
        # The fixture holds the hashes of these tokens.
        self.old_admin, self.maintainer = (
            Member(server.url, f"tlore_of-{name}", name, SHOP) for name in ("admin", "maintainer")
        )

    def value(self, query, **parameters):
        return self.backend.database.unscoped.value(query, **parameters)

    def logged(self, **where):
        entries = self.admin.http.get("/v1/audit", params=where).json()["items"]
        return [entry["action"] for entry in entries]

    def empty(self):
        """Leave the first user alone, with the token in the data folder."""
        self.wait_for_jobs()
        self.value(
            """
            MATCH (n) WHERE NOT (n:Store OR coalesce(n.name, '') IN ['global', 'admin']
                OR (n:Token AND n.created_at = $first))
            DETACH DELETE n
            """,
            first=self.first_token_at,
        )
        self.value("MATCH (s:Store) SET s.accounts_revision = s.accounts_revision + 1")

    def restore_the_fixture(self, file=BACKUP):
        restore(self.admin, file, keep_tokens=True)
        self.wait_for_jobs()

    def wait_for_jobs(self):
        eventually(lambda: not self.value("RETURN EXISTS { (j:Job WHERE j.due_at > 0) }"))


@pytest.fixture(scope="module")
def own_site(new_server):
    server = new_server()
    server.start(**NO_OPTIONAL_MODELS)
    site = Site(server, open_backend(server.settings()))
    site.first_token_at = site.value("MATCH (t:Token) RETURN t.created_at")
    yield site
    site.backend.database.close()


@pytest.fixture
def site(own_site):
    yield own_site
    own_site.empty()


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_backup_of_each_version_brings_back_people_logs_and_unfinished_work(site, version):
    site.restore_the_fixture(FIXTURES / f"backup-{version}.jsonl")
    maintainer = site.maintainer
    assert site.admin.health().user == site.old_admin.health().user
    assert site.admin.health().user.admin and not maintainer.health().user.admin
    assert {(m.user, m.role) for m in site.admin.members(SHOP).items} == {
        ("admin", "admin"),
        ("maintainer", "writer"),
    }
    assert maintainer.ask("where are carts kept?")[0].ref == "adr/0002-carts.md"
    (personal,) = maintainer.listed(scope="personal")
    with pytest.raises(NotFound):
        site.admin.memory(personal.id)
    assert "Refunds take five days" in maintainer.texts("refunds")
    assert of_kind(exported(maintainer), "unlinked") == []
    assert {"user.add", "store.restore"} <= set(site.logged())
    assert "memory.forget" in site.logged(namespace=SHOP)


def test_a_backup_brings_back_no_token_unless_asked_and_says_what_does_come_back(site, shell):
    site.value("MATCH (s:Store) REMOVE s.copied_at, s.backup_finished_at")
    assert site.admin.health().warnings == []
    shell.act_as(site.admin)
    said = shell.run("restore", BACKUP).stderr
    assert parsed(BACKUP.read_bytes())[0]["created_at"][:10] in said
    assert "Users: 2 enabled" in said and "left out without --keep-tokens" in said
    for old in (site.old_admin, site.maintainer):
        assert old.http.get("/v1/health").status_code == 401
    with pytest.raises(Conflict, match="began without --keep-tokens"):
        restore(site.admin, BACKUP, keep_tokens=True)

    again = Member(site.server.url, site.admin.issue_token("maintainer").token, "maintainer", SHOP)
    assert len(again.listed(scope="personal")) == 1
    assert "has had no backup" in site.admin.health().warnings[0]


@pytest.mark.slow
def test_a_backup_taken_under_writes_is_of_one_moment_and_restores(site, shell):
    site.restore_the_fixture()
    maintainer, stopping = site.maintainer, threading.Event()
    maintainer.wait(site.admin.save("global", "Every repository has a README").job_id)

    def supersede_again_and_again():
        last = []
        for number in count():
            saved = maintainer.save(
                SHOP, f"Release {number} is out", ref=f"r{number}", relations=last
            )
            last = [{"type": "SUPERSEDES", "target": saved.id}]
            if stopping.wait(0.05):
                return

    issued = maintainer.issue_token("maintainer")
    shell.act_as(site.admin)
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(supersede_again_and_again)
        try:
            eventually(lambda: "r2" in maintainer.by_ref())
            shell.run("backup", "all.jsonl.gz")
        finally:
            stopping.set()
        writing.result()
    file = shell.folder / "all.jsonl.gz"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert site.logged()[0] == "store.backup"
    assert "backup" not in str(site.admin.health().warnings)  # One taken by hand counts.

    site.empty()
    shell.run("restore", file, "--keep-tokens")
    assert {each.id: each.issued_by for each in maintainer.tokens().items}[issued.id]
    releases = [each for each in maintainer.listed() if each.content.startswith("Release")]
    assert [each.status for each in releases] == ["current"] + ["superseded"] * (len(releases) - 1)
    assert all(maintainer.wait(each.job_id).state == "completed" for each in releases)
    assert maintainer.ask("README")[0].namespace == "global"
    assert len(maintainer.listed(scope="personal")) == 1


def test_counts_and_marks_come_back_with_a_backup(site, shell):
    site.restore_the_fixture()
    note = site.maintainer.remember("Parcels are weighed twice")
    site.maintainer.ask("weighed", mode="keyword")
    for member in (site.maintainer, site.admin):
        member.mark(note.id, "wrong")
    eventually(lambda: site.maintainer.memory(note.id).usage.recalled)
    before = site.maintainer.memory(note.id).usage
    shell.act_as(site.admin)
    shell.run("backup", "all.jsonl.gz")

    site.empty()
    shell.run("restore", "all.jsonl.gz", "--keep-tokens")

    assert site.maintainer.memory(note.id).usage == before
    assert f"wrong-{note.id}" in {each.id for each in site.maintainer.inbox(SHOP).items}


def test_a_namespace_that_changes_while_it_is_read_is_read_again(site, monkeypatch):
    site.restore_the_fixture()
    links, late = dump.links, []

    def write_between_memories_and_relations(view, ids):
        if not late:
            late.append(site.maintainer.save(SHOP, "Carts expire after a week"))
        return links(view, ids)

    monkeypatch.setattr(dump, "links", write_between_memories_and_relations)
    records = parsed(b"".join(backups.copy_server(site.backend, "admin")))
    ids = [each["id"] for each in of_kind(records, "memory")]
    assert late[0].id in ids and len(ids) == len(set(ids))
    assert late[0].job_id in {each["id"] for each in of_kind(records, "job")}


def test_no_old_token_works_until_all_else_of_a_backup_is_restored(site):
    site.restore_the_fixture()
    *records, _ = parsed(b"".join(backups.copy_server(site.backend, "admin")))
    is_grant = [each["record"] in ("token", "member") for each in records]
    assert any(is_grant) and is_grant == sorted(is_grant)


def test_an_export_with_global_moves_to_a_new_server_and_its_namesake(site, shell):
    admin = Member(site.server.url, site.admin.token, "admin", "global")
    admin.remember("Every repository has a README")
    admin.remember("I review on Mondays", scope="personal")
    admin.forget(admin.remember("The office is on the third floor").id)
    records, before = parsed(admin.http.get("/v1/export").content), admin.listed()
    records[1]["id"] = "ab" * 8  # As the first user of another server would have it.
    site.empty()
    file = written(shell.folder / "all.jsonl", records)
    with pytest.raises(Conflict, match="another id"):
        restore(admin, file)
    shell.act_as(admin)
    assert "this server's admin" in shell.run("restore", file, expect=2).stderr
    assert admin.listed() == []
    shell.run("restore", file, "--yes")
    assert admin.listed() == before
    assert admin.send("notes", [{"content": "The office is on the third floor"}]).progress.skipped


def test_an_old_token_gains_nothing_from_sharing_the_operators_name(site, tmp_path):
    header, *records = parsed(BACKUP.read_bytes())
    of_kind(records, "user")[0] |= {"admin": False, "id": "cd" * 8}
    restore(site.admin, written(tmp_path / "all.jsonl", records, header), keep_tokens=True)
    operator = site.admin.health().user
    assert operator.admin and not site.old_admin.health().user.admin
    site.value("MATCH (u:User {name: 'admin'}) DETACH DELETE u")
    site.value("MATCH (u:User {id: $id}) SET u.name = 'admin', u.key = 'admin'", id=operator.id)


def test_workers_take_one_backup_a_period_between_them_and_keep_the_latest(site, tmp_path):
    def work(folder):
        settings = replace(site.backend.settings, backup_dir=str(folder), backup_hours=1)
        backend = with_fields(site.backend, settings=replace(settings, backups_kept=2))
        with ThreadPoolExecutor() as pool:
            list(pool.map(backups.take_if_due, [backend] * 4))
        return schedule.latest(backend.database.unscoped)

    old = [f"scheduled-2020010{day}T000000Z.jsonl.gz" for day in (1, 2)]
    for name in (*old, f"{old[0]}.x.partial", "notes.txt"):
        (tmp_path / name).touch()
    assert work(tmp_path) == (None, None)  # A server that is still empty pushes no backup out.
    site.admin.wait(site.admin.save("global", "Releases are weekly").job_id)
    finished_at, error = work(tmp_path / "notes.txt")
    assert finished_at is None and "notes.txt" in error

    site.value("MATCH (s:Store) REMOVE s.backup_held_until")
    finished_at, error = work(tmp_path)
    assert finished_at and error is None
    assert work(tmp_path) == (finished_at, None)
    *others, new = sorted(tmp_path.iterdir())
    assert [each.name for each in others] == ["notes.txt", old[1]]
    assert stat.S_IMODE(new.stat().st_mode) == 0o600
    records = parsed(gzip.decompress(new.read_bytes()))
    assert "(schedule)" in [each["actor"] for each in of_kind(records, "audit")]


def test_a_failed_migration_is_backed_up_again_only_if_the_store_was_used_since(site, tmp_path):
    def upgrade_in_vain(folder):
        with pytest.raises(ZeroDivisionError):
            migrate(site.backend.database, str(folder), (*MIGRATIONS, lambda _: 1 / 0))
        return len(list(folder.glob("before-migration-*")))

    assert upgrade_in_vain(tmp_path / "first") == 1
    assert upgrade_in_vain(tmp_path / "at-once") == 0
    migrate(site.backend.database, str(tmp_path))
    assert upgrade_in_vain(tmp_path / "later") == 1
    migrate(site.backend.database, str(tmp_path))


def test_a_migration_is_backed_up_first_and_can_be_gone_back_on(site, tmp_path):
    site.restore_the_fixture()
    database, runs = site.backend.database, []
    records, found = exported(site.maintainer, vectors=True)[1:], answers(site.maintainer)
    # The API is still running, and must have nothing left to write once the store is emptied.
    eventually(lambda: site.value("MATCH (u:Usage) RETURN sum(u.count)") >= sum(map(len, found)))
    indexes = "SHOW INDEXES YIELD name ORDER BY name RETURN collect(name)"
    schema = site.value(indexes)

    def spoil(view):
        runs.append(list(tmp_path.iterdir()))
        view.run("MATCH (m:Memory) REMOVE m.content")
        view.run("DROP INDEX chunk_terms")

    for _ in range(2):
        migrate(database, str(tmp_path), (*MIGRATIONS, spoil))
    ((snapshot,),) = runs
    assert stat.S_IMODE(snapshot.stat().st_mode) == 0o600

    site.value("MATCH (n) DETACH DELETE n")
    (tmp_path / snapshots.ROLL_BACK).write_bytes(snapshot.read_bytes()[:-100])
    with pytest.raises(Misconfigured, match="not a whole"):
        migrate(database, str(tmp_path))
    shutil.copy(snapshot, tmp_path / snapshots.ROLL_BACK)
    migrate(database, str(tmp_path))
    assert exported(site.maintainer, vectors=True)[1:] == records
    assert_alike(answers(site.maintainer), found)
    assert site.value(indexes) == schema
    assert not (tmp_path / snapshots.ROLL_BACK).exists()
