"""Turns redacted items into records that are ready to be chunked and stored."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.code import CodeFile
from teamlore_core.models.jobs import Commit, Document, Turn
from teamlore_core.models.memories import Kind, Note
from teamlore_core.models.relations import StatedRelation
from teamlore_core.paths import normal_path
from teamlore_core.sentences import clip
from teamlore_core.times import now, parse_time
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline.documents import record_fields
from teamlore_engine.pipeline.duplicates import plain_form, wording
from teamlore_engine.text.classification import assign_tags, recognise
from teamlore_engine.text.commits import without_trailers
from teamlore_engine.text.entities import find_files, find_symbols
from teamlore_graph import keys
from teamlore_graph.records import Record

AnyItem = Note | Turn | Document | Commit | CodeFile
ITEM_TYPES: dict[Kind, type[AnyItem]] = {
    "notes": Note,
    "conversation": Turn,
    "documents": Document,
    "commits": Commit,
    "code": CodeFile,
}

# Confidence scales a ranking, so what an agent captured ranks below what people wrote.
CAPTURED_CONFIDENCE = 0.6


@dataclass(frozen=True)
class Submission:
    """Who sent items, where to, and when."""

    namespace_id: str
    user_id: str
    user_name: str
    source: str | None
    job_id: str
    at: int
    side_branch: bool = False

    def space_for(self, item: AnyItem | Record) -> str:
        if isinstance(item, Note | Record) and (
            item.scope == "personal"
            or item.lifetime == "session"
            or (isinstance(item, Note) and item.in_review)
        ):
            return keys.private_space(self.namespace_id, self.user_id)
        return self.namespace_id


@dataclass
class Draft:
    record: Record
    body: str | None = None
    document: ParsedDocument | None = None
    code: CodeFile | None = None
    relations: list[StatedRelation] = field(default_factory=list)


def decode(kind: Kind, payload: str) -> AnyItem:
    item: AnyItem = msgspec.json.decode(payload, type=ITEM_TYPES[kind])
    return item


def check(item: AnyItem | Record) -> None:
    """Raise Invalid for what the item's type alone cannot rule out."""
    may_be_blank = isinstance(item, Commit) or (isinstance(item, Note) and item.verbatim)
    if not may_be_blank and not normal_text(_text_of(item)).strip():
        raise Invalid("Its text is blank.")
    lifetime = item.lifetime if isinstance(item, Note | Record) else "persistent"
    if lifetime != "persistent" and not getattr(item, lifetime):
        raise Invalid(f"A memory with the lifetime `{lifetime}` needs `{lifetime}`.")


def draft(item: AnyItem, submission: Submission, position: int = 0) -> Draft:
    check(item)
    if isinstance(item, Note):
        return _note(item, submission)
    if isinstance(item, Turn):
        return _turn(item, submission, position)
    if isinstance(item, Commit):
        return _commit(item, submission)
    if isinstance(item, CodeFile):
        return _code(item, submission)
    return _document(item, submission)


def redraft(record: Record, body: str | None) -> Draft:
    """Return a draft that stores a changed record anew."""
    if record.kind == "code":
        return Draft(record, body=body, code=msgspec.json.decode(body or "", type=CodeFile))
    return Draft(
        record, body=body, document=ParsedDocument(record.ref or "", body) if body else None
    )


def fingerprint(item: AnyItem, submission: Submission) -> str:
    """Return what a tombstone is matched by: the text, and for a turn or commit its place."""
    place: tuple[str | None, ...] = ()
    if isinstance(item, Turn | Commit):
        place = (submission.source, _thread(item) if isinstance(item, Turn) else None, item.ref)
    return text_fingerprint(submission.space_for(item), _text_of(item), *place)


def text_fingerprint(space: str, text: str, *place: str | None) -> str:
    return keys.derived_key(space, plain_form(normal_text(text)), *place)


def with_text_keys(record: Record) -> Record:
    """Give a note the keys by which its duplicates find it. An item with a ref has none."""
    if record.ref is not None or record.ended_at:
        return record
    task = record.task if record.lifetime == "task" else None
    among = (record.audience, record.scope, record.lifetime, task)
    phrases = wording(record.content)
    return msgspec.structs.replace(
        record,
        text_key=keys.derived_key(*among, plain_form(record.content)),
        wording_key=phrases and keys.derived_key(*among, phrases),
    )


def tidy_tags(tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(tag.strip().lower() for tag in tags if tag.strip()))


def tidy_files(paths: Iterable[str]) -> list[str]:
    tidied = dict.fromkeys(normal_path(path) for path in paths if path.strip())
    return list(tidied)[: limits.FILES_PER_MEMORY]


def _note(note: Note, submission: Submission) -> Draft:
    content = note.content if note.verbatim else normal_text(note.content).strip()
    recognised = "decision" if note.captured == "decision" else recognise(content)
    title = " ".join((note.title or "").split()) or None
    record = _record(
        "notes",
        note,
        submission,
        parse_time(note.valid_from, "valid_from") if note.valid_from else None,
        content=content,
        title=title,
        tags=tidy_tags(note.tags)
        if note.tags
        else assign_tags(f"{title or ''}\n{content}", recognised),
        recognised_as=recognised,
        own_tags=bool(note.tags),
        files=tidy_files(note.files or find_files(content)),
        own_files=bool(note.files),
        symbols=find_symbols(content),
        scope="personal" if note.in_review else note.scope,
        captured=note.captured,
        in_review=note.in_review,
        worktree=note.worktree,
        lifetime=note.lifetime,
        task=note.task,
        session=note.session,
        confidence=min(note.confidence, CAPTURED_CONFIDENCE if note.captured else 1.0),
        stated_status=note.status,
    )
    return Draft(with_text_keys(record), relations=note.relations)


def _turn(turn: Turn, submission: Submission, position: int) -> Draft:
    content = normal_text(turn.text).strip()
    recognised = recognise(content)
    record = _record(
        "conversation",
        turn,
        submission,
        parse_time(turn.at, "at") if turn.at else None,
        content=content,
        tags=assign_tags(content, recognised, "conversation"),
        recognised_as=recognised,
        files=tidy_files(find_files(content)),
        author=turn.speaker,
        thread=_thread(turn),
    )
    # Turns with one time keep the order in which they were sent. The offset keeps times positive.
    record.sequence = f"{record.valid_from + 2**56:019}{submission.at:019}{position:04}"
    return Draft(record)


def _commit(commit: Commit, submission: Submission) -> Draft:
    content = without_trailers(commit.message) or commit.ref
    recognised = recognise(content)
    record = _record(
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
    return Draft(record)


def _document(item: Document, submission: Submission) -> Draft:
    # Without `at`, `author` and `files`, which differ between a shallow clone and a full one.
    plain = Document(ref=normal_path(item.ref), text=normal_text(item.text))
    document = ParsedDocument(plain.ref, plain.text)
    fields = record_fields(item, document, submission.source)
    named = tidy_files(fields["files"])
    touched = [path for path in tidy_files(item.files or ()) if path not in named]
    fields.update(files=tidy_files(named + touched), touched=touched)
    record = _record("documents", plain, submission, **fields)
    return Draft(record, body=plain.text, document=document)


def _code(item: CodeFile, submission: Submission) -> Draft:
    file = msgspec.structs.replace(item, ref=normal_path(item.ref))
    record = _record(
        "code",
        file,
        submission,
        None,
        content=file.summary or file.ref,
        tags=["code"],
        files=[file.ref],
    )
    return Draft(record, body=msgspec.json.encode(file).decode(), code=file)


def _record(
    kind: Kind, item: AnyItem, submission: Submission, valid_from: int | None, **fields: Any
) -> Record:
    recorded_at = now()
    fields["author"] = fields.get("author") or submission.user_name
    fields.setdefault("dated", valid_from is not None)
    status = fields.get("stated_status", "current")
    is_unmerged = submission.side_branch and status == "current"
    fields["status"] = fields["stated_status"] = "proposed" if is_unmerged else status
    return Record(
        id=keys.new_id(),
        space=submission.space_for(item),
        kind=kind,
        ref=item.ref,
        source=submission.source,
        saved_by=submission.user_name,
        valid_from=submission.at if valid_from is None else valid_from,
        recorded_at=recorded_at,
        updated_at=recorded_at,
        submitted_at=submission.at,
        job_id=submission.job_id,
        created_by_job=submission.job_id,
        link_job=submission.job_id,
        from_side_branch=submission.side_branch,
        digest=keys.derived_key(item),
        fingerprint=fingerprint(item, submission),
        **fields,
    )


def _thread(turn: Turn) -> str | None:
    return None if turn.thread is None else str(turn.thread)


def _text_of(item: AnyItem | Record) -> str:
    if isinstance(item, Note | Record):
        return item.content
    if isinstance(item, CodeFile):
        return f"{item.ref} {item.digest}"
    return item.message if isinstance(item, Commit) else item.text
