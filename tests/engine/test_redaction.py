"""Private text and personal data, on each way into the real server."""

import pytest

from teamlore.local.spool import Spool
from teamlore.sdk.calls import memories
from teamlore_core.errors import Invalid, NotFound

PRIVATE = "<private>Marmot pays late.</private>"
# The test server allows this domain.
ALLOWED = "pager@oncall.example"


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(tmp_path / "state"))


def test_private_text_is_dropped_and_reported_by_the_sdk_and_by_rest_alike(writer):
    note = {"title": f"Billing {PRIVATE}", "tags": ["billing", PRIVATE]}
    by_sdk = writer.save(writer.namespace, f"Invoices go out on Monday. {PRIVATE}", **note)
    body = {"namespace": writer.namespace, "content": f"{PRIVATE} Reminders go out on Friday."}
    by_rest = writer.http.post("/v1/memories", json=body | note).json()
    assert by_sdk.masked == by_rest["masked"] == ["private_text"]
    writer.http.patch(f"/v1/memories/{by_sdk.id}", json={"content": f"Invoices are sent.{PRIVATE}"})

    assert {(each.content, each.title, *each.tags) for each in writer.listed()} == {
        ("Invoices are sent.", "Billing", "billing"),
        ("Reminders go out on Friday.", "Billing", "billing"),
    }


@pytest.mark.parametrize("content", [PRIVATE, "Invoices go out. <private>Marmot pays late."])
def test_rest_refuses_a_note_that_is_all_private_or_left_open(writer, content):
    reply = writer.http.post(
        "/v1/memories", json={"namespace": writer.namespace, "content": content}
    )
    assert reply.status_code == 422 and "<private>" in reply.json()["detail"]
    assert "Marmot" not in reply.text and writer.listed() == []


def test_an_import_names_what_it_masked_and_what_it_refused(writer):
    texts = {
        "host.md": f"# Hosting\n\nWe move in spring. {PRIVATE} Ask dev@acme.com.",
        "open.md": "# Billing\n\n<private>Marmot pays late.",
        "plain.md": "# Tags\n\nWrap secrets in `<private>` and `</private>`.",
    }
    job = writer.send("documents", [{"ref": ref, "text": text} for ref, text in texts.items()])

    assert "Text was masked or dropped in host.md (email, private_text)." in job.warnings
    assert [(each.ref, "never closed" in each.error) for each in job.errors] == [("open.md", True)]
    assert {ref: writer.memory(each.id).text.strip() for ref, each in writer.by_ref().items()} == {
        "host.md": "# Hosting\n\nWe move in spring.  Ask [REDACTED_EMAIL].",
        "plain.md": texts["plain.md"],
    }


def test_private_words_of_a_query_are_not_searched_for(writer):
    writer.remember("Marmot pays late.")
    body = {"namespace": writer.namespace, "query": f"carts {PRIVATE}", "mode": "keyword"}
    assert writer.http.post("/v1/recall", json=body).json()["results"] == []
    with pytest.raises(Invalid, match="private"):
        writer.recall(writer.namespace, PRIVATE)


def test_personal_data_that_was_kept_outlasts_an_edit(writer):
    text = "Bills go to billing@acme.com, with password=tulip."
    saved = writer.save(writer.namespace, text, keep_personal_data=True)
    assert (saved.content, saved.masked) == (
        text.replace("tulip", "[REDACTED_PASSWORD]"),
        ["password"],
    )

    edited = writer.edit(saved.id, content="Bills go to billing@acme.com, not to dev@acme.com.")
    assert edited.content == "Bills go to billing@acme.com, not to [REDACTED_EMAIL]."
    assert writer.save(writer.namespace, "Ask billing@acme.com.").masked == ["email"]


def test_what_a_memory_holds_is_told_only_to_those_who_can_read_it(team, writer):
    fields = {"scope": "personal", "keep_personal_data": True}
    saved = writer.save(writer.namespace, "My doctor is doc@clinic.example.", **fields)
    other = team.member("writer")
    assert other.http.get("/v1/allow-list", params={"memory": saved.id}).status_code == 404
    with pytest.raises(NotFound):
        other.edit(saved.id, content="Write to doc@clinic.example.")


def test_the_servers_allow_list_holds_in_the_sdk_the_spool_and_queries(writer):
    saved = writer.remember(f"Page {ALLOWED}, not dev@acme.com.")
    assert saved.content == f"Page {ALLOWED}, not [REDACTED_EMAIL]."
    assert writer.recall(writer.namespace, ALLOWED, mode="keyword").results[0].id == saved.id

    spool = Spool(writer.url)
    spool.add(memories.save(writer.namespace, f"At night, alerts reach {ALLOWED}. {PRIVATE}"))
    assert "Marmot" not in "".join(each.read_text() for each in spool.backlog().folder.iterdir())
    (reply,) = spool.replay(writer).replies
    assert reply["content"] == f"At night, alerts reach {ALLOWED}."
