import json
from typing import get_args

import pytest

from teamlore_core.errors import Invalid
from teamlore_core.models.memories import Kind
from teamlore_engine.pipeline.drafts import ITEM_TYPES, Submission
from teamlore_workers.readers.kinds import READERS, read

SENT = Submission("space", "user-id", "sender", "source", "job", 1_750_000_000_000_000)


def records(kind, position=0, **item):
    return [draft.record for draft in read(kind, json.dumps(item), SENT, position)]


def test_every_kind_has_an_item_type_and_a_reader():
    assert set(get_args(Kind)) == set(ITEM_TYPES) == set(READERS)


def test_turns_are_ordered_by_their_time_and_then_as_they_were_sent():
    times = ["2025-02-01", "1960-01-01", "2025-02-01"]
    turns = [
        records("conversation", position, ref=str(position), text="Hello", at=at)[0]
        for position, at in enumerate(times)
    ]
    assert [turn.ref for turn in sorted(turns, key=lambda turn: turn.sequence)] == ["1", "0", "2"]


def test_a_commit_is_titled_by_its_subject_and_loses_its_trailers():
    message = "Cache carts\n\nIt is faster.\n\nSigned-off-by: Ana"
    (commit,) = records("commits", ref="3f2a9c1", message=message, author="Ana")
    assert (commit.title, commit.content) == ("Cache carts", "Cache carts\n\nIt is faster.")
    assert (commit.author, commit.saved_by) == ("Ana", "sender")


def test_a_logs_entries_do_not_take_the_author_of_its_file():
    text = "# Decisions\n\n- 2025-01-14: We install with pnpm.\n- 2025-05-22: Images are WebP."
    found = records("documents", ref="DECISIONS.md", text=text, author="Ana")
    assert [each.author for each in found] == ["Ana", "sender", "sender"]


def test_a_code_file_is_anchored_to_its_own_path():
    (file,) = records("code", ref="./shop/carts.py", digest="1")
    assert (file.ref, file.files) == ("shop/carts.py", ["shop/carts.py"])


@pytest.mark.parametrize("kind", ["conversation", "documents"])
def test_a_blank_text_is_refused(kind):
    with pytest.raises(Invalid, match="blank"):
        records(kind, ref="a.md", text=" \n")
