"""Finds what one stored memory is about, what it cites, and how it stands to its neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from teamlore_core.models.code import CodeFile
from teamlore_core.models.relations import Origin
from teamlore_core.sentences import clip
from teamlore_graph.embedding.calibration import Calibration
from teamlore_graph.entities import Entity, Episode
from teamlore_graph.networks.base import Network
from teamlore_graph.records import Record
from teamlore_graph.store.neighbours import Neighbour
from teamlore_graph.store.relations import Edge
from teamlore_workers.extract import conflicts
from teamlore_workers.extract.changes import Clash, Verdict, judge
from teamlore_workers.extract.entities import find_entities
from teamlore_workers.extract.facts import find_facts
from teamlore_workers.extract.mentions import Mention, find_mentions
from teamlore_workers.extract.references import EVIDENCE_CHARS
from teamlore_workers.readers.document import ReadDocument

_RELATED_PER_MEMORY = 3
_RELATED_LIKENESS = 0.4


@dataclass(frozen=True)
class Findings:
    episode: Episode
    mentions: list[Mention]
    edges: list[Edge]
    # Pairs of notes, earlier first, on which the rules had nothing to say.
    undecided: list[tuple[Neighbour, Neighbour]]

    @property
    def record(self) -> Record:
        return self.episode.record


def study(
    record: Record, body: str | None, neighbours: Sequence[Neighbour], calibration: Calibration
) -> Findings:
    if record.kind == "code":
        file = msgspec.json.decode(body or "", type=CodeFile)
        files = [Entity(path, "File") for path in (file.ref, *file.imports)]
        return Findings(Episode(record, record.content, files, []), [], [], [])
    document = ReadDocument(record.ref or "", body) if body else ReadDocument("", record.content)
    entities = find_entities(f"{record.title or ''}\n\n{document.prose}", record.files)
    # Only a document's decision speaks of what holds; its context tells of what used to.
    facts = find_facts(record.content) if record.stated_status in ("current", "superseded") else []
    own = Neighbour.of(record)
    pairs = [_in_order(own, other) for other in neighbours if _comparable(own, other)]
    verdicts = {pair: judge(pair[0].content, pair[1].content) for pair in pairs}
    clashes = (_clash(*pair, verdict) for pair, verdict in verdicts.items() if verdict)
    return Findings(
        Episode(record, body or record.content, entities, facts),
        find_mentions(record, document),
        [*_similarities(record, neighbours, calibration), *filter(None, clashes)],
        [pair for pair, verdict in verdicts.items() if not verdict and _are_current_notes(*pair)],
    )


def model_clashes(network: Network, pairs: Sequence[tuple[Neighbour, Neighbour]]) -> Iterator[Edge]:
    texts = [(earlier.content, later.content) for earlier, later in pairs]
    for pair, chance in zip(pairs, conflicts.chances_of_clash(network, texts), strict=True):
        if chance >= conflicts.THRESHOLD:
            yield _comparison("CONTRADICTS", *pair, "model", round(chance / 2, 2), pair[1].content)


def _similarities(
    record: Record, neighbours: Sequence[Neighbour], calibration: Calibration
) -> Iterator[Edge]:
    for other in neighbours[:_RELATED_PER_MEMORY]:
        likeness = min(1.0, calibration.likeness(other.cosine))
        if likeness >= _RELATED_LIKENESS:
            yield Edge(
                type="RELATED_TO",
                source=record.id,
                target=other.id,
                basis="similarity",
                stated_in=record.id,
                origin="model",
                confidence=round(likeness, 2),
                evidence="Their texts are close in meaning.",
            )


def _clash(earlier: Neighbour, later: Neighbour, verdict: Verdict) -> Edge | None:
    if "superseded" in (earlier.status, later.status):
        return None
    return _comparison("CONTRADICTS", earlier, later, "rule", 0.6, verdict.sentence)


def _comparison(
    type_: Clash,
    earlier: Neighbour,
    later: Neighbour,
    origin: Origin,
    confidence: float,
    evidence: str,
) -> Edge:
    return Edge(
        type=type_,
        source=later.id,
        target=earlier.id,
        basis="comparison",
        stated_in=later.id,
        origin=origin,
        confidence=confidence,
        evidence=clip(evidence, EVIDENCE_CHARS),
    )


def _in_order(one: Neighbour, other: Neighbour) -> tuple[Neighbour, Neighbour]:
    is_earlier = (one.valid_from, one.recorded_at) < (other.valid_from, other.recorded_at)
    return (one, other) if is_earlier else (other, one)


def _comparable(one: Neighbour, other: Neighbour) -> bool:
    kinds = {one.kind, other.kind}
    # Records say outright what they replace, and a commit tells of one moment, not of what holds.
    if "commits" in kinds or kinds == {"documents"}:
        return False
    if {one.captured, other.captured} & {"trace", "discovery", "dead_end"}:  # Nor do these.
        return False
    return not {one.status, other.status} & {"proposed", "rejected"}


def _are_current_notes(*pair: Neighbour) -> bool:
    return all((each.kind, each.status) == ("notes", "current") for each in pair)
