"""Routing, limits and undo, in this process and with memories made on the spot."""

import itertools
import os
from datetime import UTC, datetime, timedelta

import pytest

from teamlore.instructions.rules import applicable_rules
from teamlore.instructions.sync.manifest import Manifest
from teamlore.instructions.sync.runner import Sync
from teamlore.instructions.tool_files import instruction_files, load_tools, user_table
from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Memory

NINE = [
    *("claude-code", "codex", "gemini", "openclaw", "opencode"),
    *("aider", "cursor", "vscode", "antigravity"),
]
numbers = itertools.count()


def note(content, **fields):
    number = next(numbers)
    at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=number)
    usual = {"id": str(number), "kind": "notes", "scope": "shared", "tags": [], "files": []}
    empty = dict.fromkeys(Memory.__struct_fields__) | {"pinned": False}
    return Memory(**empty | usual | {"content": content, "valid_from": at} | fields)


def everything():
    return {
        "global": [note("Everywhere."), note("My diary.", scope="personal")],
        "project": [
            note("For all ✓."),
            note("For coders.", scope="coding"),
            note("My habit.", scope="personal"),
        ],
        "task": [note("On this branch.")],
    }


@pytest.fixture
def here(shell, monkeypatch, tmp_path):
    """A repository and a home folder, on a machine with no coding tool on its PATH."""
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCLAW_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(shell.home))
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setattr("teamlore.instructions.tool_files.shutil.which", lambda _: None)
    shell.git("init", "--quiet")
    return shell


def job(here, *tools, **options):
    return Sync(here.folder, "acme/shop", tools, **options)


def contents(here):
    paths = (*here.folder.rglob("*"), *here.home.rglob("*"))
    return {
        path.relative_to(here.folder.parent).as_posix(): path.is_file() and path.read_bytes()
        for path in paths
        if ".git" not in path.parts or path.name == "exclude"
    }


def holding(here, words):
    return {name for name, data in contents(here).items() if data and words.encode() in data}


def test_each_scope_reaches_its_tools_and_undo_leaves_no_trace(here):
    before, layers = contents(here), everything()
    report = job(here, *NINE).write(layers | {"session": [note("Just now.")]})

    assert report.problems == report.notes == []
    rules = {
        "work/.cursor/rules/teamlore.mdc",
        "work/.github/instructions/teamlore.instructions.md",
    }
    others = {"AGENTS.md", "GEMINI.md", ".aider.teamlore.md", ".agents/rules/teamlore.md"}
    others = rules | {f"work/{name}" for name in others}
    claw = "home/.openclaw/workspace/memory/teamlore-acme-shop.md"
    assert holding(here, "For coders") == others | {"work/CLAUDE.local.md"}
    assert holding(here, "For all") == others | {"work/CLAUDE.local.md", claw}
    assert holding(here, "On this branch") == others | {"work/.claude/rules/memory.md"}
    assert holding(here, "My habit") == {claw}
    assert holding(here, "My diary") == {"home/.openclaw/workspace/MEMORY.md"}
    assert holding(here, "Everywhere") == rules | holding(here, "My diary") | {
        *("home/.claude/CLAUDE.md", "home/.codex/AGENTS.md", "home/.gemini/GEMINI.md"),
        *("home/.config/opencode/AGENTS.md", "home/.aider.teamlore.md"),
    }
    (auto_memory,) = holding(here, "Just now")
    assert auto_memory.endswith("-work/memory/MEMORY.md")
    assert holding(here, "read: [") == {"work/.aider.conf.yml", "home/.aider.conf.yml"}
    assert holding(here, "alwaysApply: true\n---\n") == {"work/.cursor/rules/teamlore.mdc"}
    assert here.git("status", "--porcelain") == ""

    again = job(here).write(layers)
    assert [file.action for file in again.files if file.action != "keep"] == ["delete"]
    job(here).undo()
    assert contents(here) == before
    assert Manifest.load() == Manifest()


def test_with_nothing_to_write_or_in_a_dry_run_no_file_appears(here):
    before = contents(here)
    assert not job(here, *NINE).write({"global": [], "project": []}).changed
    report = job(here, "claude", dry_run=True).write(everything())
    assert any("+- For coders." in file.diff for file in report.files)
    assert "--tool" in job(here).write(everything()).notes[0]
    assert contents(here) == before


def test_tracked_files_are_an_opt_in_and_hold_only_the_projects_lasting_memory(here):
    here.commit("Start", {"AGENTS.md": "Ours.\n", "CLAUDE.md": "- for ALL ✓\n"})
    report = job(here, "codex", "claude-code").write(everything())
    assert "Pass --tracked" in report.notes[0]
    assert holding(here, "For coders") == {"work/CLAUDE.local.md"}
    assert holding(here, "For all") == set(), "CLAUDE.md says it already"
    assert here.git("status", "--porcelain") == ""

    job(here, tracked=True).write(everything())
    assert holding(here, "For coders") == {"work/AGENTS.md", "work/CLAUDE.md"}
    assert holding(here, "On this branch") == {"work/.claude/rules/memory.md"}
    job(here).write(everything())
    assert holding(here, "For coders") == {"work/AGENTS.md", "work/CLAUDE.md"}

    job(here).undo()
    assert here.git("status", "--porcelain", "--ignored") == ""


def test_a_file_that_git_starts_to_track_loses_its_private_block(here):
    job(here, "gemini").write(everything())
    here.git("add", "--force", "GEMINI.md")
    job(here).write(everything())
    assert holding(here, "On this branch") == set()


@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_created_file_becomes_the_users_once_they_write_in_it(here, is_ignored):
    here.commit("Start", {".gitignore": "GEMINI.md\n" * is_ignored})
    job(here, "gemini").write(everything())
    file = here.folder / "GEMINI.md"
    file.write_text("Mine.\n\n" + file.read_text())

    job(here).write(everything())
    assert here.git("status", "--porcelain") == ("" if is_ignored else "?? GEMINI.md")
    assert ("On this branch" in file.read_text()) == is_ignored
    assert "For all" in file.read_text() and not job(here).write(everything()).changed
    job(here).undo()
    assert file.read_text() == "Mine.\n"


def test_inside_a_git_hook_a_tracked_file_is_still_known_as_such(here, monkeypatch):
    here.commit("Start", {".cursor/rules/teamlore.mdc": "Ours.\n"})
    monkeypatch.setenv("GIT_DIR", str(here.folder / ".git"))
    assert "Pass --tracked" in job(here, "cursor").write(everything()).notes[0]
    assert here.git("status", "--porcelain") == ""


def test_a_file_that_gitignore_insists_on_showing_is_not_created(here):
    here.commit("Start", {".gitignore": "!GEMINI.md\n"})
    assert "git tracks" in job(here, "gemini").write(everything()).notes[0]
    assert here.git("status", "--porcelain") == ""


def test_no_new_file_hides_one_that_a_tool_was_reading(here):
    here.commit("Start", {"CLAUDE.md": "Ours.\n"})
    (here.home / ".aider.conf.yml").write_text("read:\n  - STYLE.md # mine\n")
    report = job(here, "codex", "opencode", "aider").write(everything())
    assert holding(here, "For all") == {"work/AGENTS.override.md", "work/.aider.teamlore.md"}
    assert not (here.folder / ".aider.conf.yml").exists()
    assert sum("add it to `read:`" in each for each in report.notes) == 2

    here.commit("Add rules", {"AGENTS.md": "Ours too.\n"})
    job(here).write(everything())
    assert not (here.folder / "AGENTS.override.md").exists()


def test_a_rule_that_always_applies_is_not_repeated(here):
    rules = {
        ".cursor/rules/always.mdc": "---\nalwaysApply: true\n---\n- For coders.\n",
        ".cursor/rules/some.mdc": "---\nglobs: *.ts\n---\n- Everywhere.\n",
    }
    here.commit("Start", rules)
    job(here, "cursor").write(everything())
    written = (here.folder / ".cursor/rules/teamlore.mdc").read_text()
    assert "Everywhere." in written and "For coders." not in written


def test_a_linked_file_gets_one_block_with_what_all_its_readers_may_see(here):
    own, link = here.home / ".claude/CLAUDE.md", here.home / ".openclaw/workspace/MEMORY.md"
    for path in (own, link):
        path.parent.mkdir(parents=True)
    own.write_text("Mine.")
    own.chmod(0o640)
    link.symlink_to(own)
    job(here).write({"global": [*everything()["global"], note("Code.", scope="coding")]})

    text = own.read_text()
    assert [text.count(each) for each in ("teamlore:begin", "Everywhere", "diary")] == [1, 1, 0]
    assert "Code." not in text
    assert link.is_symlink()
    assert own.stat().st_mode & 0o777 == 0o640


def test_personal_memory_stays_out_of_a_workspace_that_is_committed(here):
    workspace = here.home / ".openclaw/workspace"
    workspace.mkdir(parents=True)
    (workspace / "MEMORY.md").write_text("Mine.\n")
    here.git("init", "--quiet", folder=workspace)
    job(here, tracked=True).write(everything())
    assert holding(here, "Everywhere")
    assert not holding(here, "My diary")


def test_a_committed_link_cannot_lead_sync_out_of_the_repository(here):
    (here.home / "notes.txt").write_text("Mine.\n")
    (here.folder / "GEMINI.md").symlink_to(here.home / "notes.txt")
    here.commit("Start", {})
    assert "a link" in job(here, "gemini", tracked=True).write(everything()).notes[0]
    assert (here.home / "notes.txt").read_text() == "Mine.\n"


def test_a_committed_link_cannot_lead_sync_into_a_file_of_secrets(here):
    (here.folder / "GEMINI.md").symlink_to(".env")
    here.commit("Start", {".gitignore": ".env", ".env": "KEY=1\n"})
    assert "a link" in job(here, "gemini").write(everything()).notes[0]
    assert (here.folder / ".env").read_text() == "KEY=1\n"


def test_a_repository_cannot_make_migrate_read_a_private_file(here):
    (here.home / "diary.md").write_text("Mine.")
    links = {"CLAUDE.md": "guide.md", "AGENTS.md": "notes.md", "GEMINI.md": here.home / "diary.md"}
    for name, target in links.items():
        (here.folder / name).symlink_to(target)
    files = dict.fromkeys(("guide.md", "notes.md", ".env"), "Text.")
    here.commit("Start", files | {".gitignore": "notes.md\n.env", ".aider.conf.yml": "read: .env"})
    assert list(instruction_files(here.folder)) == [here.folder / "guide.md"]


def test_undo_in_one_worktree_leaves_the_other_clean(here, tmp_path):
    here.commit("Start", {"a.py": ""})
    here.git("worktree", "add", "--quiet", "../second")
    job(here, "claude-code").write(everything())
    Sync(tmp_path / "second", "acme/shop").write(everything())
    job(here).undo()
    assert (tmp_path / "second/CLAUDE.local.md").exists()
    assert here.git("status", "--porcelain", folder=tmp_path / "second") == ""


def test_another_worktrees_entry_does_not_make_the_users_file_private(here, tmp_path):
    here.commit("Start", {"a.py": ""})
    here.git("worktree", "add", "--quiet", "../second")
    Sync(tmp_path / "second", "acme/shop", ["gemini"]).write(everything())
    (here.folder / "GEMINI.md").write_text("Mine.\n")
    job(here, "gemini").write(everything())
    assert holding(here, "For all") and not holding(here, "On this branch")


def test_an_edit_in_the_block_is_kept_and_holds_up_no_other_file(here):
    job(here, "claude-code", "gemini").write(everything())
    file = here.folder / "GEMINI.md"
    file.write_text(edited := file.read_text().replace("For coders", "For me"))

    (problem,) = job(here).write({"project": [note("Newer.")]}).problems
    assert "GEMINI.md: Teamlore's block was edited" in problem
    assert holding(here, "Newer") == {"work/CLAUDE.local.md"}
    assert job(here).undo().problems == [problem]
    assert file.read_text() == edited


def test_undo_keeps_what_the_user_added_and_needs_no_manifest(here, tmp_path):
    job(here, "gemini", "cursor").write({"project": [note("For all.")]})
    with (here.folder / "GEMINI.md").open("a") as stream:
        stream.write("Mine.\n")
    (tmp_path / "state/sync/manifest.json").write_text("{")
    job(here).undo()
    assert (here.folder / "GEMINI.md").read_text() == "Mine.\n"
    assert here.git("status", "--porcelain", "--ignored") == "?? GEMINI.md"

    (tmp_path / "state/sync/manifest.json").write_text('{"version": 2}')
    with pytest.raises(Invalid, match="newer Teamlore"):
        job(here).undo()


def test_a_note_imports_no_file_and_its_code_stays_whole(here):
    code = "```python\n@fixture\ndef a():\n    pass\n\n@fixture\ndef b():\n    pass\n```"
    notes = [
        note("See @notes/plan.md and **@README.md**, or ask ops@example.com <!--"),
        note(f"Run the tests.\nLike this:\n{code}"),
        note("run the tests", stale="a.py changed"),
        note("Caches lie.", stale="a.py changed", captured="discovery"),
        note("Run the tests."),
    ]
    job(here, "gemini").write({"project": notes})
    text = (here.folder / "GEMINI.md").read_text()
    assert [text.count(each) for each in ("@notes", "@README", "ops@", "<!--")] == [0, 0, 1, 2]
    assert code in text.replace("\n  ", "\n")
    assert text.lower().count("run the tests") == 1
    assert "- [captured from an agent; possibly stale] Caches lie." in text


def test_a_line_that_means_something_else_in_its_place_is_not_a_repeat(here):
    notes = [
        note("In production, never:\n- reset the database"),
        note("In production, never:\n- drop tables"),
        *(note("In staging, always:\n- reset the database") for _ in range(2)),
        *(note("Use tabs.", title=title) for title in (None, "Go > Always", "Python > Never")),
        *(note("Pin versions.", title=title) for title in ("Go > Always", None)),
    ]
    job(here, "gemini").write({"project": notes})
    text = (here.folder / "GEMINI.md").read_text()
    assert [text.count(each) for each in ("reset the", "Use tabs", "Pin versions")] == [2, 3, 1]


def test_the_block_is_not_passed_on_as_a_rule(here):
    job(here, "codex", "cursor", "claude-code").write(everything())
    assert applicable_rules(str(here.folder), ["a.py"]) == []


def test_a_pinned_note_is_kept_however_old_and_says_when_it_applies(here):
    pinned = note("Cap the backoff.", pinned=True, when="when changing retries")
    notes = [pinned, *(note(f"Bug: number {n}.") for n in range(300))]
    assert job(here, "claude-code").write({"project": notes}).files[0].left_out
    text = "".join(file.read_text() for file in here.folder.glob("CLAUDE*.md"))
    assert "[applies “when changing retries”] Cap the backoff." in text


def test_a_limit_counts_the_users_text_and_keeps_insights_then_the_newest(here):
    file = here.folder / "CLAUDE.md"
    file.write_text("".join(f"Rule {n}\n" for n in range(150)))
    (here.home / ".codex").mkdir()
    (here.home / ".codex/AGENTS.md").write_text("x" * 30_000)
    notes = [note("Bug: the oldest."), *(note(f"Fact {n}." + " é" * 30) for n in range(300))]
    report = job(here, "claude-code", "codex", "antigravity").write({"project": notes})

    text = file.read_text()
    assert 195 < len(text.splitlines()) <= 200
    assert ["oldest" in text, "Fact 299." in text, "Fact 0." in text] == [True, True, False]
    assert f"room: {report.files[0].left_out} or more" in text
    assert not (here.folder / "CLAUDE.local.md").exists()
    assert 11_800 < len((here.folder / ".agents/rules/teamlore.md").read_text()) <= 12_000
    assert 2_500 < (here.folder / "AGENTS.md").stat().st_size <= 32_768 - 30_000
    assert not job(here).write({"project": notes}).changed


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("", "utf-8"), ("Mine\r\n café\r\n", "utf-16"), ("```\n- Mine\r ", "utf-8-sig")],
)
def test_a_users_file_ends_as_it_began(here, text, encoding):
    file, layers = here.folder / "GEMINI.md", {"project": [note("For all ✓.")]}
    file.write_bytes(original := text.encode(encoding))

    assert job(here, "gemini").write(layers).changed
    assert file.read_bytes().startswith(original)
    assert not job(here, "gemini").write(layers).changed
    job(here, "gemini").undo()
    assert file.read_bytes() == original


def test_a_user_adds_a_tool_and_changes_another(here):
    user_table().parent.mkdir(parents=True)
    rows = '[Claude]\r\nScopes = ["personal"]\r\n[zed]\r\n'
    rows += 'files = [{holds = ["project"], paths = [".rules"]}]'
    user_table().write_text(rows, "utf-16")
    job(here, "Zed", "claude-code").write(everything())
    assert holding(here, "For all") == {"work/.rules"}
    assert holding(here, "My habit") == {"work/CLAUDE.local.md"}

    user_table().write_text("[zed]\nfile = []")
    with pytest.raises(Invalid, match=r"\[zed\].*unknown field `file`"):
        load_tools()


def test_existing_instruction_files_are_listed_once(here):
    files = dict.fromkeys(["AGENTS.md", ".cursor/rules/a/b.mdc", "my style.md", "other.md"], "Text")
    here.commit("Start", files | {".aider.conf.yml": "read: [my style.md, 'gone.md']\nmodel: x\n"})
    read = ("AGENTS.md", ".cursor/rules/a/b.mdc", "my style.md")
    assert instruction_files(here.folder) == {here.folder / name: False for name in read}
    assert instruction_files(None) == {}


def test_nothing_hides_the_agents_md_that_claude_code_falls_back_on(here):
    job(here, "claude-code").write(everything())
    assert holding(here, "For coders") == {"work/CLAUDE.local.md"}

    here.commit("Start", {"AGENTS.md": "- For all ✓.\n"})
    job(here, "claude-code").write(everything())
    assert not (here.folder / "CLAUDE.local.md").exists()
    assert holding(here, "For coders") == {"work/.claude/rules/teamlore.md"}
    assert holding(here, "For all") == {"work/AGENTS.md"}
    assert here.git("status", "--porcelain") == ""

    job(here, "claude-code", "codex", tracked=True).write(everything())
    assert holding(here, "For coders") == {"work/AGENTS.md"}
    job(here).undo()
    assert holding(here, "teamlore:begin") == set()


@pytest.mark.parametrize("own", ["CLAUDE.md", ".claude/CLAUDE.md"])
def test_claude_code_with_a_file_of_its_own_has_no_fallback(here, own):
    here.commit("Start", {"AGENTS.md": "Ours.\n", own: "Be brief.\n"})
    job(here, "claude-code").write(everything())
    assert holding(here, "For coders") == {"work/CLAUDE.local.md"}
