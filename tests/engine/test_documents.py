from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore_core.models.memories import Note
from teamlore_core.redaction import redact
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.markup.formats import as_markdown
from teamlore_engine.pipeline.drafts import Submission, draft_note
from teamlore_engine.pipeline.mentions import find_mentions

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
    record = ParsedDocument(ref, saved(RECORDS[ref]))
    assert (record.title, record.status, record.gist) == ("Carts", "proposed", DECISION)
    assert record.date == datetime(2025, 3, 14, tzinfo=UTC)


def test_a_date_that_reads_two_ways_is_reported_and_not_guessed():
    record = ParsedDocument("a.md", "# Carts\n\nDate: 03/04/2025")
    assert record.date is None and "03/04/2025" in record.warnings[0]


@pytest.mark.parametrize(
    ("written", "day"),
    [
        ("July 17 - July 31, 2026", "2026-07-31"),
        ("July 17-31, 2026", "2026-07-31"),
        ("17–31 July 2026", "2026-07-31"),
        ("28 Dec - 3 Jan 2026", "2026-01-03"),
        ("2026-07-17 to 2026-07-31", "2026-07-17"),
        ("14-Mar-99", "1999-03-14"),
        ("31/12/21", "2021-12-31"),
        ("July 17 - July 31", None),
        ("Q3 2026", None),
        ("2026-31-07", None),
    ],
)
def test_a_date_is_read_or_reported_but_never_invented(written, day):
    record = ParsedDocument("a.md", f"# Carts\n\nDate: {written}")
    assert (record.date and f"{record.date:%Y-%m-%d}") == day
    assert bool(record.warnings) == (day is None)


@pytest.mark.parametrize("text", ["Status: Implemented in 1.2.10", "Status: Decided 2024"])
def test_what_only_looks_like_a_date_is_none(text):
    assert ParsedDocument("a.md", text).date is None


LETTERS = "## Options\n### A. Kafka\nx\n### B. SQS\ny\n### C. Polling\nz\n"
LIST = "## Considered Options\n* Use Kafka\n  * Fast\n* Use SQS\n  * Managed\n* Poll\n"


@pytest.mark.parametrize(
    ("options", "decision", "rejected"),
    [
        (LIST, 'Chosen option: "Use SQS", because Kafka needs a team.', ["Use Kafka", "Poll"]),
        (LIST, "All were measured. Events go into SQS.", ["Use Kafka", "Poll"]),
        (LIST, "We use SQS rather than Kafka.", ["Use Kafka", "Poll"]),
        (LIST, "We take the second option.", ["Use Kafka", "Poll"]),
        (LIST, "Option 2.", ["Use Kafka", "Poll"]),
        (LIST, "We use SQS, and poll as a fallback.", ["Use Kafka"]),
        (LIST, "Kafka needs a team. We take the managed queue.", []),
        (LETTERS, "We go with option B, since it is managed.", ["A. Kafka", "C. Polling"]),
        (LETTERS, "A blend of options B and C.", ["A. Kafka"]),
        (LETTERS.replace("SQS", "SQS (chosen)"), "See above.", ["A. Kafka", "C. Polling"]),
        ("## Options\n* Postgres\n* MySQL\n", "Orders live in PostgreSQL.", ["MySQL"]),
        ("## Options\n* Redis\n* Redis Cluster\n", "We use Redis Cluster.", ["Redis"]),
        ("## Alternatives\n* Kafka\n* Polling\n", "We use SQS.", ["Kafka", "Polling"]),
        ("## Alternatives considered\n* Kafka\n* SQS\n", "We use SQS.", ["Kafka"]),
        ("## Options\n* Kafka\n* SQS\n", "Kafka was too slow, so we take the second.", ["Kafka"]),
        ("## Alternatives\n* Option 1: Kafka\n* Option 2: SQS\n", "We like managed ones.", []),
    ],
)
@pytest.mark.parametrize("title", ["Q", "1. Q"])
def test_an_option_is_rejected_only_if_another_was_chosen(title, options, decision, rejected):
    record = ParsedDocument("a.md", f"# {title}\n{options}\n## Decision\n{decision}")
    assert record.rejected_options == rejected


@pytest.mark.parametrize(
    "text",
    [
        "---\nslug: a\n---\n\n---\ntitle: Carts\nstatus: draft\n---\nIn Postgres.",
        "<!-- Generated -->\n---\ntitle: Carts\nstatus: draft\n---\nIn Postgres.",
        "---\ntitle: Carts\nauthors:\n  - @a\nstatus: draft # or final\n---\nIn Postgres.",
        "---\n\n# Carts\n\nStatus: Draft\n\nIn Postgres.\n\n---\n",
        "---\n# Carts\nStatus: Draft\n\n---\nIn Postgres.",
    ],
)
def test_front_matter_is_told_from_a_rule(text):
    record = ParsedDocument("a.md", text)
    assert (record.title, record.status, record.gist) == ("Carts", "proposed", "In Postgres.")


@pytest.mark.parametrize(
    ("ref", "text", "is_decision"),
    [
        ("0000-template.md", "# Use X\n\nStatus: Proposed\n\n## Decision\n\nSay it.", False),
        ("adr-template.md", "# ADR\n\n## Decision\n\nWhat did we decide?", False),
        ("NNNN-kep-template/README.md", "# KEP\n\nStatus: provisional", False),
        ("new.md", "# ADR-NNN: {title}\n\n## Decision\n\nWe will {act}.", False),
        ("new.md", "# New\n\nDate: YYYY-MM-DD\nStatus: draft | accepted\n## Decision\nx", False),
        ("README.md", "# Decisions\n\n|No|Status|\n|-|-|\n|[1](0001-a.md)|Rejected|", False),
        ("index.md", "# ADRs\n\n## Status\n\n- Accepted: agreed\n- Rejected: not", False),
        ("0002-mail-templates.md", "# 2. Mail templates\n## Decision\nUse {name}.", True),
        ("0008-adr-template.md", "# 8. ADR template\n\nStatus: Accepted", True),
        ("template-engine.md", "# Template engine\n\nStatus: Accepted", True),
        ("0003-title.md", "# 3. Show the page title\n\nStatus: Accepted", True),
        ("0001-record-architecture-decisions.md", "# 1. Record decisions\nStatus: Final", True),
    ],
)
def test_templates_and_indexes_are_not_decisions(ref, text, is_decision):
    record = ParsedDocument(ref, text)
    assert record.is_decision == is_decision
    assert is_decision or record.status is None


@pytest.mark.parametrize("table", ["Name|Value\n-|-\na|1", "Date|A|B|C\n-|-|-|-\n1|2|3|4\n5|6|7|8"])
def test_an_ordinary_table_is_not_a_header(table):
    assert ParsedDocument("a.md", f"# Carts\n\n{table}").header_fields == []


def test_an_example_of_a_status_is_not_the_records_own():
    text = (
        "# Template\n\n## Why\n\nx\n\n## How\n\nx\n\n## Example\n\nStatus: superseded\n\n"
        "```\n## Status\nRejected\n```"
    )
    assert ParsedDocument("a.md", text).status is None


def test_a_document_cannot_read_the_servers_files(tmp_path):
    (tmp_path / "private").write_text("Pangolin")
    text = f".. include:: {tmp_path}/private\n\n.. csv-table::\n   :file: {tmp_path}/private\n"
    assert "Pangolin" not in repr(ParsedDocument("a.rst", text).sections)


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
    record = ParsedDocument(f"a{suffix}", "".join(pieces))
    assert record.title and record.gist
    assert record.date is None or record.date.tzinfo
    assert len(record.rejected_options) <= 20
    citer = draft_note(
        Note(content="x"), Submission("space", "user", "user", None, "job", 0)
    ).record
    assert all(mention.aliases or mention.in_header for mention in find_mentions(citer, record))


@pytest.mark.parametrize(
    ("header", "authors"),
    [
        ("---\nauthor: Web (@web, @ui), Data team\n---\n", ["Web", "Data team"]),
        ("---\nauthors:\n  - name: Web\n  - name: Data\n---\n", ["Web", "Data"]),
        ("Deciders: Web <[REDACTED_EMAIL]> and Data team\n\n", ["Web", "Data team"]),
        ("Author: Web\nAuthor: Data\nTeam: Shop\n\n", ["Web", "Data"]),
        ("Authors:\n\n- Web\n- Data\n\n", ["Web", "Data"]),
        ("Authors: @web @data\n\n", ["@web", "@data"]),
        ("Deciders: [list everyone involved]\n\n", []),
        ("", []),
    ],
)
def test_all_of_a_records_authors_are_kept(header, authors):
    assert ParsedDocument("a.md", f"{header}# Use Go\n\nWe will use Go.\n").authors == authors


def test_a_grid_table_is_read_after_an_address_in_it_was_masked():
    rule = "+---------+----------------------------------+\n"
    cells = {"Author": "Platform <platform@shop.example>", "Status": "Rejected"}
    table = rule + "".join(f"| {name:7} | {value:32} |\n{rule}" for name, value in cells.items())
    document = ParsedDocument("a.rst", redact(f"Use Go\n======\n\n{table}\nWe will use Go.\n"))
    assert (document.authors, document.status) == (["Platform"], "rejected")


def test_another_markup_is_shown_as_markdown_without_its_title():
    text = "= Carts\n\n== Why\n\nSee link:a(1).adoc[the_first] and `a_b`.\n\n* One\n* Two\n"
    memory = SimpleNamespace(kind="documents", ref="a.adoc", text=text, title="Carts")
    assert as_markdown(memory) == (
        "## Why\n\nSee [the\\_first](a%281%29.adoc) and `a_b`.\n\n- One\n- Two"
    )


@pytest.mark.parametrize(
    ("ref", "text", "link"),
    [
        ("a.rst", "See `the plan`_.\n\nThe Plan\n--------\n", "[the plan](#The%20Plan)"),
        ("a.rst", "See :ref:`it <p>`.\n\n.. _p:\n\nPlan\n----\n", "[it](#Plan)"),
        ("a.rst", "Plan\n----\n\n.. _p:\n\nSee :ref:`p`.\n\nRisks\n-----\n", "[p](#Plan)"),
        ("a.rst", "See it_.\n\n.. _it: `Plan`_\n\nPlan\n----\n", "[it](#Plan)"),
        ("a.rst", "See `it`__.\n\n__ https://go.example\n", "[it](https://go.example)"),
        ("a.adoc", "See <<p,it>>.\n\n[[p]]\n== Plan\n", "[it](#Plan)"),
        ("a.adoc", "See <<_the_plan,it>>.\n\n== The plan\n", "[it](#The%20plan)"),
    ],
)
def test_a_link_by_name_is_given_its_heading_or_address(ref, text, link):
    assert link in as_markdown(SimpleNamespace(kind="documents", ref=ref, text=text, title="Go"))


@pytest.mark.parametrize(
    ("body", "end"),
    [
        ("## Decision\n\nUse this format:\n\n```\ntype: subject\n```", "format: `type: subject`"),
        ("Decision: we keep two stores:\n\n- Redis\n- Postgres", "two stores: Redis; Postgres"),
        (f"## Decision\n\n{'We agree. ' * 58}We keep:\n\n- {'Redis ' * 20}", "Redis Redis"),
        ("## Decision\n\nWe use Redis.\n\n```\nimport redis\n```", "We use Redis."),
    ],
)
def test_a_gist_goes_on_to_what_a_lead_in_announces(body, end):
    assert ParsedDocument("0001-a.md", f"# A\n\n{body}\n").gist.endswith(end)
