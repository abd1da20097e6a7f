"""Carries out a plan: writes the memories, their aliases, anchors and stated relations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from teamlore_core.errors import Conflict, Invalid
from teamlore_core.limits import EVIDENCE_CHARS, GLOBS_PER_MEMORY
from teamlore_core.models.relations import StatedRelation
from teamlore_core.paths import alternatives_of, is_glob
from teamlore_core.text import clip
from teamlore_engine.codemap.anchors import anchor_keys
from teamlore_engine.embedding.models import EmbeddingModel, EmbeddingModels
from teamlore_engine.pipeline.aliases import aliases_of
from teamlore_engine.pipeline.plan import Step
from teamlore_engine.pipeline.vectors import embed
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import aliases, code, deletion, history, memories, relations, statuses
from teamlore_graph.store.memories import Embedded
from teamlore_graph.store.relations import Edge


def commit_steps(
    view: View,
    models: EmbeddingModels,
    steps: Sequence[Step],
    ready: Mapping[str, Embedded],
    by: str,
) -> list[Record]:
    """Carry out the steps, and return the memories that this makes current again.

    Hold the lock. `ready` holds what was embedded before it was taken, and `by` is the user.
    """
    steps = [step for step in steps if step.outcome != "skipped"]
    written = _written(steps)
    for step in steps:
        _limit_globs(step)
    model = models.refresh(view) if written else models.current
    late = [s.draft for s in written if not _suits(ready.get(s.draft.record.id), s.record, model)]
    embedded = {**ready, **embed(model, late)}
    if written:
        versions = [replace(embedded[s.draft.record.id], record=s.record) for s in written]
        memories.put(view, model.index, versions)
        # A note that has become a record must not be imported or drawn again beside it.
        converted = (s.previous for s in written if s.previous and s.previous.kind != s.record.kind)
        deletion.add_tombstones(view, converted)
        history.record_edits(view, [(s.previous, s.record) for s in written if s.previous], by)
    last = {step.record.id: step.record for step in steps}
    for step in steps:
        if step.outcome == "unchanged" and not step.writes and step.record != step.previous:
            memories.store_repeat(view, last[step.record.id])
    # A new alias marks the memories that cite it for linking. Storing a repeat would undo that.
    store_aliases(view, steps)
    _store_relations(view, steps, by)
    changed = [step.record.id for step in steps if _may_change_statuses(step)]
    return statuses.recompute(view, changed)


def _globs_of(record: Record | None) -> set[str]:
    if record is None:
        return set()
    in_rules = (path for rule in record.check_rules for path in (*rule.paths, *rule.except_paths))
    return set(filter(is_glob, chain(record.files, in_rules)))


def _limit_globs(step: Step) -> None:
    """Every check by anyone matches these, so one memory must not make that slow."""
    globs = _globs_of(step.record)
    totals = accumulate(map(alternatives_of, globs))
    if globs - _globs_of(step.previous) and any(total > GLOBS_PER_MEMORY for total in totals):
        raise Invalid(
            f"A memory may have at most {GLOBS_PER_MEMORY:,} globs, counting each alternative in "
            "braces. Name folders instead."
        )


def _suits(ready: Embedded | None, record: Record, model: EmbeddingModel) -> bool:
    """Say whether chunks still hold. The plan may have kept a title or `when` that a person set."""
    if ready is None or ready.generation != model.index.generation:
        return False
    return (ready.record.title, ready.record.when) == (record.title, record.when)


def store_aliases(view: View, steps: Sequence[Step]) -> None:
    """Store the names by which the memories are cited, and the places where they are anchored."""
    written = _written(steps)
    for space in {step.record.space for step in steps}:
        names = {
            step.record.id: own
            for step in written
            if step.record.space == space
            if (own := aliases_of(step.record, step.draft.document)) or step.previous
        }
        if names:
            aliases.set_names(view, space, names, written[0].record.link_job)
        moved = (s.record for s in steps if s.record.space == space and _changes_anchors(s))
        aliases.set_anchors(view, space, {record.id: anchor_keys(record) for record in moved})
    for space in {step.record.space for step in written if step.record.kind == "code"}:
        code.mark_changed(view, space)


def _written(steps: Sequence[Step]) -> list[Step]:
    """Of several versions of one memory, only the last is written."""
    return list({step.record.id: step for step in steps if step.writes}.values())


def _changes_anchors(step: Step) -> bool:
    before = step.previous
    stored = anchor_keys(before) if before and before.space == step.record.space else set()
    return anchor_keys(step.record) != stored


def _store_relations(view: View, steps: Sequence[Step], by: str) -> None:
    """Store the relations that were sent along, and update those of memories that were reworded."""
    reworded = {
        step.record.id: clip(step.record.content, EVIDENCE_CHARS)
        for step in steps
        if step.previous and step.previous.content != step.record.content
    }
    relations.requote(view, reworded)
    edges = []
    for step in steps:
        for stated in step.draft.relations:
            edge = _edge(step.record, stated)
            if stated.type == "SUPERSEDES" and stated.target == step.record.id:
                raise Conflict("That says the same as this memory. Write what holds instead.")
            if stated.type == "SUPERSEDES" and not stated.partial:
                require_supersedable(view, step.record, memories.get(view, stated.target), by)
                relations.add(view, [edge])  # At once, as a later step may name the same target.
            else:
                edges.append(edge)
    relations.add(view, edges)


def _may_change_statuses(step: Step) -> bool:
    supersedes = any(stated.type == "SUPERSEDES" for stated in step.draft.relations)
    return supersedes or bool(step.writes and (step.previous or step.record.retired_at))


def _edge(source: Record, stated: StatedRelation) -> Edge:
    return Edge(
        type=stated.type,
        source=source.id,
        target=stated.target,
        basis="caller",
        stated_in=source.id,
        evidence=clip(source.content, EVIDENCE_CHARS),
        partial=stated.partial,
    )


def require_version(stored: Record | None, version: str | None) -> None:
    """Raise Conflict if the caller names a version, and the memory no longer has it."""
    if version is not None and (stored is None or stored.version != version):
        raise Conflict("Someone changed the memory meanwhile. Read it again, then retry.")


def require_supersedable(view: View, source: Record, target: Record, by: str) -> None:
    """Raise Conflict if this would undo what someone else has decided. Hold the lock."""
    successors_of = statuses.successors_of(view, [source.id, target.id])
    for successor in successors_of[source.id]:
        if target.id in (successor.id, source.successor_id):
            raise already_superseded(view, source, successor)
    successors = successors_of[target.id]
    # Texts are compared, since a successor that moves to another file or branch gets a new id.
    if successors and all(each.content != source.content for each in successors):
        raise already_superseded(view, target, successors[0])
    dismisser = relations.dismissed_by(view, "CONTRADICTS", source.id, target.id)
    if dismisser not in (None, by) and not successors:
        raise Conflict(
            f"{dismisser} has already settled that both memories hold. To overrule that, first "
            f"link them as contradicting: teamlore link {source.id} contradicts {target.id}"
        )


def already_superseded(view: View, record: Record, successor: Record) -> Conflict:
    relation = relations.between(view, "SUPERSEDES", successor, record)
    return Conflict(
        f"“{record.label}” has already been superseded by “{successor.label}” ({successor.id}), "
        f"on the word of {relation.confirmed_by or successor.saved_by}. Supersede that one "
        f"instead, or first remove the relation: teamlore unlink {relation.id}"
    )
