"""Text that would crash a reader, or cost far more than its length, is read in a simpler way."""

import pytest

from teamlore_core.redaction import redact
from teamlore_engine.documents.document import ParsedDocument


@pytest.mark.parametrize("awkward", ["- " * 500, "http://a " * 1_100, "a-" * 9_000, "*a " * 9_000])
def test_restructuredtext_that_docutils_cannot_bear_keeps_its_text(awkward):
    document = ParsedDocument("a.rst", f"Queues\n======\n\n{awkward}x\n\nWe use a job table.\n")
    assert document.title == "Queues"
    assert awkward[2:] in document.prose and "We use a job table." in document.prose


@pytest.mark.parametrize("field", ["tags: " + "[" * 500, "a: &a many\ntags: [*a, *a]"])
def test_front_matter_that_nests_or_multiplies_is_read_line_by_line(field):
    document = ParsedDocument("a.md", f"---\nstatus: rejected\n{field}\n---\nText.")
    assert document.status == "rejected"
    assert document.field("tags") == field.rpartition("tags: ")[2]


def test_tables_of_short_rows_do_not_multiply():
    sparse = "|a" * 50 + "\n" + "|-" * 50 + "\n" + "b\n" * 50 + "\n"
    assert len(ParsedDocument("a.md", sparse * 20).prose) < 5 * len(sparse * 20)


def test_each_secret_of_a_long_connection_string_is_masked():
    assert redact("password=abc1;" * 1_000) == "password=[REDACTED_PASSWORD];" * 1_000
