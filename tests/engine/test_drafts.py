"""From a note as it is sent to the record that would be stored."""

import dataclasses

import pytest

from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Note
from teamlore_core.settings import Settings
from teamlore_engine.pipeline.drafts import Submission, draft_note
from teamlore_engine.pipeline.redaction import masked_in, redacted

SENT = Submission("space", "user-id", "sender", None, "job", 0)


def drafted(content="Builds use Node 22", submission=SENT, **fields):
    return draft_note(Note(content=content, **fields), submission).record


def test_secrets_and_private_text_are_taken_out_and_reported():
    sent = Note(content="Ask dev@acme.com.<private>Marmot pays late.</private>")
    safe = redacted(sent, Settings())
    assert safe.content == "Ask [REDACTED_EMAIL]."
    assert masked_in(sent, safe) == ["email", "private_text"]


def test_an_edit_keeps_only_the_personal_data_that_its_memory_holds():
    stored = drafted("Bills go to billing@acme.com.")
    changed = Note(content="Ask billing@acme.com or dev@acme.com.")
    safe = redacted(changed, Settings(), edited=stored)
    assert safe.content == "Ask billing@acme.com or [REDACTED_EMAIL]."


@pytest.mark.parametrize(
    ("fields", "is_shared"),
    [
        ({}, True),
        ({"lifetime": "task", "task": "refunds"}, True),
        ({"scope": "personal"}, False),
        ({"lifetime": "session", "session": "one"}, False),
        ({"in_review": True}, False),
    ],
)
def test_what_is_personal_goes_to_the_senders_own_space(fields, is_shared):
    assert (drafted(**fields).space == SENT.namespace_id) is is_shared


def test_a_temporary_note_must_name_its_task():
    with pytest.raises(Invalid, match="needs `task`"):
        drafted(lifetime="task")


def test_only_a_verbatim_note_may_be_blank():
    assert drafted(" \n", verbatim=True).content == " \n"
    with pytest.raises(Invalid, match="blank"):
        drafted(" \n")


def test_a_note_from_a_side_branch_is_only_proposed():
    assert drafted(submission=dataclasses.replace(SENT, side_branch=True)).status == "proposed"
