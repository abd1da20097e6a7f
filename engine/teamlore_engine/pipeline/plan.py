"""Decides what each draft is to the store: a new memory, a new version, a repeat or nothing."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile
from typing import Literal

from msgspec.structs import replace

from teamlore_core.limits import WHEN_CHARS
from teamlore_core.times import SECOND, UNDATED
from teamlore_engine.pipeline.drafts import Draft, tidy_files, tidy_tags
from teamlore_engine.pipeline.duplicates import gives_another_value, is_same_statement, plain_form
from teamlore_graph.database import View
from teamlore_graph.records import OVERRIDABLE, Record, encoded
from teamlore_graph.store import deletion, history, memories, relations

Outcome = Literal["created", "updated", "unchanged", "skipped"]

_CONFIDENCE_PER_CAPTURE = 0.05
_MAX_CAPTURED_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Step:
    """What to do with a draft. `record` is the memory as it will stand afterwards."""

    draft: Draft
    outcome: Outcome
    record: Record
    previous: Record | None = None
    # Its text is unchanged, but its chunks are not: newer readers read it, or it gained a `when`.
    is_rewritten: bool = False

    @property
    def writes(self) -> bool:
        return self.outcome in ("created", "updated") or self.is_rewritten


def plan_steps(view: View, drafts: Sequence[Draft], *, heed_tombstones: bool) -> list[Step]:
    """Match drafts against the store and against each other, without writing anything.

    With `heed_tombstones`, what was forgotten is skipped.
    """
    records = [draft.record for draft in drafts]
    stored = memories.having(view, "identity", (record.identity for record in records))
    similar = memories.possible_duplicates(view, [record for record in records if record.text_key])
    exported = memories.by_id(view, filter(None, (draft.origin for draft in drafts)))
    later = relations.later_neighbours(view, [each.id for each in similar])
    known: dict[str, dict[str, Record]] = defaultdict(dict)
    _index(known, sorted(stored + similar, key=lambda each: each.valid_from))
    excluded = _excluded(view, records) if heed_tombstones else set()
    steps: list[Step] = []
    for draft in drafts:
        new = draft.record
        match = _match(known, new) or _take_note(exported, draft)
        if match and new.ref is None and _changes_back(match, new, later.get(match.id, ()), steps):
            match = None
        step = _step(draft, match, new.id in excluded)
        if step.outcome != "skipped":
            _index(known, [step.record])
        steps.append(step)
    return steps


def revision_of(previous: Record, draft: Draft) -> Step:
    """Put the draft in the place of a stored memory, which keeps its id and its relations."""
    draft = dataclasses.replace(draft, record=_keep_overrides(previous, draft.record))
    new = draft.record
    record = replace(
        new,
        id=previous.id,
        # A proposal is new to its source when it is merged, which is how a rename is recognised.
        recorded_at=new.recorded_at if _is_merged(previous, new) else previous.recorded_at,
        valid_from=previous.valid_from if _keeps_its_date(previous, new) else new.valid_from,
        retired_at=new.retired_at or previous.retired_at,
        sequence=previous.sequence if previous.space == new.space else None,
        repeats=previous.repeats,
        evidence=new.evidence or previous.evidence,
        confirmed_files=previous.confirmed_files,
        created_by_job=previous.created_by_job,
        # The commit recomputes these.
        status=previous.status,
        valid_to=previous.valid_to,
        successor_id=previous.successor_id,
    )
    return Step(draft, "updated", record, previous)


def _keys(record: Record) -> list[str]:
    if record.identity:
        return [record.identity]
    keys = (record.text_key, record.wording_key) if record.takes_repeats else ()
    return [key for key in keys if key]


def _index(known: dict[str, dict[str, Record]], records: Iterable[Record]) -> None:
    for record in records:
        for key in _keys(record):
            known[key][record.id] = record


def _match(known: Mapping[str, Mapping[str, Record]], new: Record) -> Record | None:
    """Return the item with the same identity, or else the latest note that says the same."""
    found = (each for key in _keys(new) for each in reversed(list(known.get(key, {}).values())))
    return next((e for e in found if new.ref or is_same_statement(e.content, new.content)), None)


def _take_note(exported: dict[str, Record], draft: Draft) -> Record | None:
    """Return the note that a new record was written from. Only one record can take its place."""
    note = exported.pop(draft.origin or "", None)
    if not note or (note.kind, note.audience) != ("notes", draft.record.audience):
        return None
    # The file now says all the rest, but holds neither of these.
    return replace(note, overridden=["pinned", "when"])


def _changes_back(
    original: Record,
    repeat: Record,
    neighbours: Iterable[tuple[str, int, bool]],
    earlier: Sequence[Step],
) -> bool:
    """Say whether a repeat is a change back, as in a limit of 20, then 200, then 20 again."""
    # An import without dates may only have been run again, so it changes nothing back.
    if (repeat.dated or repeat.saved_singly) and any(
        at < repeat.valid_from and (contradicts or gives_another_value(text, repeat.content))
        for text, at, contradicts in neighbours
    ):
        return True
    # Notes of the same batch are not linked yet, so they are not among the neighbours.
    created = (step.record for step in earlier if step.outcome == "created")
    since = dropwhile(lambda each: each.id != original.id, created)
    return any(gives_another_value(each.content, repeat.content) for each in since)


def _excluded(view: View, records: Sequence[Record]) -> set[str]:
    """Return the ids of the drafts that were forgotten, or that someone has made private."""
    keys_by_id = {each.id: deletion.tombstone_keys(each) for each in records}
    found = deletion.tombstoned(view, chain(*keys_by_id.values()))
    found |= deletion.withheld(view, (each.identity for each in records))
    return {each.id for each in records if found & {each.identity, *keys_by_id[each.id]}}


def _step(draft: Draft, match: Record | None, excluded: bool) -> Step:
    """Decide what a draft is, given the stored memory that it matches, if any."""
    new = draft.record
    if match and new.ref is None and not _is_merged(match, new):
        return _repeat(match, draft)
    if match and new.candidate and _outranks(match, new):
        return Step(draft, "unchanged", match, match)
    is_outdated = match and (
        match.submitted_at > new.submitted_at
        or (new.from_side_branch and not match.from_side_branch)
    )
    # Saving it again revives a memory of a closed task, since branch names are reused.
    is_revived = match and match.ended_at and new.saved_singly
    if match and match.digest == new.digest and not (_is_merged(match, new) or is_revived):
        if is_outdated or not _has_better_metadata(match, new):
            return Step(draft, "unchanged", _resent(match, new), match)
        return _reread(match, draft)
    if excluded or is_outdated:
        return Step(draft, "skipped", match or new, match)
    return revision_of(match, draft) if match else Step(draft, "created", new)


def _outranks(stored: Record, candidate: Record) -> bool:
    """A person's verdict or wording stands, and so does the evidence that was joined to a point."""
    is_edited = stored.sent_fingerprint is not None
    return is_edited or (stored.candidate, candidate.candidate) != ("waiting", "waiting")


def _repeat(original: Record, draft: Draft) -> Step:
    new = draft.record
    record = _resent(original, new) if new.from_side_branch else _merge_repeat(original, new)
    if record.when == original.when:
        return Step(draft, "unchanged", record, original)
    record.submitted_at = max(original.submitted_at, new.submitted_at)
    draft = dataclasses.replace(draft, record=record)
    return Step(draft, "unchanged", record, original, is_rewritten=True)


def _is_merged(stored: Record, new: Record) -> bool:
    """Say whether a proposal from a side branch now comes from the main one."""
    return stored.from_side_branch and not new.from_side_branch


def _has_better_metadata(stored: Record, new: Record) -> bool:
    """Say whether newer readers, or a full clone's dates, tell more of an unchanged text."""
    return (
        stored.reader_version < new.reader_version
        or stored.valid_from == UNDATED != new.valid_from
        or (stored.stated_status == "superseded" and bool(new.retired_at) and not stored.retired_at)
    )


def _reread(stored: Record, draft: Draft) -> Step:
    """Update the metadata of an unchanged text, but keep its anchors and its sender."""
    anchors = () if draft.record.own_files else ("files", "touched", "baselines", "stale")
    same = (*anchors, "saved_by")
    resent = _resent(stored, draft.record)
    record = replace(draft.record, **{name: getattr(resent, name) for name in same})
    if record.author == draft.record.saved_by:  # Neither the text nor git names one.
        record.author = stored.author
    step = revision_of(stored, dataclasses.replace(draft, record=record))
    outcome: Outcome = "updated" if history.differences(stored, step.record) else "unchanged"
    return dataclasses.replace(step, outcome=outcome, is_rewritten=True)


def _keeps_its_date(stored: Record, new: Record) -> bool:
    """Say whether a new version, which states no date, keeps that of the stored one."""
    if new.dated or new.kind != "documents":
        return not new.dated
    # Git counts whole seconds. Any other time is that of an import by release 0.1.
    return not stored.dated and stored.valid_from != UNDATED and stored.valid_from % SECOND == 0


def _resent(stored: Record, new: Record) -> Record:
    """Return the stored memory after the same item has been sent again."""
    # A full clone knows which files came with a document, where a shallow one did not.
    learnt = [] if stored.own_files else [path for path in new.touched if path not in stored.files]
    touched = stored.touched or learnt
    is_branch_copy = new.from_side_branch and not stored.from_side_branch
    return replace(
        stored,
        # Its job may have been cancelled. A save takes over, and an import shares the work.
        link_job=stored.link_job and (new.job_id if new.saved_singly else stored.link_job),
        submitted_at=max(stored.submitted_at, 0 if is_branch_copy else new.submitted_at),
        files=tidy_files(stored.files + touched),
        touched=touched,
    )


def _merge_repeat(original: Record, repeat: Record) -> Record:
    """Count a repeat. Stated tags, files, rules and `when`s add up, and replace guesses."""
    both = (original, repeat)
    tagged = [each for each in both if each.own_tags] or [original]
    anchored = [each for each in both if each.own_files] or both
    return replace(
        original,
        updated_at=repeat.updated_at,
        repeats=original.repeats + 1,
        when=_both_whens(original.when, repeat.when),
        rules=encoded(original.check_rules + repeat.check_rules),
        confidence=_repeat_confidence(original, repeat),
        repeated_at=max(original.repeated_at or repeat.valid_from, repeat.valid_from),
        files=tidy_files(path for each in anchored for path in each.files),
        tags=tidy_tags(tag for each in tagged for tag in each.tags),
        own_files=original.own_files or repeat.own_files,
        own_tags=original.own_tags or repeat.own_tags,
    )


def _both_whens(first: str | None, second: str | None) -> str | None:
    """Keep both while they fit: a note that is written again was missed where it was needed."""
    if not (first and second):
        return first or second
    both = f"{first}; {second}"
    return first if plain_form(second) in plain_form(first) or len(both) > WHEN_CHARS else both


def _repeat_confidence(original: Record, repeat: Record) -> float:
    """Raise a captured memory's confidence: a little for a capture, fully for a person's save."""
    if not original.captured:
        return original.confidence
    gained = min(original.confidence + _CONFIDENCE_PER_CAPTURE, _MAX_CAPTURED_CONFIDENCE)
    return round(max(original.confidence, gained if repeat.captured else repeat.confidence), 2)


def with_overridden(record: Record, fields: Iterable[str]) -> Record:
    """Mark fields as set by a person, so that imports keep them."""
    may_be_replaced = record.ref or record.from_side_branch
    names = {*record.overridden, *fields} & OVERRIDABLE.keys() if may_be_replaced else set()
    return replace(record, overridden=sorted(names))


def _keep_overrides(stored: Record, new: Record) -> Record:
    """Carry the fields that a person has set over to a new version.

    An override ends once the source agrees with it, so that later imports count again.
    """
    kept = {
        name: values
        for name in stored.overridden
        if name not in new.overridden
        if (values := _override_values(stored, name)) != _override_values(new, name)
    }
    fields = {field: value for values in kept.values() for field, value in values.items()}
    return with_overridden(replace(new, **fields), kept)


def _override_values(record: Record, name: str) -> dict[str, object]:
    return {field: getattr(record, field) for field in OVERRIDABLE[name]}
