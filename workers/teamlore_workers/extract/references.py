"""Resolves mentions to memories, and makes one relation of all the mentions of each."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from teamlore_core.limits import EVIDENCE_CHARS
from teamlore_core.models.relations import Origin
from teamlore_core.text import clip
from teamlore_engine.documents.document import ParsedDocument
from teamlore_engine.documents.metadata.status import UNFILLED
from teamlore_engine.documents.refs import split_ref
from teamlore_engine.pipeline import aliases
from teamlore_engine.pipeline.mentions import Mention
from teamlore_graph.records import Record
from teamlore_graph.store.relations import Edge
from teamlore_workers.extract import dependence
from teamlore_workers.extract.cues import Cue, read_cue, stated_supersession

# The memories that each alias may refer to.
ByAlias = Mapping[str, list[Record]]

_NAME_CHARS = 60
_PRECEDENCE = ("SUPERSEDES", "CONTRADICTS", "DEPENDS_ON", "INFLUENCES", "RELATED_TO")


def reference_edges(
    citer: Record, mentions: Sequence[Mention], by_alias: ByAlias
) -> Iterator[Edge]:
    cited = cited_records(citer, mentions, by_alias)
    for target, each in cited:
        cues = [(_cue(citer, mention, target), mention) for mention in each]
        cue, mention = min(cues, key=_precedence)
        origin: Origin = "stated"
        if citer.kind == "documents" and all(cue.may_depend for cue, _ in cues):
            chance = dependence.probability(dependence.features(citer, target, each, len(cited)))
            if chance >= dependence.THRESHOLD:
                cue, origin = Cue("DEPENDS_ON", round(chance, 2)), "rule"
                mention = dependence.best_evidence(each)
        if cue.type == "SUPERSEDES" and citer.kind == "commits":
            if target.valid_from > citer.valid_from and target.kind == "commits":
                continue  # A later commit with the same subject, not the one reverted.
            if target.kind != "commits":  # A commit that edits a record does not replace it.
                cue = Cue("RELATED_TO", cue.confidence)
        yield Edge(
            type=cue.type,
            source=target.id if cue.reversed else citer.id,
            target=citer.id if cue.reversed else target.id,
            basis="reference",
            stated_in=citer.id,
            origin=origin,
            confidence=cue.confidence,
            evidence=clip(mention.sentence, EVIDENCE_CHARS),
            partial=cue.extent != "whole",
        )


def cited_records(
    citer: Record, mentions: Sequence[Mention], by_alias: ByAlias
) -> list[tuple[Record, list[Mention]]]:
    """Return each memory that is cited, with its mentions."""
    by_target: dict[str, tuple[Record, list[Mention]]] = {}
    for mention in mentions:
        target = _resolve(citer, mention, by_alias)
        if target and target.id != citer.id:
            by_target.setdefault(target.id, (target, []))[1].append(mention)
    return list(by_target.values())


def unlinked_supersessions(
    citer: Record, document: ParsedDocument, mentions: Sequence[Mention], by_alias: ByAlias
) -> list[str]:
    """Return the other end, as it is written, of each stated supersession that made no edge."""
    missing, accounted = [], set()
    for mention in mentions:
        is_blank = UNFILLED.match(mention.written) or UNFILLED.match(mention.block.text.plain)
        if read_cue(mention, citer).type != "SUPERSEDES" or (is_blank and mention.in_header):
            continue
        target = _resolve(citer, mention, by_alias)
        is_linked = target and target.id != citer.id and _is_certain(citer, mention, target)
        if is_linked or not mention.is_guess:
            accounted.add(id(mention.block))
            missing += [] if is_linked else [mention.written]
    # A supersession may also name its other end in words that are no recognised mention.
    for section in () if document.is_template_or_index else document.sections:
        for block in section.blocks:
            if block.kind != "code" and id(block) not in accounted:
                missing += filter(None, [stated_supersession(section, block)])
    return list(dict.fromkeys(clip(each, _NAME_CHARS) for each in missing))


def _cue(citer: Record, mention: Mention, target: Record) -> Cue:
    cue = read_cue(mention, citer)
    is_doubtful = cue.type == "SUPERSEDES" and not _is_certain(citer, mention, target)
    return Cue("RELATED_TO", 0.5) if is_doubtful else cue


def _is_certain(citer: Record, mention: Mention, target: Record) -> bool:
    """A bare "ADR-2" means the citer's own series, even if only another series was imported."""
    if citer.kind != "documents" or not aliases.is_reused(mention.aliases[0]):
        return True
    has_no_series = aliases.number_of(citer) is None and citer.source == target.source
    return has_no_series or aliases.series_of(citer) == aliases.series_of(target)


def _precedence(found: tuple[Cue, Mention]) -> tuple[int, int, float]:
    cue = found[0]
    # "In part" anywhere outweighs "supersedes" elsewhere, which outweighs "will supersede".
    extent = ("part", "whole", "planned").index(cue.extent)
    return _PRECEDENCE.index(cue.type), extent, -cue.confidence


def _resolve(citer: Record, mention: Mention, by_alias: ByAlias) -> Record | None:
    """Return the nearest memory that has one of the aliases, unless two are equally near."""
    found = [
        ((_distance(citer, record), rank), record)
        for rank, alias in enumerate(mention.aliases)
        for record in by_alias.get(alias, ())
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
