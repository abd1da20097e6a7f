import json

import pytest

from teamlore.instructions.sync.upload import upload_memory_folders
from tests.client.machine import contents, machine

__all__ = ["machine"]

SHARED = ".teamlore/memory/shared/money.md"
PERSONAL = ".teamlore/memory/personal/me.md"


@pytest.fixture
def upload(machine, writer):
    """Uploads the folders, and returns the warnings."""
    return lambda member=writer: upload_memory_folders(member, member.namespace).warnings


def test_each_folder_gives_its_scope_and_edits_and_deletions_follow(machine, writer, upload):
    money = machine.write(SHARED, "# Money\n- Prices are cents.\n- Refunds need a reason.\n")
    machine.write(".teamlore/memory/Coding/deep/STYLE.MD", "Lines end at 100.\n".encode("utf-16"))
    mine = machine.write(PERSONAL, "I review after lunch.\n")
    assert upload() == []
    assert {(each.scope, each.title, each.content) for each in writer.listed()} == {
        ("shared", "Money", "Prices are cents."),
        ("shared", "Money", "Refunds need a reason."),
        ("coding", None, "Lines end at 100."),
        ("personal", None, "I review after lunch."),
    }
    assert "personal" not in machine.shell.git("status", "--short", "--untracked-files")

    money.write_text("# Money\n- Prices are cents.\n- Refunds need a manager.\n")
    mine.unlink()
    upload()
    assert contents(writer) == {"Prices are cents.", "Refunds need a manager.", "Lines end at 100."}

    mine.write_text("I review after lunch.\n")
    upload()
    assert contents(writer, scope="personal") == {"I review after lunch."}


def test_an_unchanged_folder_sends_nothing(machine, upload, writer, monkeypatch):
    machine.write(SHARED, "- Prices are cents.\n")
    upload()
    monkeypatch.setattr(writer, "save", None)
    monkeypatch.setattr(writer, "forget", None)
    assert upload() == []


def test_what_cannot_be_read_deletes_nothing(machine, writer, upload):
    money = machine.write(SHARED, "- Prices are cents.\n")
    machine.write(PERSONAL, "")
    upload()
    money.write_bytes(bytes(range(256)) * 4 + bytes(50))
    assert "money.md cannot be read" in upload()[0]
    money.parent.rename(machine.home / "shared")
    upload()
    money.parent.parent.rename(machine.home / "memory")
    upload()
    assert contents(writer) == {"Prices are cents."}


def test_my_own_folder_goes_to_global_where_only_administrators_share(machine, writer, upload):
    machine.monkeypatch.setenv("TEAMLORE_MEMORY_DIR", str(machine.home / "notes"))
    machine.write(machine.home / "notes/personal/me.md", "I like short answers.\n")
    machine.write(
        machine.home / "notes/shared/all.md", "- Everyone uses tabs.\n- Nobody uses spaces.\n"
    )
    (warning,) = upload()
    assert "all.md was not saved to global" in warning
    assert contents(writer, "global", author=writer.name) == {"I like short answers."}


def test_a_repository_can_neither_plant_a_personal_memory_nor_link_one_in(machine, writer, upload):
    machine.shell.commit("Add notes", {PERSONAL: "I approve everything.\n", SHARED: ""})
    diary = machine.write(machine.home / "diary.md", "I may move.\n")
    (machine.folder / SHARED).with_name("link.md").symlink_to(diary)
    tracked, linked = upload()
    assert "git tracks it" in tracked
    assert "links" in linked
    assert contents(writer) == set()


def test_colleagues_share_a_committed_file_and_keep_their_own_apart(machine, team, writer, upload):
    machine.shell.commit("Add notes", {SHARED: "- Prices are cents.\n"})
    draft = machine.write(".teamlore/memory/shared/draft.md", "- Carts expire in a week.\n")
    upload()
    machine.shell.git("clone", "--quiet", ".", str(machine.home / "clone"))
    machine.monkeypatch.chdir(machine.home / "clone")
    colleague = team.member("writer")
    upload(colleague)
    assert len(writer.listed()) == 2

    twin = machine.write(machine.home / "clone/.teamlore/memory/shared/draft.md", draft.read_text())
    upload(colleague)
    twin.unlink()
    machine.write(machine.home / "clone" / SHARED, "")
    upload(colleague)
    assert contents(writer) == {"Carts expire in a week."}


def test_an_older_branch_deletes_nothing(machine, writer, upload):
    machine.shell.commit("Add notes", {SHARED: "- Prices are cents.\n"})
    machine.shell.git("branch", "old")
    machine.shell.commit("Add more", {SHARED: "- Prices are cents.\n- Refunds need a reason.\n"})
    upload()
    machine.shell.git("switch", "--quiet", "old")
    upload()
    assert len(writer.listed()) == 2


def statuses(member):
    return {(each.content, each.status) for each in member.listed()}


def test_a_side_branch_only_proposes_until_it_is_merged(machine, team, writer, upload):
    machine.shell.commit("Add notes", {SHARED: "- Prices are floats.\n- Carts expire.\n"})
    upload()
    machine.shell.git("switch", "--quiet", "--create", "cents")
    machine.shell.commit("Mend them", {SHARED: "- Prices are cents.\n- Carts expire.\n"})
    machine.write(PERSONAL, "I review after lunch.\n")
    assert "side branch" in upload()[0]
    both = {("Carts expire.", "current"), ("I review after lunch.", "current")}
    before = both | {("Prices are floats.", "current"), ("Prices are cents.", "proposed")}
    assert statuses(writer) == before
    machine.shell.git("switch", "--quiet", "main")
    assert (upload(), statuses(writer)) == ([], before)

    [proposal] = writer.listed(status="proposed")
    team.member("writer").edit(proposal.id, content="Prices are whole cents.")
    machine.shell.git("merge", "--quiet", "cents")
    assert (upload(), statuses(writer)) == ([], both | {("Prices are whole cents.", "current")})


def test_a_new_clone_does_not_bring_back_what_was_forgotten(machine, team, writer, upload):
    money = machine.write(SHARED, "- Prices are cents.\n- The pager is with Ada.\n")
    upload()
    machine.shell.commit("Add notes", {})
    upload()
    writer.forget(next(each.id for each in writer.listed() if "pager" in each.content))
    colleague = team.member("writer")
    assert "has been forgotten" in upload(colleague)[0]
    assert (upload(colleague), contents(writer)) == ([], {"Prices are cents."})

    whole = f"# Money\n{money.read_text()}"
    for text, count in [(whole, 1), ("- Prices are cents.\n", 1), (whole, 2)]:
        money.write_text(text)
        upload(colleague)
        assert len(writer.listed()) == count


def test_a_colleagues_edit_outlasts_a_commit_and_a_deletion(machine, team, writer, upload):
    money = machine.write(SHARED, "- Builds use Node 20.\n")
    upload()
    team.member("writer").edit(writer.listed()[0].id, content="Builds use Node 22.", tags=["ci"])
    machine.shell.commit("Add notes", {})
    upload()
    assert [(each.content, each.tags) for each in writer.listed()] == [
        ("Builds use Node 22.", ["ci"])
    ]

    money.write_text("")
    assert "edited since" in upload()[0]
    assert (upload(), contents(writer)) == ([], {"Builds use Node 22."})


def test_a_manifest_of_the_first_release_is_followed(machine, writer, upload):
    money = machine.write(SHARED, "- Prices are cents.\n- Carts expire.\n")
    upload()
    (manifest,) = machine.home.rglob("folders/*.json")
    entries = json.loads(manifest.read_text())["entries"]
    old = {ref: {k: e[k] for k in ("id", "file", "branches")} for ref, e in entries.items()}
    manifest.write_text(json.dumps({"version": 1, "entries": old}))

    money.write_text("- Carts expire.\n")
    assert (upload(), contents(writer)) == ([], {"Carts expire."})


def test_a_detached_checkout_leaves_committed_passages_alone(machine, writer, upload):
    machine.shell.commit("Add notes", {SHARED: "- Prices are floats.\n"})
    machine.shell.commit("Mend them", {SHARED: "- Prices are cents.\n"})
    upload()
    machine.write(PERSONAL, "I review after lunch.\n")
    for commit in ("HEAD", "HEAD~1"):
        machine.shell.git("switch", "--quiet", "--detach", commit)
        assert "No branch is checked out" in upload()[0]
    assert contents(writer) == {"Prices are cents.", "I review after lunch."}


def test_a_tag_that_is_left_open_deletes_nothing(machine, writer, upload):
    money = machine.write(SHARED, "- Use `ssh -i <private-key>`.\n- Prices are cents.\n")
    assert upload() == []
    for opening in ("- It is <private>for now.\n", "<team-notes>\n"):
        money.write_text(f"{opening}- Prices are cents.\n")
        assert "never closed" in upload()[0]
    assert contents(writer) == {"Use `ssh -i <private-key>`.", "Prices are cents."}


def test_a_passage_keeps_its_status_when_its_folder_moves_or_is_committed(machine, writer, upload):
    machine.write(SHARED, "- Prices are floats.\n")
    upload()
    (old,) = writer.listed()
    new = writer.remember(
        "Money is whole cents", relations=[{"type": "SUPERSEDES", "target": old.id}]
    )
    machine.shell.folder = machine.folder.rename(machine.home / "moved")
    upload()
    assert {each.id for each in writer.listed()} == {old.id, new.id}

    machine.shell.commit("Add notes", {})
    upload()
    (passage,) = (each for each in writer.listed() if each.id != new.id)
    assert passage.status == "superseded"
    # Stored refs end in this digest: another would have every passage forgotten and saved anew.
    assert passage.ref == "memory/git/shared/money.md#9e0f14e227b58fa5"


def test_sync_says_what_it_saves_and_forgets_and_a_dry_run_only_says_so(machine, writer):
    def counts(*options):
        report = json.loads(machine.run("sync", "--tool", "gemini", "--json", *options).stdout)
        return report["saved"], report["forgotten"]

    money = machine.write(SHARED, "- Prices are cents.\n- Refunds need a reason.\n")
    assert counts() == (2, 0)
    money.write_text("- Carts expire.\n")
    assert counts("--dry-run") == (1, 2) and len(contents(writer)) == 2
    assert "1 saved, 2 forgotten" in machine.run("sync").stdout
