import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.instructions.passages import Passage, read_passages, split
from teamlore_core.errors import Forbidden, Invalid
from tests.client.desks import contents, desk

__all__ = ["desk"]

GUIDE = """# Shop

@AGENTS.md
<!-- Ask before you edit this. -->

## Money

- Prices are whole cents.
  - Round half to even.
- Refunds need a reason.

Never do these:

- Log a card number
- Retry a charge

## Tests

Run them from the root.

```python
# Not a heading

@slow
```

1. Start the database.
2. Run the suite.

<private>The auditor comes in May.</private>

### Ports

| Service | Port |
| --- | --- |
| api | 8000 |
"""


def test_a_guide_is_split_by_heading_and_bullet_with_what_belongs_together_left_whole():
    assert [(piece.title, piece.content) for piece in split(GUIDE)] == [
        ("Shop > Money", "Prices are whole cents.\n- Round half to even."),
        ("Shop > Money", "Refunds need a reason."),
        ("Shop > Money", "Never do these:\n\n- Log a card number\n- Retry a charge"),
        ("Shop > Tests", "Run them from the root.\n\n```python\n# Not a heading\n\n@slow\n```"),
        ("Shop > Tests", "1. Start the database.\n2. Run the suite."),
        ("Shop > Tests > Ports", "| Service | Port |\n| --- | --- |\n| api | 8000 |"),
    ]


@pytest.mark.parametrize(
    ("matter", "files"),
    [
        ("globs: src/*.{ts,tsx}, api/**\n", ("src/*.{ts,tsx}", "api/**")),
        ('description: Web\npaths:\n  - "web/**"\n  - lib/\n', ("web/**", "lib/")),
        ("applyTo: '**'\n", ()),
        ("globs: web/**\nalwaysApply: true\n", ()),
        ("", ()),
    ],
)
def test_front_matter_gives_files_and_no_content(matter, files):
    assert split(f"---\n{matter}---\nUse hooks.\n") == [Passage("Use hooks.", None, files)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    text = GUIDE + "\nCafé orders are free.\n"
    (tmp_path / "CLAUDE.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_passages(tmp_path / "CLAUDE.md") == split(text)


def test_pasted_bullets_are_bullets_and_a_package_is_no_import():
    pieces = split("#\xa0Packages\n-\xa0@types/node\n-\xa0@docs/packages.md\n")
    assert pieces == [Passage("@types/node", "Packages")]


_STARTS = ["", "", "- ", "  - ", "* ", "1. ", "> ", "    ", "\t", "| ", "```\n", "\n", "\n\n- "]


@given(st.lists(st.tuples(st.sampled_from(_STARTS), st.sampled_from(["", ":", " |", "\n"]))))
def test_every_line_of_content_lands_in_exactly_one_piece(lines):
    text = "\n".join(f"{start}w{number}w{end}" for number, (start, end) in enumerate(lines))
    kept = "\n".join(f"{piece.title or ''} {piece.content}" for piece in split(text))
    assert [kept.count(f"w{number}w") for number in range(len(lines))] == [1] * len(lines)


def test_migrating_previews_adds_only_what_is_new_and_can_be_undone(desk, writer):
    writer.save(writer.namespace, "refunds need a reason")
    guide = desk.write("CLAUDE.md", "# Money\n\n- Prices are cents.\n- Refunds need a reason.\n")
    desk.write("AGENTS.md", "* Prices are cents\n")
    desk.write(".cursor/rules/web.mdc", "---\nglobs: web/**\n---\nPages render on the server.\n")

    preview = desk.run("migrate", "--dry-run").stdout
    assert "+ Pages render on the server." in preview
    assert "Would add 2 memories." in preview
    with pytest.raises(Invalid, match="--yes"):
        desk.run("migrate")
    assert contents(writer) == {"refunds need a reason"}

    assert desk.migrate()["added"] == 2
    assert contents(writer, files=["web/**"]) == {"Pages render on the server."}
    assert desk.migrate()["added"] == 0
    guide.write_text(guide.read_text() + "- Invoices are kept for ten years.\n")
    assert desk.migrate()["added"] == 1
    assert writer.listed()[0].title == "Money"

    assert desk.migrate("--undo", "--dry-run")["forgotten"] == 3
    assert desk.migrate("--undo")["forgotten"] == 3
    assert contents(writer) == {"refunds need a reason"}
    assert desk.migrate()["added"] == 3


def test_the_same_line_under_two_headings_is_two_memories(desk, writer):
    desk.write(
        "AGENTS.md", "# Staging\n- Reset the database.\n# Never live\n- Reset the database.\n"
    )
    desk.migrate()
    desk.migrate()
    assert contents(writer) == {"Reset the database.", "Never live: Reset the database."}


def test_a_colleague_adds_nothing_twice_and_undoes_nothing_of_mine(desk, team, writer):
    desk.write("CLAUDE.md", "- We store sessions in Redis.\n")
    desk.migrate()
    desk.act_as(team.member("writer"))
    desk.write("AGENTS.md", "- Sessions are kept in Redis.\n")
    assert desk.migrate()["added"] == 0
    assert desk.migrate("--undo")["forgotten"] == 0
    assert contents(writer) == {"We store sessions in Redis."}


def test_what_was_forgotten_stays_so_and_what_was_edited_outlasts_an_undo(desk, writer):
    desk.write("CLAUDE.md", "- Builds use Node 20.\n- Deploys need a ticket.\n")
    desk.migrate()
    ticket, node = writer.listed()
    writer.forget(ticket.id)
    writer.edit(node.id, content="Builds use Node 22.")
    assert desk.migrate()["added"] == 0
    assert desk.migrate("--undo") == {"dry_run": False, "forgotten": 0, "kept": [node.id]}


def test_a_colleague_brings_back_what_was_forgotten_only_on_purpose(desk, team, writer):
    desk.write("CLAUDE.md", "- Deploys need a ticket.\n")
    desk.migrate()
    writer.forget(writer.listed()[0].id)
    desk.act_as(team.member("writer"))
    migrated = desk.migrate()
    assert (migrated["added"], migrated["files"][0]["forgotten"], writer.listed()) == (0, 1, [])
    assert desk.migrate("--include-forgotten")["added"] == 1


def test_a_side_branchs_files_are_proposed_until_they_are_merged(desk, writer):
    desk.shell.commit("Start", {"a.py": ""})
    desk.shell.git("switch", "--quiet", "--create", "rules")
    desk.shell.commit("Add a rule", {"CLAUDE.md": "- Deploys need a ticket.\n"})
    assert [desk.migrate()["added"] for _ in range(2)] == [1, 0]
    assert [each.status for each in writer.listed()] == ["proposed"]

    desk.shell.git("switch", "--quiet", "main")
    desk.shell.git("merge", "--quiet", "rules")
    assert [desk.migrate()["added"] for _ in range(2)] == [1, 0]
    assert [each.status for each in writer.listed()] == ["current"]
    assert desk.migrate("--undo")["forgotten"] == 1


def test_home_and_personal_files_are_mine_alone_until_i_say_otherwise(desk, team, writer):
    colleague = team.member("reader")
    desk.write(desk.home / ".claude/CLAUDE.md", "- I like short answers.\n")
    desk.write("CLAUDE.local.md", "- My sandbox is on port 9123.\n")
    desk.write(".gitignore", "GEMINI.md\n")
    desk.write("GEMINI.md", "- My editor is Helix.\n")
    (desk.folder / "AGENTS.md").symlink_to(desk.write(desk.home / "diary.md", "I may move.\n"))

    assert desk.migrate()["added"] == 4
    assert contents(writer, "global", scope="personal") == {"I like short answers."}
    assert len(contents(writer, scope="personal")) == 3
    with pytest.raises(Forbidden, match="global, which you may only read"):
        desk.migrate("--share-home")
    assert contents(colleague) == set()

    desk.migrate("CLAUDE.local.md", "--share-home")
    assert contents(colleague) == {"My sandbox is on port 9123."}
    assert desk.migrate("--undo", "CLAUDE.local.md")["forgotten"] == 2


def test_bad_files_are_named_and_the_rest_is_migrated(desk, writer):
    desk.write("CLAUDE.md", bytes(range(256)) * 4 + bytes(50))
    desk.write("AGENTS.md", "- Logs are JSON.\n")
    (problem,) = desk.migrate(expect=1)["unreadable"]
    assert "CLAUDE.md cannot be read" in problem
    assert contents(writer) == {"Logs are JSON."}
    with pytest.raises(Invalid, match=r"NOTES\.md is not a file"):
        desk.migrate("NOTES.md")

    (manifest,) = desk.home.rglob("migrations/*.json")
    assert "Logs" not in manifest.read_text()
    manifest.write_text('{"version": 2}')
    with pytest.raises(Invalid, match="another version"):
        desk.migrate("--undo")
