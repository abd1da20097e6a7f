"""`export ID --record FOLDER`. What it writes is read back with the server's own reader."""

import re
from datetime import UTC, datetime

import msgspec
import pytest

from teamlore.local.decision_records import write_record
from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models.memories import Memory
from teamlore_core.origins import origin_of
from teamlore_engine.documents.document import ParsedDocument
from tests.harness import record

DAY = datetime(2026, 3, 4, tzinfo=UTC)
DECISION = "Keep carts in Postgres. Redis lost them at each restart."
RULES = [
    {"kind": "forbid_import", "value": "redis"},
    {
        "kind": "forbid_pattern",
        "value": r"""\bcache\.set\(["']cart: #.*""",
        "paths": ["**/*.{py,pyi}"],
        "except_paths": ["tests/"],
        "message": "Don’t: see “carts” 🛒",
    },
]
QUOTED = "Status: Rejected\n## Decision\nThis supersedes ADR-1.\n```"
EVIDENCE = [
    {"kind": "commit", "ref": "abc1234", "text": QUOTED, "at": "2026-01-02T03:04:05Z"},
    {"kind": "review", "ref": "https://example.com/pull/7#r1", "text": "Not Redis."},
]

NYGARD = (
    "# 9. Mail\n\nDate: 2025-01-15\n\n## Status\n\nSuperseded\n\n## Context\n\nSlow.\n\n"
    "## Decision\n\nWe queue it.\n\n### Details\n\n## Consequences\n\n```\n## Code\n```\n"
)
MADR = (
    "---\n# Hint.\nstatus: '{proposed | accepted}'\ndate: {YYYY-MM-DD}\n---\n\n# {title}\n\n"
    "## Context and Problem Statement\n\n<!-- ## Hidden -->\n## Decision Outcome\n\n"
    "### Consequences\n\n## {option}\n\n## More Information\n"
)
LISTED = (
    "# ADR-011: Mail\n\n- **Status:** Proposed\n- **Date:** 2025-01-15\n\n## Why\n\n## Decision\n"
)
PLAIN = ["Status", "Context", "Decision", "Consequences", "Evidence"]
SLUG = "keep-carts-in-postgres"
# For each folder: its files, then the new record's name, the start of its title, and its headings.
STYLES = {
    "empty": ({"README.md": "# Decisions\n\n## How\n"}, f"0001-{SLUG}.md", "", PLAIN),
    "nygard": (
        {"0002-a.md": NYGARD, "old/0009-use-a-template.md": NYGARD, "notes.txt": ""},
        f"0010-{SLUG}.md",
        "10. ",
        PLAIN,
    ),
    "windows": (
        {"9_mail.md": "\ufeff" + NYGARD.replace("\n", "\r\n")},
        "10_keep_carts_in_postgres.md",
        "10. ",
        PLAIN,
    ),
    "madr": (
        {"adr-template.md": MADR, "0003-a.md": "---\nstatus: accepted\n---\n# 2 queues\n"},
        f"0004-{SLUG}.md",
        "",
        ["Context and Problem Statement", "Decision Outcome", "More Information"],
    ),
    "only a template": (
        {"ADR-NNN-template.md": LISTED.replace("011", "NNN")},
        f"ADR-001-{SLUG}.md",
        "ADR-001: ",
        ["Why", "Decision", "Evidence"],
    ),
    "prefixed": (
        {"ADR-010-x.md": LISTED, "ADR-011-x.md": LISTED + "\n## Mail queues\n", "v20-plan.md": ""},
        f"ADR-012-{SLUG}.md",
        "ADR-012: ",
        ["Why", "Decision", "Evidence"],
    ),
    "dated": (
        {"20250115-mail.md": "Mail\n====\n\n* Status: accepted\n\nOutcome\n-------\n"},
        f"20260304-{SLUG}.md",
        "",
        ["Outcome", "Evidence"],
    ),
    "a folder each": (
        {"007-mail/index.md": "---\ntitle: Mail\n---\n## Context\n## Plan\n"},
        f"008-{SLUG}/index.md",
        "",
        ["Context", "Decision", "Plan", "Evidence"],
    ),
    "unnumbered": ({"mail.md": NYGARD}, f"{SLUG}.md", "", PLAIN),
}


def note(**fields):
    unset = ("title", "recognised_as", "captured", "task", "session", "stale", "source", "thread")
    stored = dict.fromkeys((*unset, "ref", "valid_to"))
    stored |= dict.fromkeys(("namespace", "author", "saved_by", "job_id"), "shop")
    stored |= dict.fromkeys(("valid_from", "recorded_at", "updated_at"), DAY)
    stored |= {"id": "0123456789abcdef", "kind": "notes", "content": DECISION, "status": "current"}
    stored |= {"scope": "shared", "lifetime": "persistent", "in_review": False, "confidence": 1}
    stored |= {"tags": [], "files": [], "rejected_options": [], "repeats": 0}
    return msgspec.convert(stored | fields, Memory)


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())


@pytest.mark.parametrize("style", STYLES)
def test_a_record_follows_its_folder_and_reads_back_as_the_note(tmp_path, style):
    files, name, prefix, headings = STYLES[style]
    fill(tmp_path, files)
    saved = note(files=["shop/my carts.py", "Makefile"], rules=RULES, evidence=EVIDENCE)
    assert write_record(tmp_path, saved) == tmp_path / name

    text = (tmp_path / name).read_bytes().decode()
    read = ParsedDocument(name, text)
    assert read.title == f"{prefix}Keep carts in Postgres"
    assert (read.status, read.date, read.decision) == ("current", DAY, DECISION)
    assert read.enforcement.rules == saved.rules and read.warnings == []
    assert read.enforcement.applies_to == ["shop/my carts.py", "./Makefile"]
    assert [each.path[0] for each in read.sections[1:]] == headings
    assert origin_of(text) == saved.id and "teamlore-note" not in read.prose
    assert all(each["ref"] in text for each in EVIDENCE) and "supersedes" not in read.prose
    assert set(re.findall("\r?\n", text)) == {"\r\n" if style == "windows" else "\n"}


def test_a_notes_own_title_and_headings_stay_in_their_places(tmp_path):
    saved = note(title="../Carts: a/b?", content="Use Postgres.\n\n# Why\n\nIt lasts.")
    path = write_record(tmp_path / "new/adr", saved)
    assert path == tmp_path / "new/adr/0001-carts-a-b.md"
    read = ParsedDocument(path.name, path.read_text())
    assert (read.title, read.decision) == (saved.title, "Use Postgres. It lasts.")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"scope": "personal"}, "is personal"),
        ({"candidate": "waiting"}, "is a candidate"),
        ({"kind": "commits"}, "not a note"),
        ({"lifetime": "task"}, "only for a task"),
        ({"status": "superseded"}, "is superseded"),
    ],
)
def test_what_is_not_the_teams_decision_is_refused(tmp_path, fields, reason):
    with pytest.raises(Invalid, match=reason):
        write_record(tmp_path, note(**fields))
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_overwritten_or_written_twice(tmp_path):
    fill(tmp_path, {"mail.md": NYGARD})
    with pytest.raises(Conflict, match="exists"):
        write_record(tmp_path, note(title="Mail"))
    assert (tmp_path / "mail.md").read_text() == NYGARD
    written = write_record(tmp_path, note())
    with pytest.raises(Conflict, match=written.name):
        write_record(tmp_path, note(title="Carts"))


def test_another_markup_is_refused(tmp_path):
    fill(tmp_path, {"0001-mail.rst": "Mail\n====\n", "README.md": ""})
    with pytest.raises(Invalid, match=r"Only Markdown.*0001-mail\.rst"):
        write_record(tmp_path, note())


@pytest.mark.parametrize("on_a_branch", [False, True])
def test_the_committed_record_is_the_same_memory_as_the_note(shell, writer, on_a_branch):
    shell.act_as(writer)
    shell.git("init", "--initial-branch", "main")
    shell.commit("one", {"adr/0001-mail.md": record("1. Mail", "We send mail.")})
    saved = writer.remember(DECISION, files=["shop/carts.py"], rules=RULES[:1])
    if on_a_branch:
        shell.git("switch", "--create", "idea")
    shell.run("export", saved.id, "--record", "adr")
    assert "commit it first" in shell.run("import", "docs", "adr", "--working-tree").stderr
    shell.commit("two", {})
    if on_a_branch:
        shell.run("import", "docs", "adr")
        waiting = [(e.id, e.kind, e.status) for e in writer.listed() if e.content == DECISION]
        assert waiting == [(saved.id, "notes", "current")]
        shell.git("switch", "main")
        shell.git("merge", "idea")
    shell.run("import", "docs", "adr")

    (memory,) = (each for each in writer.listed() if each.content == DECISION)
    assert (memory.id, memory.kind, memory.ref) == (saved.id, "documents", f"0002-{SLUG}.md")
    assert (memory.status, memory.files, memory.rules) == ("current", saved.files, saved.rules)
