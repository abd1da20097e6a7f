"""Resolves mentions to memories, and turns all the mentions of one target into a relation."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from teamlore_core.models.relations import Origin
from teamlore_core.sentences import clip
from teamlore_graph.records import Record
from teamlore_graph.store.relations import Edge
from teamlore_workers.extract import dependence
from teamlore_workers.extract.cues import Reading, read_cue
from teamlore_workers.extract.mentions import Mention

EVIDENCE_CHARS = 400

_PRECEDENCE = ("SUPERSEDES", "CONTRADICTS", "DEPENDS_ON", "INFLUENCES", "RELATED_TO")


def reference_edges(
    citer: Record, mentions: Sequence[Mention], bearers: Mapping[str, list[Record]]
) -> Iterator[Edge]:
    cited = resolved(citer, mentions, bearers)
    for target, each in cited:
        reading, mention = min(((read_cue(m, citer), m) for m in each), key=_precedence)
        origin: Origin = "stated"
        if reading.type == "RELATED_TO" and citer.kind == "documents":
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


def resolved(
    citer: Record, mentions: Sequence[Mention], bearers: Mapping[str, list[Record]]
) -> list[tuple[Record, list[Mention]]]:
    """Return each memory that is cited, with its mentions."""
    by_target: dict[str, tuple[Record, list[Mention]]] = {}
    for mention in mentions:
        target = _resolve(citer, mention, bearers)
        if target and target.id != citer.id:
            by_target.setdefault(target.id, (target, []))[1].append(mention)
    return list(by_target.values())


def _precedence(read: tuple[Reading, Mention]) -> tuple[int, int, float]:
    reading = read[0]
    # "In part" anywhere outweighs "supersedes" elsewhere, which outweighs "will supersede".
    extent = ("part", "whole", "planned").index(reading.extent)
    return _PRECEDENCE.index(reading.type), extent, -reading.confidence


def _resolve(citer: Record, mention: Mention, bearers: Mapping[str, list[Record]]) -> Record | None:
    """Return the nearest memory that bears one of the handles, unless two are equally near."""
    found = [
        ((_distance(citer, record), rank), record)
        for rank, handle in enumerate(mention.handles)
        for record in bearers.get(handle, ())
        if record.audience in (citer.audience, citer.space)
    ]
    if not found:
        return None
    # A path is exact, wherever it leads; a number or a title may be reused by another series.
    exact = [each for each in found if mention.handles[each[0][1]].startswith("path:")]
    best = min(key for key, _ in exact or found)
    nearest = {record.id: record for key, record in exact or found if key == best}
    return next(iter(nearest.values())) if len(nearest) == 1 else None


def _distance(citer: Record, other: Record) -> int:
    if other.source != citer.source:
        return 2
    return int(posixpath.dirname(other.ref or "") != posixpath.dirname(citer.ref or ""))
