"""A namespace with something of every kind in it, and ways to look at exports."""

import json
from pathlib import Path

import pytest

from teamlore.local.archives.reader import Archive
from teamlore.local.archives.transfer import ArchiveClient
from tests.harness import record

FIXTURES = Path(__file__).with_name("archives")
HEADER = {
    "record": "header",
    "version": 1,
    "kind": "export",
    "created_at": "2026-01-01T00:00:00Z",
    "teamlore": "0.1.0",
}
DOCUMENTS = {
    "adr/0001-carts.md": record("1. Keep carts in Redis", "Checkout uses Redis for carts."),
    "adr/0002-carts.md": record(
        "2. Keep carts in Postgres",
        "Checkout uses Postgres for carts. This supersedes [ADR 1](0001-carts.md).",
        date="2025-06-01",
    ),
    "adr/0003-gifts.md": record("3. Gift cards", "This depends on [ADR 4](0004-ledger.md)."),
}
FORGOTTEN = "The launch is called Marmot"
# Each has one clear best answer, since a near tie could go either way after a restore.
QUESTIONS = ("where are carts kept?", "upload limit", "the load test", "my editor")


def furnish(writer):
    code = {"ref": "shop/cart.py", "digest": "1", "summary": "Carts.", "sketch": [3, 5, 8]}
    writer.send("code", [code | {"imports": ["shop/db.py"]}], source="shop")
    writer.send_documents(DOCUMENTS, source="adr", manifest=list(DOCUMENTS))
    said = enumerate(("When do we ship the new checkout?", "On Tuesday, after the load test."))
    turns = [{"ref": f"t{n}", "thread": "standup", "speaker": "ops", "text": t} for n, t in said]
    writer.send("conversation", turns)
    steered = {"when": "when accepting attachments", "pinned": True}
    limit = writer.remember("The upload limit is 20 MB", files=["shop/cart.py"])
    writer.wait(writer.edit(limit.id, content="The upload limit is 50 MB", **steered).job_id)
    writer.dismiss(limit.id, "governed", file="shop/cart.py")
    own = writer.remember("My editor shows “tabs” as → and\u2028wraps lines", scope="personal")
    writer.link(own.id, "DEPENDS_ON", limit.id)
    writer.unlink(writer.link(limit.id, "INFLUENCES", writer.by_ref()["t0"].id).id)
    writer.forget(writer.remember(FORGOTTEN).id)
    writer.update_task(writer.namespace, "gift-cards", todos=[{"content": "Add the table"}])


def exported(member, **parameters):
    reply = member.http.get("/v1/export", params={"namespace": member.namespace, **parameters})
    assert reply.status_code == 200, reply.text
    return parsed(reply.content)


def parsed(content):
    return [json.loads(line) for line in content.splitlines()]


def of_kind(records, kind):
    return [each for each in records if each["record"] == kind]


def written(file, records, header=HEADER):
    """Write the records between a header and a closing line of their own."""
    body = [each for each in records if each["record"] not in ("header", "end")]
    lines = [header, *body, {"record": "end", "records": len(body)}]
    file.write_text("".join(json.dumps(each) + "\n" for each in lines))
    return file


def restore(member, file, on_progress=lambda *_: None, **choices):
    archive = Archive(file)
    with ArchiveClient(member.url, member.token, timeout=300) as client:
        return client.restore(archive, archive.verify(), on_progress, **choices)


def answers(member):
    """What recall finds in the member's own namespace, best first, for each question."""
    found = (member.ask(question, mode="vector") for question in QUESTIONS)
    return [[each for each in results if each.namespace == member.namespace] for results in found]


def assert_alike(answers_now, answers_before):
    """The 8-bit model's vectors vary a little with what is embedded beside them."""
    for now, before in zip(answers_now, answers_before, strict=True):
        assert now[0].id == before[0].id
        assert {each.id: (each.content, each.status, each.relations) for each in now} == {
            each.id: (each.content, each.status, each.relations) for each in before
        }
        scores = {each.id: each.score for each in before}
        assert {each.id: each.score for each in now} == pytest.approx(scores, abs=0.1)
