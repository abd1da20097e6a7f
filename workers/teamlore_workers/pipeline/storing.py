"""Decides what each draft means for the store, and writes that."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from teamlore_core.sentences import clip
from teamlore_graph.code.anchors import places_of
from teamlore_graph.database import View
from teamlore_graph.embedding.binding import Models
from teamlore_graph.records import Record
from teamlore_graph.store import (
    code,
    erasing,
    handles,
    lineage,
    memories,
    relations,
    retiring,
    writing,
)
from teamlore_graph.store.relations import Edge
from teamlore_graph.store.writing import Embedded
from teamlore_workers.extract.naming import names_of
from teamlore_workers.extract.references import EVIDENCE_CHARS
from teamlore_workers.pipeline.drafts import Draft, tidy_files, tidy_tags
from teamlore_workers.pipeline.embedding import embed

Outcome = Literal["created", "updated", "unchanged", "skipped"]

_GAIN_PER_CAPTURE = 0.05
_MOST_FOR_CAPTURES = 0.8


@dataclass(frozen=True)
class Step:
    """What to do with a draft. `record` is the memory as it will stand afterwards."""

    draft: Draft
    outcome: Outcome
    record: Record
    previous: Record | None = None

    @property
    def writes(self) -> bool:
        return self.outcome in ("created", "updated")


def plan(view: View, drafts: Sequence[Draft], *, heed_tombstones: bool) -> list[Step]:
    """Match drafts against the store and against each other."""
    records = [draft.record for draft in drafts]
    stored = memories.having(view, "identity", (record.identity for record in records))
    stored += memories.twins(view, [record for record in records if record.text_key])
    known = {key: record for record in stored for key in _keys(record)}
    marks = (mark for record in records for mark in erasing.marks_of(record))
    buried = erasing.buried(view, marks) if heed_tombstones else set()
    steps = []
    for draft in drafts:
        match = next((known[key] for key in _keys(draft.record) if key in known), None)
        step = _step(draft, match, not buried.isdisjoint(erasing.marks_of(draft.record)))
        if step.outcome != "skipped":
            known.update(dict.fromkeys(_keys(step.record), step.record))
        steps.append(step)
    return steps


def revision_of(previous: Record, draft: Draft) -> Step:
    """Put the draft in the place of a stored memory, which keeps its id and its relations."""
    # A proposal is new to its source when it is merged, which is how a rename is recognised.
    is_merged = _is_merged(previous, draft.record)
    record = replace(
        draft.record,
        id=previous.id,
        recorded_at=draft.record.recorded_at if is_merged else previous.recorded_at,
        valid_from=draft.record.valid_from if draft.record.dated else previous.valid_from,
        sequence=previous.sequence if previous.space == draft.record.space else None,
        repeats=previous.repeats,
        created_by_job=previous.created_by_job,
        # Settling works these out anew.
        status=previous.status,
        valid_to=previous.valid_to,
        successor_id=previous.successor_id,
    )
    return Step(draft, "updated", record, previous)


def commit(
    view: View, models: Models, steps: Sequence[Step], ready: Mapping[str, Embedded], by: str
) -> None:
    """Carry out the steps. `ready` holds what was embedded before the lock was taken."""
    written = {step.record.id: step for step in steps if step.writes}
    model = models.refresh(view) if written else models.current
    ready = {id_: each for id_, each in ready.items() if each.generation == model.index.generation}
    late = [step.draft for step in written.values() if step.draft.record.id not in ready]
    embedded = {**ready, **embed(model, late)}
    if written:
        writing.put(
            view,
            model.index,
            [
                dataclasses.replace(embedded[step.draft.record.id], record=step.record)
                for step in written.values()
            ],
        )
        lineage.record_edits(
            view, [(s.previous, s.record) for s in written.values() if s.previous], by
        )
    for step in steps:
        if step.outcome == "unchanged" and step.record != step.previous:
            writing.refresh(view, step.record)
    # After the refreshes, which would undo its marks on the memories that cite a new name.
    _name(view, list(written.values()))
    _anchor(view, [step for step in steps if step.outcome != "skipped"])
    _relate(view, [step for step in steps if step.outcome != "skipped"])


def _keys(record: Record) -> list[str]:
    if record.identity:
        return [record.identity]
    keys = (record.text_key, record.wording_key) if record.status == "current" else ()
    return [key for key in keys if key]


def _step(draft: Draft, match: Record | None, buried: bool) -> Step:
    new = draft.record
    if match and new.ref is None:
        return Step(draft, "unchanged", _refreshed(match, new), match)
    now_merged = match and _is_merged(match, new)
    # A branch's name may be used again. An import that is merely repeated revives nothing.
    is_revived = match and match.ended_at and new.saved_singly
    if match and match.digest == new.digest and not (now_merged or is_revived):
        # If an earlier job was cancelled before linking it, this one takes over.
        unlinked = match.link_job and new.job_id
        sent = (
            match.submitted_at
            if new.from_side_branch
            else max(match.submitted_at, new.submitted_at)
        )
        # A full clone knows which files came with a document, where a shallow one did not.
        touched = match.touched or [path for path in new.touched if path not in match.files]
        files = tidy_files(match.files + touched)
        kept = replace(match, link_job=unlinked, submitted_at=sent, files=files, touched=touched)
        return Step(draft, "unchanged", kept, match)
    is_outranked = match and (
        match.submitted_at > new.submitted_at
        or (new.from_side_branch and not match.from_side_branch)
    )
    if buried or is_outranked:
        return Step(draft, "skipped", match or new, match)
    return revision_of(match, draft) if match else Step(draft, "created", new)


def _is_merged(stored: Record, new: Record) -> bool:
    return stored.from_side_branch and not new.from_side_branch


def _refreshed(original: Record, repeat: Record) -> Record:
    kept_tags = original.tags if original.own_tags or not repeat.own_tags else []
    return replace(
        original,
        updated_at=repeat.updated_at,
        repeats=original.repeats + 1,
        confidence=_reinforced(original, repeat),
        repeated_at=max(original.repeated_at or repeat.valid_from, repeat.valid_from),
        files=tidy_files(original.files + repeat.files),
        tags=tidy_tags(kept_tags + (repeat.tags if repeat.own_tags else [])),
        own_files=original.own_files or (repeat.own_files and not original.files),
        own_tags=original.own_tags or repeat.own_tags,
    )


def _reinforced(original: Record, repeat: Record) -> float:
    """Each capture of the same finding counts for it, but never as much as a person's word."""
    if not original.captured:
        return original.confidence
    gained = min(original.confidence + _GAIN_PER_CAPTURE, _MOST_FOR_CAPTURES)
    return round(max(original.confidence, gained if repeat.captured else repeat.confidence), 2)


def _name(view: View, steps: Sequence[Step]) -> None:
    by_space: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for step in steps:
        if (names := names_of(step.record, step.draft.document)) or step.previous:
            by_space[step.record.space][step.record.id] = names
    for space, names_by_id in by_space.items():
        handles.set_names(view, space, names_by_id, steps[0].record.link_job)


def _anchor(view: View, steps: Sequence[Step]) -> None:
    by_space: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for step in steps:
        places, before = places_of(step.record), step.previous
        has_moved = before and before.space != step.record.space
        if places != (places_of(before) if before and not has_moved else set()):
            by_space[step.record.space][step.record.id] = places
    for space, places_by_id in by_space.items():
        handles.set_places(view, space, places_by_id)
    for space in {s.record.space for s in steps if s.writes and s.record.kind == "code"}:
        code.mark_changed(view, space)


def _relate(view: View, steps: Sequence[Step]) -> None:
    """Store the relations that callers sent along, and settle whom that retires."""
    unsettled = [step.record.id for step in steps if step.outcome == "updated"]
    reworded = {
        step.record.id: clip(step.record.content, EVIDENCE_CHARS)
        for step in steps
        if step.previous and step.previous.content != step.record.content
    }
    unsettled += relations.withdraw_comparisons(view, list(reworded))
    relations.requote(view, reworded)
    edges = [
        Edge(
            type=stated.type,
            source=step.record.id,
            target=stated.target,
            basis="caller",
            stated_in=step.record.id,
            origin="stated",
            confidence=1.0,
            evidence=clip(step.record.content, EVIDENCE_CHARS),
            partial=stated.partial,
        )
        for step in steps
        for stated in step.draft.relations
    ]
    relations.add(view, edges)
    retiring.settle(view, unsettled + [edge.source for edge in edges if edge.type == "SUPERSEDES"])
