"""Resolves mentions to memories, and turns all the mentions of one target into a relation."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from teamlore_core.limits import EVIDENCE_CHARS
from teamlore_core.models.relations import Origin
from teamlore_core.sentences import clip
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.metadata.status import UNFILLED
from teamlore_engine.documents.refs import split_ref
from teamlore_engine.pipeline import aliases
from teamlore_engine.pipeline.mentions import Mention
from teamlore_graph.records import Record
from teamlore_graph.store.relations import Edge
from teamlore_workers.extract import dependence
from teamlore_workers.extract.cues import Reading, read_cue, stated_supersession

_NAME_CHARS = 60
_PRECEDENCE = ("SUPERSEDES", "CONTRADICTS", "DEPENDS_ON", "INFLUENCES", "RELATED_TO")


def reference_edges(
    citer: Record, mentions: Sequence[Mention], bearers: Mapping[str, list[Record]]
) -> Iterator[Edge]:
    cited = cited_records(citer, mentions, bearers)
    for target, each in cited:
        readings = [(_reading(citer, mention, target), mention) for mention in each]
        reading, mention = min(readings, key=_precedence)
        origin: Origin = "stated"
        if citer.kind == "documents" and all(read.may_depend for read, _ in readings):
            chance = dependence.probability(dependence.features(citer, target, each, len(cited)))
            if chance >= dependence.THRESHOLD:
                reading, origin = Reading("DEPENDS_ON", round(chance, 2)), "rule"
                mention = dependence.most_telling(each)
        if reading.type == "SUPERSEDES" and citer.kind == "commits":
            if target.valid_from > citer.valid_from and target.kind == "commits":
                continue  # A later commit with the same subject, not the one reverted.
            if target.kind != "commits":  # It tells of editing a record, which speaks for itself.
                reading = Reading("RELATED_TO", reading.confidence)
        ends = (target.id, citer.id) if reading.reversed else (citer.id, target.id)
        yield Edge(
            type=reading.type,
            source=ends[0],
            target=ends[1],
            basis="reference",
            stated_in=citer.id,
            origin=origin,
            confidence=reading.confidence,
            evidence=clip(mention.sentence, EVIDENCE_CHARS),
            partial=reading.extent != "whole",
        )


def cited_records(
    citer: Record, mentions: Sequence[Mention], bearers: Mapping[str, list[Record]]
) -> list[tuple[Record, list[Mention]]]:
    """Return each memory that is cited, with its mentions."""
    by_target: dict[str, tuple[Record, list[Mention]]] = {}
    for mention in mentions:
        target = _resolve(citer, mention, bearers)
        if target and target.id != citer.id:
            by_target.setdefault(target.id, (target, []))[1].append(mention)
    return list(by_target.values())


def unlinked_supersessions(
    citer: Record,
    document: ParsedDocument,
    mentions: Sequence[Mention],
    bearers: Mapping[str, list[Record]],
) -> list[str]:
    """Return the other end, as it is written, of each stated supersession that made no edge."""
    lost, accounted = [], set()
    for mention in mentions:
        is_blank = UNFILLED.match(mention.written) or UNFILLED.match(mention.block.text.plain)
        if read_cue(mention, citer).type != "SUPERSEDES" or (is_blank and mention.in_header):
            continue
        target = _resolve(citer, mention, bearers)
        is_linked = target and target.id != citer.id and _is_certain(citer, mention, target)
        if is_linked or not mention.is_guess:
            accounted.add(id(mention.block))
            lost += [] if is_linked else [mention.written]
    # The words may also be ones in which no reference was recognised.
    for section in () if document.is_scaffolding else document.sections:
        for block in section.blocks:
            if block.kind != "code" and id(block) not in accounted:
                lost += filter(None, [stated_supersession(section, block)])
    return list(dict.fromkeys(clip(each, _NAME_CHARS) for each in lost))


def _reading(citer: Record, mention: Mention, target: Record) -> Reading:
    reading = read_cue(mention, citer)
    is_doubtful = reading.type == "SUPERSEDES" and not _is_certain(citer, mention, target)
    return Reading("RELATED_TO", 0.5) if is_doubtful else reading


def _is_certain(citer: Record, mention: Mention, target: Record) -> bool:
    """A record's bare "ADR-2" is of its own series, even if only another's has been imported."""
    if citer.kind != "documents" or not aliases.is_reused(mention.aliases[0]):
        return True
    has_no_series = aliases.number_of(citer) is None and citer.source == target.source
    return has_no_series or aliases.series_of(citer) == aliases.series_of(target)


def _precedence(read: tuple[Reading, Mention]) -> tuple[int, int, float]:
    reading = read[0]
    # "In part" anywhere outweighs "supersedes" elsewhere, which outweighs "will supersede".
    extent = ("part", "whole", "planned").index(reading.extent)
    return _PRECEDENCE.index(reading.type), extent, -reading.confidence


def _resolve(citer: Record, mention: Mention, bearers: Mapping[str, list[Record]]) -> Record | None:
    """Return the nearest memory that bears one of the handles, unless two are equally near."""
    found = [
        ((_distance(citer, record), rank), record)
        for rank, handle in enumerate(mention.aliases)
        for record in bearers.get(handle, ())
        if record.audience in (citer.audience, citer.space)
    ]
    if not found:
        return None
    # A path is exact, wherever it leads; a number or a title may be reused by another series.
    exact = [each for each in found if mention.aliases[each[0][1]].startswith("path:")]
    best = min(key for key, _ in exact or found)
    nearest = {record.id: record for key, record in exact or found if key == best}
    return next(iter(nearest.values())) if len(nearest) == 1 else None


def _distance(citer: Record, other: Record) -> int:
    if other.source != citer.source:
        return 3
    if posixpath.dirname(other.ref or "") != posixpath.dirname(citer.ref or ""):
        return 1 + (aliases.series_of(other) != aliases.series_of(citer))
    # Two logs in one folder each number their own entries.
    return -(split_ref(other.ref or "")[0] == split_ref(citer.ref or "")[0])
