"""Orders candidates. Pure: everything it knows comes in as arguments."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, pstdev

from teamlore_graph.recall.question import Question
from teamlore_graph.store.search import Hit, Node

_KEYWORD_WEIGHT = 0.7
_EXACT_BONUS = 6.0
_SPREAD = {"NEXT": 0.35}
_RELATION_SPREAD = 0.15
_AUTHOR_BONUS = 1.0
_GLOBAL_FACTOR = 0.85
_STATUS_FACTOR = {"current": 1.0, "proposed": 0.95, "rejected": 0.9, "superseded": 0.8}


@dataclass
class Candidate:
    memory_id: str
    position: int = 0
    strength: float = 0.0
    exact: bool = False
    # Chunk matches that lend this memory their relevance: its predecessors.
    stands_for: list[tuple[str, int]] = field(default_factory=list)
    why: list[str] = field(default_factory=list)


def fuse(question: Question, near: Sequence[Hit], matching: Sequence[Hit]) -> dict[str, Candidate]:
    """Score each memory by its best chunk."""
    chunks: dict[tuple[str, int], Candidate] = {}
    for hits, weight, reason in (
        (near, 1.0, "close in meaning"),
        (matching, _KEYWORD_WEIGHT, "shares words with the query"),
    ):
        for hit, score in zip(hits, _standardised(hits), strict=True):
            chunk = chunks.setdefault(hit[:2], Candidate(hit.memory_id, hit.position))
            chunk.exact = hit.text is not None and question.is_quoted_in(hit.text)
            chunk.strength += weight * score + _EXACT_BONUS * chunk.exact
            chunk.why.append("holds the query word for word" if chunk.exact else reason)
    by_strength = sorted(chunks.values(), key=lambda chunk: chunk.strength)
    return {chunk.memory_id: chunk for chunk in by_strength}


def add_facts(fused: dict[str, Candidate], facts: Sequence[tuple[str, str, int]]) -> None:
    for memory_id, (name, hops) in {id_: (name, hops) for id_, name, hops in facts}.items():
        candidate = fused.setdefault(memory_id, Candidate(memory_id))
        candidate.strength += 0.5 / hops
        candidate.why.append(f"states a fact about {name}" + (" at one remove" if hops > 1 else ""))


def rank(
    question: Question,
    fused: Mapping[str, Candidate],
    nodes: Mapping[str, Node],
    outer_spaces: Collection[str],
    *,
    replace_superseded: bool,
) -> list[Candidate]:
    candidates = {id_: fused.get(id_) or Candidate(id_) for id_ in nodes}
    _spread(candidates, nodes)
    if replace_superseded:
        _promote_successors(candidates, nodes)
    for candidate in candidates.values():
        node = nodes[candidate.memory_id]
        if node.author_key in question.words:
            candidate.strength += _AUTHOR_BONUS
            candidate.why.append("the query names its author")
        if node.space in outer_spaces:
            candidate.strength *= _GLOBAL_FACTOR
        if replace_superseded:
            candidate.strength *= _STATUS_FACTOR[node.status]
        candidate.strength *= 0.5 + node.confidence / 2
    found = (candidate for candidate in candidates.values() if candidate.why)
    return sorted(found, key=lambda each: (-each.strength, each.memory_id))


def _standardised(hits: Sequence[Hit]) -> list[float]:
    scores = [hit.score for hit in hits]
    if not scores:
        return []
    spread = pstdev(scores, fmean(scores)) or 1.0
    return [(score - min(scores)) / spread + 0.5 for score in scores]


def _spread(candidates: dict[str, Candidate], nodes: Mapping[str, Node]) -> None:
    received: dict[str, tuple[float, str]] = {}
    for node in nodes.values():
        for type_, other, weight in node.links:
            share = candidates[node.id].strength * weight * _SPREAD.get(type_, _RELATION_SPREAD)
            if other in candidates and share > received.get(other, (0.0, ""))[0]:
                link = "next to" if type_ == "NEXT" else f"linked by {type_} to"
                received[other] = share, f"{link} “{node.label}”"
    for memory_id, (share, reason) in received.items():
        candidates[memory_id].strength += share
        candidates[memory_id].why.append(reason)


def _promote_successors(candidates: dict[str, Candidate], nodes: Mapping[str, Node]) -> None:
    for node in nodes.values():
        if node.successor_id in candidates:
            old, successor = candidates.pop(node.id), candidates[node.successor_id]
            if old.strength > successor.strength:
                successor.strength, successor.exact = old.strength, old.exact
                successor.stands_for.append((old.memory_id, old.position))
                successor.why.append(f"replaces “{node.label}”, which matched")
