import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_engine.documents.document import ParsedDocument
from teamlore_workers.readers.decision_logs import split_log

PNPM, WEBP = "We install with pnpm.", "Images are WebP."
LOGS = {
    "headings": f"## 2025-01-14: Packages\n\n{PNPM}\n\n---\n\n## Images (2025-05-22)\n\n{WEBP}",
    "numbers": f"## ADR-001: Packages\nDate: 2025-01-14\n### Context\nx\n### Decision\n{PNPM}\n"
    f"## ADR-002: Images\n**Date:** 2025-05-22\n\n**Context:** y\n**Decision:** {WEBP}",
    "titles": f"## Packages\n\nDate: 2025-01-14\n\n{PNPM}\n\n## Images\nDate: 2025-05-22\n\n{WEBP}",
    "years": f"## 2025\n\n### Jan 14, 2025 - Packages\n\n{PNPM}\n\n### May 22, 2025\n\n{WEBP}",
    "days": f"## 2025-01-14\n\n### Packages\n\n{PNPM}\n\n## 2025-05-22\n\n### Images\n\n{WEBP}",
    "underlined": f"2025-01-14 Packages\n---\n\n{PNPM}\n\n2025-05-22 Images\n---\n\n{WEBP}",
    "items": f"- **2025-01-14**: {PNPM}\n- 2025-05-22 — {WEBP}",
    "rows": f"| Date | Decision | Why |\n|-|-|-|\n| 2025-01-14 | {PNPM} | Fast |\n"
    f"| 2025-05-22 | {WEBP} | Small |",
}


def read(text, ref="DECISIONS.md"):
    return [ParsedDocument(*each) for each in split_log(ref, text).items()]


@pytest.mark.parametrize("layout", LOGS)
def test_each_entry_of_a_log_is_a_decision_with_its_own_date(layout):
    rest, first, second = read(f"# Decisions\n\nNewest last.\n\n{LOGS[layout]}\n")
    assert not rest.is_decision and rest.gist.startswith("Newest last.")
    assert first.is_decision and second.is_decision
    assert first.gist.endswith(PNPM) and second.gist.endswith(WEBP)
    assert [f"{each.date:%m-%d}" for each in (first, second)] == ["01-14", "05-22"]


def test_an_entry_has_a_status_of_its_own_or_that_of_its_group():
    text = (
        "# Decision log\n## Active\n### D-1 A\nStatus: Rejected\n### D-2 B\nx\n"
        "## Superseded decisions\n### D-3 C\ny\n## Template\n### D-NNN Title\nStatus: draft\n"
    )
    assert [(each.ref, each.status) for each in read(text, "log.md")[1:]] == [
        ("log.md#d-1", "rejected"),
        ("log.md#d-2", None),
        ("log.md#d-3", "superseded"),
    ]


@pytest.mark.parametrize(
    ("ref", "text"),
    [
        ("CHANGELOG.md", "# Changes\n## 2025-01-14\nx\n## 2025-05-22\ny"),
        ("governance.md", "# How we make decisions\n## Votes\nx\n## Vetoes\ny"),
        ("0001-record-decisions.md", "# Decisions\n## 1. Why\nx\n## 2. How\ny"),
        ("record-decisions.md", "# Record decisions\n## Status\nFinal\n## Decision\ny"),
        ("cache-decisions.md", "# Cache\n## 1. Context\nx\n## 2. Decision\ny"),
        ("DECISIONS.md", "# Decisions\n- [ADR-1: A](adr/0001-a.md)\n- [ADR-2: B](adr/0002-b.md)"),
        ("DECISIONS.md", "# Decisions\n```\n## 2025-01-14 A\n## 2025-05-22 B\n```"),
    ],
)
def test_other_documents_stay_whole(ref, text):
    assert split_log(ref, text) == {ref: text}


LINES = ["# Decisions", "## 2025-01-14 A", "### B", "## ADR-1", "- 2025-01-14 c", "```", "", "d"]
LINES += ["| a | b |", "|-|-|", "| 2025-01-14 | e |", "  f", "F", "===", "## Superseded"]


@given(st.lists(st.sampled_from(LINES), max_size=20))
def test_no_line_of_a_log_is_lost(lines):
    numbered = [f"{line} w{at}x" if line[-1:].isalnum() else line for at, line in enumerate(lines)]
    kept = "\n".join(split_log("DECISIONS.md", "\n".join(numbered)).values())
    assert all(line in kept for line in numbered if line.endswith("x"))
