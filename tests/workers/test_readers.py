from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.models.memories import Note
from teamlore_core.redaction import redact
from teamlore_workers.extract.mentions import find_mentions
from teamlore_workers.pipeline.drafts import Submission, draft
from teamlore_workers.readers.document import ReadDocument
from teamlore_workers.readers.statuses import read_status

DECISION = "We keep carts in Postgres."
RECORDS = {
    "nygard.md": f"# Carts\n\nDate: 2025-03-14\n\n## Status\n\nProposed\n\n## Decision\n\n"
    f"{DECISION}",
    "front.md": f"---\ntitle: Carts\nStatus: proposed\ndate: 2025-03-14\n---\n## Decision\n"
    f"{DECISION}",
    "toml.md": f'+++\ntitle = "Carts"\nstatus = "draft"\ndate = 2025-03-14\n+++\n{DECISION}',
    "bullets.MD": f"# Carts\n\n* **Status**: Proposed\n* **Date:** 14 March 2025\n\n## 2."
    f" DECISION\n{DECISION}",
    "table.md": f"# Carts\n\n| | |\n|-|-|\n| Status | Draft |\n| Created | 14.03.2025 "
    f"|\n\n## Decision\n{DECISION}",
    "across.md": f"# Carts\n\n| Date | Status |\n|-|-|\n| Mar 14th, 2025 | WIP "
    f"|\n\n## Decision\n{DECISION}",
    "fields.rst": f"Carts\n=====\n\n:Status: Proposed\n:Date: 2025/3/14\n\nDecision\n"
    f"--------\n\n{DECISION}",
    "list.rst": "Carts\n#####\n\n.. list-table::\n\n   * - Status\n     - Proposed\n   * -"
    " Created\n"
    f"     - 03/14/2025\n\nDecision\n********\n\n{DECISION}\n\n.. toctree::\n\n   more",
    "record.adoc": f"= Carts\n:revdate: 2025-03-14\n\n== Status\n\n*Proposed*\n\n== Decision\n"
    f"\n// todo\n{DECISION}",
    "plain.txt": f"Carts\n\nSTATUS: Proposed\nDATE: 14-Mar-2025\n\nDecision:\n{DECISION}",
}


@pytest.mark.parametrize("ref", RECORDS)
@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace(" ", "\xa0"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    ],
)
def test_every_format_gives_the_same_record(ref, saved):
    record = ReadDocument(ref, saved(RECORDS[ref]))
    assert (record.title, record.status, record.gist) == ("Carts", "proposed", DECISION)
    assert record.date == datetime(2025, 3, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("✅ ACCEPTED", "current"),
        ("Proposed 2024-01-02\nAccepted 2024-02-01", "current"),
        ("Accepted\n\nSupersedes ADR-3", "current"),
        ("Accepted\n\nSuperceded by ADR-9", "superseded"),
        ("Superseded in part by ADR-9", "current"),
        ("Not accepted", "rejected"),
        ("proposed | rejected | accepted | superseded", None),
    ],
)
def test_statuses_are_read_as_teams_write_them(text, status):
    assert read_status(text) == status


def test_a_date_that_reads_two_ways_is_reported_and_not_guessed():
    record = ReadDocument("a.md", "# Carts\n\nDate: 03/04/2025")
    assert record.date is None and "03/04/2025" in record.warnings[0]


def test_rejected_options_are_those_not_chosen():
    text = "# Q\n## Considered Options\n* Use Kafka\n* Use SQS\n* Poll\n## Decision Outcome\n"
    record = ReadDocument("a.md", text + 'Chosen option: "Use SQS", because Kafka needs a team.')
    assert record.rejected_options == ["Use Kafka", "Poll"]


def test_an_example_of_a_status_is_not_the_records_own():
    text = (
        "# Template\n\n## Why\n\nx\n\n## How\n\nx\n\n## Example\n\nStatus: superseded\n\n"
        "```\n## Status\nRejected\n```"
    )
    assert ReadDocument("a.md", text).status is None


def test_a_document_cannot_read_the_servers_files(tmp_path):
    (tmp_path / "private").write_text("Pangolin")
    text = f".. include:: {tmp_path}/private\n\n.. csv-table::\n   :file: {tmp_path}/private\n"
    assert "Pangolin" not in repr(ReadDocument("a.rst", text).sections)


MARKUP = [
    "# ",
    "== ",
    "---\n",
    "====\n",
    "|",
    "|===\n",
    "* ",
    "[a](b.md)",
    "ADR-1",
    "`",
    ":a: ",
    ".. ",
    "\n",
    "\n\n",
]
MARKUP += [
    "Status: ",
    "Date: 1/1/",
    "<<x>>",
    "[[y]]",
    "  ",
    "supersedes ",
    "~~",
    ":ref:`z`",
    "<!--",
]


@given(
    st.sampled_from([".md", ".rst", ".adoc", ".txt"]),
    st.lists(st.sampled_from(MARKUP) | st.text(max_size=5)),
)
def test_any_text_can_be_read(suffix, pieces):
    record = ReadDocument(f"a{suffix}", "".join(pieces))
    assert record.title and record.gist
    assert record.date is None or record.date.tzinfo
    assert len(record.rejected_options) <= 20
    citer = draft(Note(content="x"), Submission("space", "user", "user", None, "job", 0)).record
    assert all(mention.handles for mention in find_mentions(citer, record))


@pytest.mark.parametrize(
    ("header", "author"),
    [
        ("---\nauthor: Platform team (@platform), Data team\n---\n", "Platform team"),
        ("Deciders: Platform team <[REDACTED_EMAIL]> and Data team\n\n", "Platform team"),
        ("Deciders: [list everyone involved]\n\n", None),
        ("", None),
    ],
)
def test_the_author_is_the_first_whom_the_record_names(header, author):
    assert ReadDocument("a.md", f"{header}# Use Go\n\nWe will use Go.\n").author == author


def test_a_grid_table_is_read_after_an_address_in_it_was_masked():
    rule = "+---------+----------------------------------+\n"
    cells = {"Author": "Platform <platform@shop.example>", "Status": "Rejected"}
    table = rule + "".join(f"| {name:7} | {value:32} |\n{rule}" for name, value in cells.items())
    document = ReadDocument("a.rst", redact(f"Use Go\n======\n\n{table}\nWe will use Go.\n"))
    assert (document.author, document.status) == ("Platform", "rejected")
