"""Orders the memories that a search found. Nothing here does I/O.

`fuse` scores how well each matched, `rank` adds what the graph knows of it, `rerank` is optional,
and `order_conflicts` has the last word. A new signal is a field of `Weights`, and a few lines in
`_match_signals` if it concerns the match or in `_apply_memory_signals` if it concerns the memory.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from teamlore_core.times import DAY, date_in_words
from teamlore_engine.recall.query import Query
from teamlore_engine.recall.weights import Weights
from teamlore_graph.store.search import ChunkMatch, MemoryNode
from teamlore_graph.vectors import Calibration

_EXACT = "holds the query word for word"
_NEARBY_TURN = "said next to a turn that matched"
_GLOBAL_FACTOR = 0.85
_STALE_FACTOR = 0.7
_FUTURE_FACTOR = 0.9
_STATUS_FACTOR = {"current": 1.0, "proposed": 0.97, "rejected": 0.9, "superseded": 0.8}
_HALF_LIFE = 90 * DAY
# How much of a turn's strength reaches the turns around it. An answer follows its question.
_THREAD_SHARES = {1: 1.0, 2: 0.5, -1: 0.5, -2: 0.3}
# A partial successor goes ahead of what it revises if it has at least this share of its strength.
_OVERTAKING_SHARE = 0.5
# The first ranking knows of authors, statuses and links, so it keeps a say beside the reranker.
_FIRST_RANKING_LOGITS = 12.0

# A memory's id, and the position of one of its chunks.
Chunk = tuple[str, int]
_Nodes = Mapping[str, MemoryNode]


@dataclass(frozen=True)
class Matches:
    """What the two indexes returned. Each list is best first, and at most `wanted` long."""

    by_vector: list[ChunkMatch]
    by_words: list[ChunkMatch]
    wanted: int
    calibration: Calibration


@dataclass(frozen=True)
class RankingContext:
    """What a ranking depends on besides the match."""

    now: int
    # False when the request asks about the past, or for superseded memories themselves.
    wants_current: bool = True
    # A superseded memory stays in the list, after the successor that takes its place.
    keeps_superseded: bool = False
    global_spaces: Collection[str] = ()
    named_authors: Collection[str] = ()


@dataclass
class Candidate:
    """A memory that is being ranked, with its best chunk and the reasons for its strength."""

    memory_id: str
    position: int = 0
    strength: float = 0.0
    is_exact: bool = False
    # The chunks of superseded memories that matched, and whose place this one takes.
    replaces: list[Chunk] = field(default_factory=list)
    why: list[str] = field(default_factory=list)

    @property
    def chunk(self) -> Chunk:
        return self.memory_id, self.position

    @property
    def matched_chunk(self) -> Chunk:
        """A successor is judged by its predecessor's passage, if that is what matched."""
        return (self.replaces or [self.chunk])[-1]

    def add(self, strength: float, reason: str) -> None:
        self.strength += strength
        if reason not in self.why:
            self.why.append(reason)

    def scale(self, factor: float, reason: str) -> None:
        self.strength *= factor
        self.why.append(reason)


def fuse(query: Query, matches: Matches, weights: Weights) -> list[Candidate]:
    """Score each memory by its two best chunks, and return the strongest first."""
    chunks: dict[Chunk, Candidate] = {}
    for match, strength, reason in _match_signals(query, matches, weights):
        chunk = chunks.setdefault(match[:2], Candidate(match.memory_id, match.position))
        chunk.add(strength, reason)
        chunk.is_exact |= reason == _EXACT
    by_memory: dict[str, list[Candidate]] = defaultdict(list)
    for chunk in sorted(chunks.values(), key=lambda each: -each.strength):
        by_memory[chunk.memory_id].append(chunk)
    for best, *others in by_memory.values():
        best.strength += weights.passages * (others[0].strength if others else 0)
    return sorted((best for best, *_ in by_memory.values()), key=lambda each: -each.strength)


def rank(
    fused: Sequence[Candidate], nodes: _Nodes, weights: Weights, context: RankingContext
) -> list[Candidate]:
    """Rank the memories that matched together with their neighbours, all of which are `nodes`."""
    matched = {candidate.memory_id: candidate for candidate in fused}
    candidates = {id_: matched.get(id_) or Candidate(id_) for id_ in nodes}
    _spread_to_neighbours(candidates, nodes, weights)
    if context.wants_current:
        _replace_superseded(candidates, nodes, keep=context.keeps_superseded)
    candidates = {id_: each for id_, each in candidates.items() if each.why}
    for id_, candidate in candidates.items():
        _apply_memory_signals(candidate, nodes[id_], weights, context)
    if context.wants_current:
        _advance_partial_successors(candidates, nodes, context.now)
    return sorted(candidates.values(), key=lambda c: (-c.strength, -nodes[c.memory_id].valid_from))


def rerank(ranked: Sequence[Candidate], logits: Mapping[str, float]) -> list[Candidate]:
    """Reorder by a cross-encoder's logits. Exact matches stay first."""
    judged = [each for each in ranked if each.memory_id in logits]
    if not judged:
        return list(ranked)
    strongest = judged[0].strength or 1.0
    for candidate in judged:
        logit = logits[candidate.memory_id]
        candidate.strength = logit + _FIRST_RANKING_LOGITS * candidate.strength / strongest
        candidate.why.append(f"the reranker gives it {sigmoid(logit):.2f}")
    return sorted(judged, key=lambda each: (not each.is_exact, -each.strength))


def order_conflicts(ranked: Sequence[Candidate], nodes: _Nodes, now: int) -> list[Candidate]:
    """Of two memories that cannot both hold, put the newer first, once it is in effect."""
    candidates = {each.memory_id: each for each in ranked}
    ahead_of: dict[str, list[str]] = defaultdict(list)
    for first, second, reason in dict.fromkeys(_conflicts(nodes, now)):
        ahead_of[second].append(first)
        candidates.setdefault(first, Candidate(first)).why.append(reason)
    order = in_precedence((each.memory_id for each in ranked), ahead_of)
    return [candidates[id_] for id_ in order]


def in_precedence(order: Iterable[str], ahead_of: Mapping[str, Iterable[str]]) -> list[str]:
    """Return the ids in their order, with those in `ahead_of[x]` moved up to just before `x`."""
    placed: list[str] = []
    seen: set[str] = set()
    stack = [(each, False) for each in reversed(list(order))]
    while stack:
        each, is_due = stack.pop()
        if is_due:
            placed.append(each)
        elif each not in seen:
            seen.add(each)
            stack.append((each, True))
            stack += [(other, False) for other in reversed(list(ahead_of.get(each, ())))]
    return placed


def sigmoid(value: float) -> float:
    return (1 + math.tanh(value / 2)) / 2


def _match_signals(
    query: Query, matches: Matches, weights: Weights
) -> Iterator[tuple[ChunkMatch, float, str]]:
    """Yield a chunk, the strength that one signal gives it, and the reason.

    A full list is scored from its last place up, since whatever missed it scored less than that.
    """
    if found := matches.by_vector:
        lowest, calibration = found[-1].score, matches.calibration
        floor = lowest if len(found) == matches.wanted else min(lowest, calibration.unrelated)
        for match in found:
            strength = weights.vector * (match.score - floor) / calibration.span
            yield match, strength, "among the closest in meaning"
    if found := matches.by_words:
        best, lowest = found[0].score, found[-1].score
        floor = lowest if len(found) == matches.wanted and lowest < best else 0.0
        for match in found:
            strength = weights.keyword * (match.score - floor) / (best - floor)
            yield match, strength, "shares words with the query"
            if weights.exact and match.text and query.is_quoted_in(match.text):
                yield match, weights.exact, _EXACT


def _spread_to_neighbours(
    candidates: dict[str, Candidate], nodes: _Nodes, weights: Weights
) -> None:
    """Pass strength on to nearby turns and related memories, without the word-for-word bonus."""
    own = {id_: each.strength - weights.exact * each.is_exact for id_, each in candidates.items()}
    by_relation: dict[str, tuple[float, str]] = {}
    for node in nodes.values():
        for offset, other in node.turns if weights.thread else ():
            share = own[node.id] * weights.thread * _THREAD_SHARES[offset]
            candidates[other].add(share, _NEARBY_TURN)
        for link in node.links:
            share = own[node.id] * weights.relations * link.confidence
            # Only the strongest link counts, or whatever many records cite would top every list.
            if share > by_relation.get(link.other, (0.0, ""))[0]:
                by_relation[link.other] = share, f"linked by {link.type} to “{node.label}”"
    for memory_id, (share, reason) in by_relation.items():
        candidates[memory_id].add(share, reason)


def _replace_superseded(candidates: dict[str, Candidate], nodes: _Nodes, *, keep: bool) -> None:
    for node in nodes.values():
        if node.successor_id in candidates:
            old = candidates[node.id] if keep else candidates.pop(node.id)
            successor = candidates[node.successor_id]
            if old.why and (old.strength > successor.strength or not successor.why):
                successor.strength, successor.is_exact = old.strength, old.is_exact
                successor.replaces.append(old.chunk)
                successor.why.append(f"replaces “{node.label}”, which matched")


def _apply_memory_signals(
    candidate: Candidate, node: MemoryNode, weights: Weights, context: RankingContext
) -> None:
    if node.author_key in context.named_authors:
        candidate.scale(1 + weights.author, "the query names its author")
    age = max(0, context.now - node.valid_from)
    candidate.strength += weights.recency * 0.5 ** (age / _HALF_LIFE)
    candidate.strength *= 0.5 + node.confidence / 2
    if node.space in context.global_spaces:
        candidate.strength *= _GLOBAL_FACTOR
    if context.wants_current:
        candidate.strength *= _STATUS_FACTOR[node.status]
        if node.valid_from > context.now:
            date = date_in_words(node.valid_from)
            candidate.scale(_FUTURE_FACTOR, f"takes effect only on {date}")
        if node.is_stale:
            candidate.scale(_STALE_FACTOR, "ranked lower, as the code has moved on")


def _advance_partial_successors(candidates: dict[str, Candidate], nodes: _Nodes, now: int) -> None:
    """Move a memory that revises part of another just ahead of it, if it matched well enough."""
    for old in (each for each in candidates.values() if not each.is_exact):
        revised = nodes[old.memory_id]
        for link in revised.links:
            new, node = candidates.get(link.other), nodes[link.other]
            if not (new and link.type == "SUPERSEDES" and link.incoming):
                continue
            is_in_effect = node.status in ("current", "proposed") and node.valid_from <= now
            if is_in_effect and _OVERTAKING_SHARE * old.strength <= new.strength <= old.strength:
                new.strength = old.strength * 1.001
                new.why.append(f"goes ahead of “{revised.label}”, which it revises")


def _conflicts(nodes: _Nodes, now: int) -> Iterator[tuple[str, str, str]]:
    """Yield the id that goes first, the id that follows it, and why."""
    for node in nodes.values():
        for link in node.links:
            other = nodes[link.other]
            # If their dates are equal, the source of the link counts as the newer.
            ends = (node, other) if link.incoming else (other, node)
            old, new = sorted(ends, key=lambda each: each.valid_from)
            if old.status != "current" or link.type not in ("SUPERSEDES", "CONTRADICTS"):
                continue
            if new.valid_from > now:
                yield old.id, new.id, f"comes before “{new.label}”, which is not yet in effect"
            elif (link.type, new.status) == ("CONTRADICTS", "current"):
                yield new.id, old.id, f"is newer than “{old.label}”, which it disputes"
