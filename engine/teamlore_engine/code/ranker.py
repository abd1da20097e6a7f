"""Ranks guidance for some files, and for a change to them. The check and briefings both use it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from teamlore_engine.code import activity, links
from teamlore_engine.code.activity import Activity
from teamlore_engine.code.links import Link
from teamlore_engine.memories.read import last_successors
from teamlore_engine.recall import relevance
from teamlore_engine.recall.relevance import Features
from teamlore_graph.database import View
from teamlore_graph.keywords import query_terms
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import citations, search
from teamlore_graph.store.search import ChunkMatch, Meaning

# So many memories are judged for their words, their links, being worked on, and their support.
_MATCHED, _LINKED, _ACTIVE, _SUPPORTED = 15, 15, 3, 5
_SIMILAR_COMMITS = 20
_CHUNKS = 100
_RIVALS = 8
_PASSAGES_PER_MEMORY = 2
# Or a title of two words would be wholly held by many changes.
_TITLE_DAMPING = 2


@dataclass(frozen=True)
class ChangeText:
    """What a change says: its weightiest terms and, if it has one, its meaning."""

    terms: Mapping[str, float]
    meaning: Meaning | None


@dataclass
class Ranked:
    """`links` are strongest first. `passages` are those that share most words with the change."""

    record: Record
    links: list[Link]
    features: Features
    passages: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return relevance.score("change", self.features)

    @property
    def is_certain(self) -> bool:
        """Whether it is a decision that plainly applies here, which no score overrules."""
        is_binding = self.record.is_decision and self.record.status == "current"
        return is_binding and any(each.is_plain for each in self.links)

    @property
    def is_likely_linked(self) -> bool:
        return self.features["link"] >= links.LIKELY


def rank(
    view: View,
    selection: Selection,
    found: Iterable[Link],
    text: ChangeText | None = None,
    *,
    most_linked: int = _LINKED,
) -> list[Ranked]:
    """Return the candidates, best first. What is linked to a superseded one goes to its successor.

    Without a `text`, only memories that have links are candidates.
    """
    by_memory = _grouped(found)
    linked = sorted(by_memory, key=lambda id_: -links.strength_of(by_memory[id_]))[:most_linked]
    if not (linked or text):
        return []
    active = Activity(citations.latest_commits(view, selection, activity.COMMITS))
    matches = _matches(view, selection, text.terms) if text else {}
    support = _support(view, selection, text.terms) if text else {}
    ids = [*linked, *list(matches)[:_MATCHED], *list(support)[:_SUPPORTED]]
    ids += active.most_cited(_ACTIVE) if text else ()
    chunks = {id_: [m.position for m in matches.get(id_, [])[:_PASSAGES_PER_MEMORY]] for id_ in ids}
    meaning = text.meaning if text else None
    loaded = search.with_passages(view, selection, chunks, meaning)
    superseded = (record for record, *_ in loaded if record.id in by_memory)
    successors = {id_: each.id for id_, each in last_successors(view, superseded).items()}
    for id_, successor in successors.items():
        by_memory[successor] = by_memory[successor] + by_memory[id_]
    missing: dict[str, list[int]] = {id_: [] for id_ in successors.values() if id_ not in chunks}
    loaded += search.with_passages(view, selection, missing, meaning)

    best_score = max((each[0].score for each in matches.values()), default=1)
    words = _standing_out(
        [matches[r.id][0].score / best_score if r.id in matches else 0.0 for r, *_ in loaded],
        _RIVALS,
    )
    activities = _standing_out([active.of(record) for record, *_ in loaded], len(loaded))
    ranked = []
    for at, (record, passages, cosine) in enumerate(loaded):
        own = sorted(by_memory.get(record.id, []), key=lambda each: -each.strength)
        features = {
            "link": links.strength_of(own),
            "activity": activities[at],
            "words": words[at],
            "title": _share_held(record.label, text.terms) if text else 0.0,
            "support": math.log1p(support.get(record.id, 0)),
            "objection": 0.0,
        }
        if meaning and cosine is not None:
            features["closeness"] = meaning.model_index.calibration.closeness(cosine)
        ranked.append(Ranked(record, own, features, passages))
    return best_first(ranked)


def best_first(ranked: Iterable[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda e: (-e.score, -e.record.valid_from, e.record.id))


def _grouped(found: Iterable[Link]) -> dict[str, list[Link]]:
    by_memory = defaultdict(list)
    for link in found:
        by_memory[link.memory_id].append(link)
    return by_memory


def _matches(
    view: View, selection: Selection, terms: Mapping[str, float]
) -> dict[str, Sequence[ChunkMatch]]:
    """Return the matching chunks of each memory. Both are best first."""
    boosted = [f"{term}^{weight:.2f}" for term, weight in terms.items()]
    by_memory = defaultdict(list)
    for match in search.by_words(view, selection, boosted, None, _CHUNKS):
        by_memory[match.memory_id].append(match)
    return dict(by_memory)


def _support(view: View, selection: Selection, terms: Mapping[str, float]) -> dict[str, float]:
    """An earlier commit that resembles the change speaks for what it cites. Best come first."""
    similar = list(_matches(view, selection.of_commits(), terms).items())[:_SIMILAR_COMMITS]
    scores = {id_: chunks[0].score for id_, chunks in similar}
    support: dict[str, float] = defaultdict(float)
    for commit, cited in citations.made_by(view, selection, list(scores)):
        for id_ in cited:
            support[id_] += (scores[commit] / max(scores.values())) ** 4 / math.sqrt(len(cited))
    return dict(sorted(support.items(), key=lambda each: -each[1]))


def _standing_out(values: Sequence[float], rivals: int) -> list[float]:
    """Subtract the mean of the highest few. What is true of many candidates singles out none."""
    usual = fmean(sorted(values)[-rivals:] or [0])
    return [each - usual for each in values]


def _share_held(title: str, terms: Mapping[str, float]) -> float:
    rarities = {term: relevance.rarity_of(term) for term in query_terms(title)}
    held = sum(rarity for term, rarity in rarities.items() if term in terms)
    return held / (sum(rarities.values()) + _TITLE_DAMPING)
