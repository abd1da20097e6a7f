"""What the first release stored opens whole, and its client keeps working."""

from types import SimpleNamespace

import pytest

from tests.harness import NO_OPTIONAL_MODELS, Shell
from tests.upgrade import first_release
from tests.upgrade.first_release import FILES, NAMESPACE, listed, wait_for_jobs

SPOOLED = "Invoices are numbered per country"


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
    server.start(**NO_OPTIONAL_MODELS)
    server.admin.namespace = NAMESPACE
    after = {route: listed(server, route) for route in before}
    return SimpleNamespace(
        server=server, shell=shell, old_code=old_code, ids=ids, before=before, after=after
    )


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
