from datetime import UTC, datetime

import pytest

from teamlore_core.models.jobs import Document
from teamlore_core.times import to_micros
from teamlore_engine.documents.document import ParsedDocument
from teamlore_workers.readers.kinds import record_fields

BODY = "\n\n## Context\n\nCarts get lost.\n\n## Decision\n\nWe keep carts in Postgres.\n"


def fields(text, ref="0002-carts.md", source="git.example.com/acme/shop/docs"):
    return record_fields(Document(ref=ref, text=text), ParsedDocument(ref, text), source)


def status(*arguments, **named):
    """Return the status or, if it is not understood, its words."""
    read = fields(*arguments, **named)
    assert read["status_as_written"] is None or read["stated_status"] == "proposed"
    return read["status_as_written"] or read["stated_status"]


@pytest.mark.parametrize(
    "top",
    [
        "# Carts\n\n## Status: Rejected",
        "# Carts\n\n### Status - Rejected",
        "# Carts\n\n## Metadata\n\n### Status\n\nRejected",
        "# Carts\n\n**Status** Rejected",
        "# Carts\n\n**Status**\n\nRejected",
        "# Carts\n\n📌 **Decision status:** ❌ Rejected",
        "# Carts\n\nDate: 2025-01-02 | Status: Rejected | Team: Web",
        "# Carts\n\n| Ticket | Team | Status |\n|-|-|-|\n| 1 | Web | Rejected |",
        "# Carts\n\n| Status | Team |\n|-|-|\n| Rejected | Web |",
        "# Carts\n\n| Status | Rejected |\n|-|-|\n| Team | Web |",
        "# Carts\n\n| Date | Status |\n|-|-|\n| 2025-01-02 | Draft |\n| 2025-02-03 | Rejected |",
        "# Carts\n\n<table><tr><td>Status</td><td>Rejected</td></tr></table>",
        "# Carts\n\n![status](https://badges.example.com/badge/status-rejected-red)",
        "# Carts\n\nStatus:\n\n- [ ] Accepted\n- [x] Rejected\n- [ ] Superseded",
        "# Carts\n\nStatus: ☐ Accepted ☑ Rejected ☐ Superseded",
        "# Carts\n\nStatus: <del>Accepted</del> Rejected",
        "# Carts\n\n> [!WARNING]\n> This proposal was rejected. It is kept for its reasoning.",
        "# Carts\n\n> **Note:** this ADR has been withdrawn.",
        "# Carts\n\n:::danger\nREJECTED\n:::",
        "# Carts\n\n**Rejected** on 2025-01-02, as it costs too much.",
        "# Carts\n\nStatus: Proposed\n\n> This RFC was declined by the board.",
        "# Carts\n\n## Status\n\n<adr-badge status='rejected'></adr-badge>",
        "# Carts\n\n| Owner | Web | Status | Rejected |\n|-|-|-|-|",
        "# [REJECTED] Carts",
        "# Carts (withdrawn)",
        "```\nNumber: 2\nTitle: Carts\nStatus: Rejected\nType: Process\n```",
        "---\nstatus: rejected\n---\n# Carts\n\n## Status\n\nThe board met twice about it.",
        "---\nstage: withdrawn\n---\n# Carts",
        "# Carts\n\n## Estado\n\nRechazado",
        "# Carts\n\nステータス：却下",
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_status_is_read_wherever_it_is_written(top, saved):
    assert status(saved(top + BODY)) == "rejected"


@pytest.mark.parametrize(
    ("ref", "text"),
    [
        ("a.rst", "PEP: 2\nTitle: Carts\nAuthor: Web,\n        Data\nStatus: Rejected\n\nText.\n"),
        ("a.rst", "Carts\n=====\n\n.. warning::\n\n   This proposal has been rejected.\n"),
        ("a.rst", "---\nstatus: rejected\n---\nCarts\n=====\n\nText.\n"),
        ("a.adoc", "= Carts\n\nWARNING: This ADR was rejected.\n"),
        ("a.adoc", "= Carts\n\n== Status\n\n* [ ] Accepted\n* [x] Rejected\n"),
        ("a.adoc", "= Carts\n:status: rejected\n\n* Status: {status}\n"),
        ("a.adoc", "= Carts\n\n|===\n|Status|Rejected\n//|Superseded-By|ADR-1\n|===\n"),
        ("a.adoc", "= Carts\n\n:sdd_status: rejected\n"),
        ("a.txt", "Carts\n\nStatus: Rejected\n"),
        ("rejected/0002-a.md", "# Carts"),
        ("Withdrawn-RFCs/2024/0002-a/README.md", "# Carts\n\nStatus: Draft"),
        ("0002-a.rejected.md", "# Carts"),
    ],
)
def test_a_status_is_read_from_any_markup_and_from_the_path(ref, text):
    assert status(text, ref) == "rejected"


def test_the_imported_folders_name_counts_but_the_repositorys_does_not():
    assert status("# Carts", source="git.example.com/acme/shop/rejected") == "rejected"
    assert status("# Carts", source="git.example.com/acme/draft") == "current"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("✅ ACCEPTED", "current"),
        ("On hold", "proposed"),
        ("Not accepted", "rejected"),
        ("Not yet accepted", "proposed"),
        ("Active review", "proposed"),
        ("Proposed 2024-01-02\nAccepted 2024-02-01", "current"),
        ("Rejected 2024-01-02\n\nAccepted 2025-02-01", "current"),
        ("Accepted (previously rejected)", "current"),
        ("As of 2025-02-05, this ADR has been accepted.", "current"),
        ("Accepted\n\nSupersedes ADR-3", "current"),
        ("Accepted\n\nSuperceded by ADR-9", "superseded"),
        ("Accepted, then replaced by ADR-9", "superseded"),
        ("Inactive (superseded by ADR-9)", "superseded"),
        ("Superseded by [9. Use only some parts](0009-a.md)", "superseded"),
        ("Superseded by ADR-9 (kept only for history)", "superseded"),
        ("Superseded in part by ADR-9", "current"),
        ("Partially superseded by ADR-9", "current"),
        ("Superseded by ADR-9 for the app", "current"),
        ("Superseded by ADR-9 (caching only)", "current"),
        ("Superseded by ADR-9; its rule on names still applies", "current"),
        ("Accepted. The proxy that we ran before has been\nsuperseded and is off.", "current"),
        ("Accepted. The old proxy, deprecated in 2020, is off.", "current"),
        ("Accepted. Replaced the old proxy.", "current"),
        ("Accepted\n\nDeprecated endpoints go in May.", "current"),
        ("Accepted. To be superseded by ADR-9.", "current"),
        ("Accepted. This ADR is not superseded.", "current"),
        ("Accepted. Rejected alternatives are below.", "current"),
        ("Accepted. This ADR is superseded only if the tool changes.", "current"),
        ("Accepted; §2 superseded by ADR-9", "current"),
        ("Accepted\n\nSuperseded by ADR-9 on the choice of a database", "current"),
        ("Accepted\nSupersedes / Superseded by: —", "current"),
        ("Superseded by ADR-9 in release 2.1", "superseded"),
        ("Shelved", "Shelved"),
        ("Accepted 2024-01-02\n\nMothballed 2025-01-02", "Mothballed 2025-01-02"),
        ("Hylätty", "Hylätty"),
        ("Waiting for the board to meet", "Waiting for the board to meet"),
        ("proposed | accepted | superseded", "proposed | accepted | superseded"),
        ("- [ ] Accepted\n- [ ] Rejected", "[ ] Accepted"),
    ],
)
def test_only_a_statement_gives_a_status(written, expected):
    assert status(f"# Carts\n\n## Status\n\n{written}{BODY}") == expected


@pytest.mark.parametrize(
    "top",
    [
        "# Deprecated APIs",
        "# Remove carts (deprecated since v2)",
        "# Carts\n\nThe old cart service was superseded by this one.",
        "# Carts\n\nThis service is deprecated.",
        "# Carts\n\nWe use Postgres.\n\nRejected: Redis, which forgets.",
        "# Carts\n\nStatus: Accepted\nRejected: Redis",
        "# Carts\n\nStatus: Accepted\n\n**Rejected:** Redis",
        "# Carts\n\nStatus: Accepted\nSuperseded by: the number of its successor",
        "# Carts\n\n## Status API\n\nIt answers at once.",
        "# Carts\n\nStatus: superseded-in-part by 0009",
        "# Carts\n\n## Status\n\nSupersedes [1. Files](0001-files.md)",
        "# Carts\n\nRejected carts are kept for a day.",
        "# Carts\n\n- [Status](#status)\n- [Context](#context)",
        "# Carts\n\nStatus: Accepted\nSuperseded by: n/a",
        "# Carts\n\nStatus: Accepted\n\n> Partly superseded by ADR-9.",
        "# Carts\n\nStatus: Accepted\n\n## Options\n\n### Redis\n\n#### Status\n\nRejected",
        "# Carts\n\nStatus: Accepted\n\n## Libraries\n\n| Name | Status |\n|-|-|\n| a | Obsolete |",
        "# Carts\n\n## State\n\nA cart is kept in the browser until it is paid for.",
        "---\ndeprecated: false\nstatus: accepted\n---\n# Carts",
    ],
)
def test_a_live_record_stays_current(top):
    assert status(top + BODY) == "current"


def test_a_status_in_an_unknown_language_is_reported():
    assert status("# Coșuri\n\n## Stadiu\n\nRespins\n\n## Motive\n\nCostă prea mult.") == "Respins"


def test_a_field_and_a_section_that_disagree_are_reported():
    text = f"---\nstatus: proposed\n---\n# Carts\n\n## Status\n\nAccepted{BODY}"
    assert status(text) == "proposed / Accepted"


def test_a_projects_readme_is_not_held_back_by_the_projects_status():
    assert status("# Shop\n\n## Status\n\nBeta", "README.md") == "current"


def test_the_day_of_a_retirement_is_not_the_records_date():
    read = fields("# Carts\n\nStatus: Deprecated on 2025-03-04")
    assert not read["dated"]
    assert read["retired_at"] == to_micros(datetime(2025, 3, 4, tzinfo=UTC))
