import pytest

from teamlore_core.errors import Forbidden, Invalid
from tests.client.machine import contents, machine

__all__ = ["machine"]


def test_migrating_previews_adds_only_what_is_new_and_can_be_undone(machine, writer):
    writer.save(writer.namespace, "refunds need a reason")
    guide = machine.write("CLAUDE.md", "# Money\n\n- Prices are cents.\n- Refunds need a reason.\n")
    machine.write("AGENTS.md", "* Prices are cents\n")
    machine.write(".cursor/rules/web.mdc", "---\nglobs: web/**\n---\nPages render on the server.\n")

    preview = machine.run("migrate", "--dry-run").stdout
    assert "+ Pages render on the server." in preview
    assert "Would add 2 memories." in preview
    with pytest.raises(Invalid, match="--yes"):
        machine.run("migrate")
    assert contents(writer) == {"refunds need a reason"}

    assert machine.migrate()["added"] == 2
    assert contents(writer, files=["web/**"]) == {"Pages render on the server."}
    assert machine.migrate()["added"] == 0
    guide.write_text(guide.read_text() + "- Invoices are kept for ten years.\n")
    assert machine.migrate()["added"] == 1
    assert (writer.listed()[0].title, writer.listed()[0].source) == ("Money", "CLAUDE.md")

    assert machine.migrate("--undo", "--dry-run")["forgotten"] == 3
    assert machine.migrate("--undo")["forgotten"] == 3
    assert contents(writer) == {"refunds need a reason"}
    assert machine.migrate()["added"] == 3


def test_the_same_line_under_two_headings_is_two_memories(machine, writer):
    machine.write(
        "AGENTS.md", "# Staging\n- Reset the database.\n# Never live\n- Reset the database.\n"
    )
    machine.migrate()
    machine.migrate()
    assert contents(writer) == {"Reset the database.", "Never live: Reset the database."}


def test_a_section_that_grew_adds_only_its_new_paragraph_for_anyone(machine, team, writer):
    section = "Run the linter first.\n\nIt also sorts imports."
    machine.write("AGENTS.md", f"# Lint\n\n{section}\n")
    machine.migrate()
    machine.act_as(team.member("writer"))
    machine.write("AGENTS.md", f"# Lint\n\n{section}\n\nWarnings fail the build.\n")
    assert [machine.migrate()["added"] for _ in range(2)] == [1, 0]
    assert contents(writer) == {section, "Warnings fail the build."}


def test_a_forgotten_section_does_not_return_when_it_grows(machine, writer):
    guide = machine.write("AGENTS.md", "# Lint\n\nRun the linter.\n\nIt sorts imports.\n")
    machine.migrate()
    writer.forget(writer.listed()[0].id)
    guide.write_text(guide.read_text() + "\nWarnings fail the build.\n")
    machine.migrate()
    assert contents(writer) == {"Warnings fail the build."}


def test_paragraphs_that_were_saved_one_by_one_are_not_saved_again_as_one(machine, writer):
    paragraphs = ["Thank you! Run the linter first.", "It also sorts imports."]
    for paragraph in paragraphs:
        writer.save(writer.namespace, paragraph, title="Lint")
    machine.write("AGENTS.md", "\n\n".join(["# Lint", *paragraphs]))
    assert machine.migrate()["added"] == 0
    assert contents(writer) == set(paragraphs)


def test_a_colleague_adds_nothing_twice_and_undoes_nothing_of_mine(machine, team, writer):
    machine.write("CLAUDE.md", "- We store sessions in Redis.\n")
    machine.migrate()
    machine.act_as(team.member("writer"))
    machine.write("AGENTS.md", "- Sessions are kept in Redis.\n")
    assert machine.migrate()["added"] == 0
    assert machine.migrate("--undo")["forgotten"] == 0
    assert contents(writer) == {"We store sessions in Redis."}


def test_what_was_forgotten_stays_so_and_what_was_edited_outlasts_an_undo(machine, writer):
    machine.write("CLAUDE.md", "- Builds use Node 20.\n- Deploys need a ticket.\n")
    machine.migrate()
    ticket, node = writer.listed()
    writer.forget(ticket.id)
    writer.edit(node.id, content="Builds use Node 22.")
    assert machine.migrate()["added"] == 0
    assert machine.migrate("--undo") == {"dry_run": False, "forgotten": 0, "kept": [node.id]}


def test_a_colleague_brings_back_what_was_forgotten_only_on_purpose(machine, team, writer):
    machine.write("CLAUDE.md", "- Deploys need a ticket.\n")
    machine.migrate()
    writer.forget(writer.listed()[0].id)
    machine.act_as(team.member("writer"))
    migrated = machine.migrate()
    assert (migrated["added"], migrated["files"][0]["forgotten"], writer.listed()) == (0, 1, [])
    assert machine.migrate("--include-forgotten")["added"] == 1


def test_a_side_branchs_files_are_proposed_until_they_are_merged(machine, writer):
    machine.shell.commit("Start", {"a.py": ""})
    machine.shell.git("switch", "--quiet", "--create", "rules")
    machine.shell.commit("Add a rule", {"CLAUDE.md": "- Deploys need a ticket.\n"})
    assert [machine.migrate()["added"] for _ in range(2)] == [1, 0]
    assert [each.status for each in writer.listed()] == ["proposed"]

    machine.shell.git("switch", "--quiet", "main")
    machine.shell.git("merge", "--quiet", "rules")
    assert [machine.migrate()["added"] for _ in range(2)] == [1, 0]
    assert [each.status for each in writer.listed()] == ["current"]
    assert machine.migrate("--undo")["forgotten"] == 1


def test_home_and_personal_files_are_mine_alone_until_i_say_otherwise(machine, team, writer):
    colleague = team.member("reader")
    machine.write(machine.home / ".claude/CLAUDE.md", "- I like short answers.\n")
    machine.write("CLAUDE.local.md", "- My sandbox is on port 9123.\n")
    machine.write(".gitignore", "GEMINI.md\n")
    machine.write("GEMINI.md", "- My editor is Helix.\n")
    (machine.folder / "AGENTS.md").symlink_to(
        machine.write(machine.home / "diary.md", "I may move.\n")
    )

    assert machine.migrate()["added"] == 4
    assert contents(writer, "global", scope="personal") == {"I like short answers."}
    assert len(contents(writer, scope="personal")) == 3
    with pytest.raises(Forbidden, match="global, which you may only read"):
        machine.migrate("--share-home")
    assert contents(colleague) == set()

    machine.migrate("CLAUDE.local.md", "--share-home")
    assert contents(colleague) == {"My sandbox is on port 9123."}
    assert machine.migrate("--undo", "CLAUDE.local.md")["forgotten"] == 2


def test_bad_files_are_named_and_the_rest_is_migrated(machine, writer):
    machine.write("CLAUDE.md", bytes(range(256)) * 4 + bytes(50))
    machine.write("AGENTS.md", "- Logs are JSON.\n")
    (problem,) = machine.migrate(expect=1)["unreadable"]
    assert "CLAUDE.md cannot be read" in problem
    assert contents(writer) == {"Logs are JSON."}
    with pytest.raises(Invalid, match=r"NOTES\.md is not a file"):
        machine.migrate("NOTES.md")

    (manifest,) = machine.home.rglob("migrations/*.json")
    assert "Logs" not in manifest.read_text()
    manifest.write_text('{"version": 2}')
    with pytest.raises(Invalid, match="another version"):
        machine.migrate("--undo")
