"""The reader of each kind of item.

To add a kind of source, give its item a model and an entry in `ITEM_TYPES`, and write a reader.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import msgspec

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.models.code import CodeFile
from teamlore_core.models.jobs import Commit, Turn
from teamlore_core.models.memories import Kind, Note
from teamlore_core.paths import normal_path
from teamlore_core.sentences import clip
from teamlore_core.times import parse_time
from teamlore_engine.pipeline.drafts import (
    ITEM_TYPES,
    Draft,
    Submission,
    draft_note,
    new_record,
    thread_of,
    tidy_files,
)
from teamlore_engine.text.classification import assign_tags, recognise
from teamlore_engine.text.commits import without_trailers
from teamlore_engine.text.entities import find_files
from teamlore_workers.readers.documents import read_document


def read(kind: Kind, payload: str, submission: Submission, position: int = 0) -> list[Draft]:
    """Return the memories in one item of a job. `payload` is the redacted item as JSON."""
    item = msgspec.json.decode(payload, type=ITEM_TYPES[kind])
    return READERS[kind](item, dataclasses.replace(submission, position=position))


def _read_note(note: Note, submission: Submission) -> list[Draft]:
    return [draft_note(note, submission)]


def _read_turn(turn: Turn, submission: Submission) -> list[Draft]:
    content = normal_text(turn.text).strip()
    recognised = recognise(content)
    record = new_record(
        "conversation",
        turn,
        submission,
        parse_time(turn.at, "at") if turn.at else None,
        content=content,
        tags=assign_tags(content, recognised, "conversation"),
        recognised_as=recognised,
        files=tidy_files(find_files(content)),
        author=turn.speaker,
        thread=thread_of(turn),
    )
    # Turns with one time keep the order in which they were sent. The offset keeps times positive.
    record.sequence = f"{record.valid_from + 2**56:019}{submission.at:019}{submission.position:04}"
    return [Draft(record)]


def _read_commit(commit: Commit, submission: Submission) -> list[Draft]:
    content = without_trailers(commit.message) or commit.ref
    recognised = recognise(content)
    record = new_record(
        "commits",
        commit,
        submission,
        parse_time(commit.at, "at") if commit.at else None,
        content=content,
        title=clip(content.partition("\n")[0], limits.TITLE_CHARS),
        tags=assign_tags(content, recognised, "code"),
        recognised_as=recognised,
        files=tidy_files(commit.files or ()),
        author=commit.author,
    )
    return [Draft(record)]


def _read_code(item: CodeFile, submission: Submission) -> list[Draft]:
    file = msgspec.structs.replace(item, ref=normal_path(item.ref))
    content = file.summary or file.ref
    record = new_record(
        "code", file, submission, None, content=content, tags=["code"], files=[file.ref]
    )
    return [Draft(record, body=msgspec.json.encode(file).decode(), code=file)]


READERS: dict[Kind, Callable[[Any, Submission], list[Draft]]] = {
    "notes": _read_note,
    "conversation": _read_turn,
    "documents": read_document,
    "commits": _read_commit,
    "code": _read_code,
}
