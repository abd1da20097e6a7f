"""Drafts: memories that have been read from their items, but are not yet stored.

Notes are drafted here, because a request saves them directly. Other kinds of item are only
imported by jobs, and `teamlore_workers.readers` drafts them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec

from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.candidates import LEAST_CONFIDENCE
from teamlore_core.models.code import CodeFile
from teamlore_core.models.jobs import Commit, Document, Turn
from teamlore_core.models.memories import Kind, Note, Recognised
from teamlore_core.models.relations import StatedRelation
from teamlore_core.models.rules import CheckRule
from teamlore_core.paths import normal_path
from teamlore_core.rules import validate_rule
from teamlore_core.times import now, parse_time
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.pipeline.duplicates import plain_form, wording
from teamlore_engine.text.classification import assign_tags, recognise
from teamlore_engine.text.entities import find_files, find_symbols
from teamlore_graph import keys
from teamlore_graph.access import Caller
from teamlore_graph.records import Record, encoded

AnyItem = Note | Turn | Document | Commit | CodeFile
ITEM_TYPES: dict[Kind, type[AnyItem]] = {
    "notes": Note,
    "conversation": Turn,
    "documents": Document,
    "commits": Commit,
    "code": CodeFile,
}

# Confidence scales a ranking, so what an agent captured ranks below what people wrote.
_CAPTURED_CONFIDENCE = 0.6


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
    # The place in its request of the item that is being read.
    position: int = 0

    @classmethod
    def of(cls, caller: Caller, namespace_id: str, job_id: str, source: str | None = None) -> Self:
        return cls(namespace_id, caller.user.id, caller.user.name, source, job_id, now())

    def space_for(self, item: AnyItem | Record) -> str:
        """Return the sender's private space for what is personal, and otherwise the shared one."""
        if isinstance(item, Note | Record) and (
            item.scope == "personal"
            or item.lifetime == "session"
            or (isinstance(item, Note) and item.in_review)
        ):
            return keys.private_space(self.namespace_id, self.user_id)
        return self.namespace_id


@dataclass
class Draft:
    """A record, with its whole text in `body` if that is longer than its content."""

    record: Record
    body: str | None = None
    document: ParsedDocument | None = None
    code: CodeFile | None = None
    relations: list[StatedRelation] = field(default_factory=list)
    # The id of the note that this document was exported from.
    origin: str | None = None


def draft_note(note: Note, submission: Submission) -> Draft:
    content = note.content if note.verbatim else normal_text(note.content).strip()
    recognised = "decision" if note.captured == "decision" else recognise(content)
    title = tidy_line(note.title)
    tags = tidy_tags(note.tags) if note.tags else guess_tags(title, content, recognised)
    state = "waiting" if note.confidence >= LEAST_CONFIDENCE else "dormant"
    record = new_record(
        "notes",
        note,
        submission,
        parse_time(note.valid_from, "valid_from") if note.valid_from else None,
        content=content,
        title=title,
        when=tidy_line(note.when),
        tags=tags,
        recognised_as=recognised,
        own_tags=bool(note.tags),
        files=tidy_files(note.files or find_files(content)),
        own_files=bool(note.files),
        symbols=find_symbols(content),
        rules=encoded(note.rules or ()),
        evidence=encoded(note.evidence or ()),
        candidate=state if note.evidence else None,
        scope="personal" if note.in_review else note.scope,
        captured=note.captured,
        in_review=note.in_review,
        worktree=note.worktree,
        lifetime=note.lifetime,
        task=note.task,
        session=note.session,
        confidence=min(note.confidence, _CAPTURED_CONFIDENCE if note.captured else 1.0),
        stated_status=note.status,
    )
    return Draft(with_text_keys(record), relations=note.relations)


def redraft(record: Record, body: str | None) -> Draft:
    """Return the draft of a stored memory, to write it again after an edit, reindex or restore."""
    if record.kind == "code":
        return Draft(record, body, code=msgspec.json.decode(body or "", type=CodeFile))
    return Draft(record, body, ParsedDocument(record.ref or "", body) if body else None)


def new_record(
    kind: Kind, item: AnyItem, submission: Submission, valid_from: int | None, **fields: Any
) -> Record:
    """Return the record of an item. `fields` are what was read from it."""
    validate(item)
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


def validate(item: AnyItem | Record) -> None:
    """Raise Invalid for what the item's type alone cannot rule out."""
    may_be_blank = isinstance(item, Commit) or (isinstance(item, Note) and item.verbatim)
    if not may_be_blank and not normal_text(_text_of(item)).strip():
        raise Invalid("Its text is blank.")
    lifetime = item.lifetime if isinstance(item, Note | Record) else "persistent"
    if lifetime != "persistent" and not getattr(item, lifetime):
        raise Invalid(f"A memory with the lifetime `{lifetime}` needs `{lifetime}`.")
    if isinstance(item, Note) and item.evidence and (item.relations or lifetime != "persistent"):
        raise Invalid("A note with `evidence` is a candidate: persistent, and without relations.")
    if isinstance(item, Note | Record):
        validate_rules(item.check_rules if isinstance(item, Record) else item.rules or ())


def validate_rules(rules: Iterable[CheckRule]) -> None:
    for number, rule in enumerate(rules, start=1):
        try:
            validate_rule(rule)
        except Invalid as error:
            raise Invalid(f"Rule {number} cannot be used: {error}.") from None


def fingerprint(item: AnyItem, submission: Submission) -> str:
    """Return the hash by which a forgotten item is recognised if it is sent again.

    A turn or a commit is only the same item if it also comes from the same place.
    """
    place: tuple[str | None, ...] = ()
    if isinstance(item, Turn | Commit):
        place = (submission.source, thread_of(item), item.ref)
    return text_fingerprint(submission.space_for(item), _text_of(item), *place)


def text_fingerprint(space: str, text: str, *place: str | None) -> str:
    return keys.derived_key(space, plain_form(normal_text(text)), *place)


def with_text_keys(record: Record) -> Record:
    """Give a note the hashes by which its duplicates find it. One with a ref needs none."""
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


def thread_of(item: AnyItem) -> str | None:
    return str(item.thread) if isinstance(item, Turn) and item.thread is not None else None


def guess_tags(title: str | None, content: str, recognised: Recognised | None) -> list[str]:
    return assign_tags(f"{title or ''}\n{content}", recognised)


def tidy_line(text: str | None) -> str | None:
    return " ".join((text or "").split()) or None


def tidy_tags(tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(tag.strip().lower() for tag in tags if tag.strip()))


def tidy_files(paths: Iterable[str]) -> list[str]:
    tidied = dict.fromkeys(normal_path(path) for path in paths if path.strip())
    return list(tidied)[: limits.FILES_PER_MEMORY]


def _text_of(item: AnyItem | Record) -> str:
    if isinstance(item, Note | Record):
        return item.content
    if isinstance(item, CodeFile):
        return f"{item.ref} {item.digest}"
    return item.message if isinstance(item, Commit) else item.text
