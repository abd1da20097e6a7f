"""A memory can say when it applies."""

import pytest

from teamlore import Invalid

BILLING = "The carrier bills us for every call."


def test_a_note_is_found_by_its_when_in_words_and_in_meaning(writer):
    for text in ("The queue is drained at night.", "Failed payments are logged.", "Tabs are out."):
        writer.save(writer.namespace, text)
    saved = writer.save(writer.namespace, BILLING, when="when changing retries or timeouts")

    assert writer.texts("timeouts", mode="keyword") == [BILLING]
    found = writer.ask("try again with a longer deadline", mode="vector")[0]
    assert (found.id, found.when, found.passage) == (saved.id, saved.when, None)
    told = writer.context(writer.namespace, "raise the timeouts and add retries", budget=500).text
    assert f"“{BILLING}” (applies “when changing retries or timeouts”, " in told

    assert writer.edit(saved.id, when="").when is None
    assert writer.texts("timeouts", mode="keyword") == []


def test_a_duplicate_adds_its_when_to_the_first(writer):
    first = writer.save(writer.namespace, BILLING)
    for when in ("when adding retries", None, "When adding retries.", "when polling", "x" * 300):
        assert writer.save(writer.namespace, BILLING.lower(), when=when).id == first.id
    stored = writer.memory(first.id)
    assert (stored.content, stored.when) == (BILLING, "when adding retries; when polling")
    assert writer.texts("polling", mode="keyword") == [BILLING]


def test_duplicates_within_one_import_keep_every_when(writer):
    items = [{"content": BILLING, "when": when} for when in (None, None, "when polling", None)]
    writer.send("notes", items)
    assert [(each.when, each.repeats) for each in writer.listed()] == [("when polling", 3)]
    assert writer.texts("polling", mode="keyword") == [BILLING]


def test_a_when_is_redacted_like_the_text(writer):
    when = "when mailing ana@shop.io <private>about Okapi</private>"
    body = {"namespace": writer.namespace, "content": BILLING, "when": when}
    assert writer.http.post("/v1/memories", json=body).json()["when"] == (
        "when mailing [REDACTED_EMAIL]"
    )
    for refused in ("when <private>never closed", "x" * 301):
        with pytest.raises(Invalid):
            writer.save(writer.namespace, BILLING, when=refused)
