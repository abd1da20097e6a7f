"""`<private>` text, and the personal data that a note may keep."""

import random
from datetime import UTC, datetime

import httpx
import pytest

from teamlore.sdk.calls import code, jobs, memories
from teamlore_core.errors import Invalid
from teamlore_core.models import archives
from teamlore_core.privacy import check_private_tags, with_private_emptied, without_private
from teamlore_core.redaction import redact, redact_fields
from teamlore_engine.archives.restores import masked


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('a <private reason="legal">b</private> c', "a  c"),
        ("a < Private >b\r\nb</ PRIVATE > c", "a  c"),
        ("the key is `<private>b</private>`", "the key is ``"),
        ("```\n<private>\nb\n</private>\n```", "```\n\n```"),
        ("it`s <private>b `b` b</private> c", "it`s  c"),
        ("a<Private>b</Private> c", "a c"),
        ("Use `<private>`. <private>b</private> c", "Use `<private>`.  c"),
        ("<private>b ends at `</private>` b</private> c", " c"),
        ("<private>b Key<Private> b</private> b", ""),
    ],
)
def test_a_pair_of_tags_hides_its_text_wherever_it_stands(text, kept):
    assert without_private(text) == kept
    assert without_private(with_private_emptied(text)) == kept


@pytest.mark.parametrize(
    "text",
    [
        "Wrap it in `<private>` and `</private>`, as in `<private>…</private>`.",
        "The plugin needs <private>true</private>, and the reference <Private>False</Private>.",
        "It returns PKey<Private> or Key::<Private>, never Key<Private, Rsa>.",
        "Run ssh -i <private key> or <private-key>; write to <private@example.com>; <Private />",
        "The log shows\n```\nuser: <private>\n```\nand `id=<private>`.",
    ],
)
def test_what_only_resembles_a_private_tag_stays(text):
    check_private_tags({"content": text})
    assert without_private(text) == text


def test_no_arrangement_of_tags_lets_enclosed_text_out():
    chance = random.Random(0)
    around = ["<private>", "</private>", "`", "`<private>`", "Key<Private>", "\n", " a ", "```"]
    for _ in range(3000):
        before, after = ("".join(chance.choices(around, k=chance.randrange(5))) for _ in "ab")
        text = f"{before} <private>marmot</private> {after}"
        assert "marmot" not in without_private(text) + with_private_emptied(text)


@pytest.mark.parametrize(
    "call",
    [
        memories.save("shop", "a <private>marmot</private>", title="<private>marmot</private>"),
        memories.edit("1", tags=["<private>marmot</private>"]),
        memories.recall("shop", "carts <private>marmot"),
        jobs.ingest("shop", "documents", [{"ref": "a.md", "text": "a <private>marmot"}]),
    ],
)
def test_private_text_does_not_leave_the_machine(call):
    assert b"marmot" not in call.request(httpx.Client()).content


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a <private>b", "never closed"),
        ("a <privat>b</private>", "never opened"),
        (" <private>b</private>\n", "All of its text is within <private>"),
    ],
)
def test_a_note_that_would_lose_its_text_is_refused_before_it_is_sent_or_spooled(content, cause):
    with pytest.raises(Invalid, match=cause):
        memories.save("shop", content).redacted()


def test_a_diff_is_checked_whole():
    diff = "@@ -0,0 +1,2 @@\n+<private>\n+import redis\n"
    assert code.check("shop", diff=diff).redacted()["diff"] == diff


@pytest.mark.parametrize(
    "text",
    [
        "ssh deploy@prod.acme.com",
        "Run `ssh -i ~/.ssh/id -p 2222 -J dev@jump.acme.com deploy@prod.acme.com uptime`.",
        "First SSH into deploy@prod.acme.com.",
        "scp -r dist deploy@prod.acme.com:releases",
        "rsync -az --delete dist/ \\\n  'deploy@prod.acme.com:/srv/shop'",
        "sftp -P 22 deploy@prod.acme.com",
    ],
)
def test_the_target_of_a_remote_login_is_no_email_address(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "place",
    ["For ssh access ask {}", "ssh-keygen -C {}", "If ssh -v fails, {} helps", "ssh db\n{}: hello"],
)
def test_an_address_near_ssh_is_still_masked(place):
    assert redact(place.format("dev@acme.com")) == place.format("[REDACTED_EMAIL]")


def test_an_allow_list_spares_its_entries_however_they_are_written():
    keep = ["OnCall@acme.com", "*@bots.acme.com", "+1 415 555 0100", "4242424242424242"]
    kept = "oncall@acme.com, ci@bots.acme.com, +1 (415) 555-0100, 4242 4242 4242 4242"
    others = "dev@acme.com, ci@bots.acme.com.example, +1 415 555 0101"
    assert redact(f"{kept}; {others}", keep=keep) == (
        f"{kept}; [REDACTED_EMAIL], [REDACTED_EMAIL], [REDACTED_PHONE]"
    )


def test_keeping_personal_data_keeps_no_credential_and_covers_one_item():
    text = "dev@acme.com has password=dev@acme.com"
    items = [{"content": text, "keep_personal_data": True}, {"content": text}]
    assert [each["content"] for each in redact_fields(items)] == [
        "dev@acme.com has password=[REDACTED_PASSWORD]",
        "[REDACTED_EMAIL] has password=[REDACTED_PASSWORD]",
    ]


def test_a_restore_keeps_what_a_server_stored_but_for_credentials():
    text = "Ask dev@acme.com <private>in May</private>, with password={}"
    fields = {"memory": "0" * 16, "by": "dev", "changed": [], "status": "current"}
    edit = archives.Edit(
        namespace="shop", at=datetime.now(UTC), content=text.format("x9y"), **fields
    )
    assert masked(edit, 1, urls=False).content == text.format("[REDACTED_PASSWORD]")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b\n<private>c</private>d</Private>e", "a e"),
        ("a <private>never closed", "a "),
        ("a private matter", "a private matter"),
    ],
)
def test_private_text_is_removed(text, kept):
    assert without_private(text) == kept
