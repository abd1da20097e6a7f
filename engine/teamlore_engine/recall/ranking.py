"""Orders candidates. Pure: everything it knows comes in as arguments."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from teamlore_core.times import DAY, date_in_words
from teamlore_core.weights import Weights
from teamlore_engine.recall.query import Query
from teamlore_graph.store.search import Candidates, ChunkMatch, MemoryNode
from teamlore_graph.vectors import Calibration

_EXACT = "holds the query word for word"
_BESIDE = "said next to a turn that matched"
_GLOBAL_FACTOR = 0.85
_STALE_FACTOR = 0.7
_FUTURE_FACTOR = 0.9
_STATUS_FACTOR = {"current": 1.0, "proposed": 0.97, "rejected": 0.9, "superseded": 0.8}
_HALF_LIFE = 90 * DAY
# How much of a turn's strength reaches the turns around it. An answer follows its question.
_THREAD_SHARES = {1: 1.0, 2: 0.5, -1: 0.5, -2: 0.3}
# A partial successor that matches at least this well, by comparison, goes ahead of its target.
_OVERTAKING = 0.5


@dataclass
class Candidate:
    memory_id: str
    position: int = 0
    strength: float = 0.0
    exact: bool = False
    # The (id, chunk) of predecessors that matched, and whose relevance it takes over.
    stands_for: list[tuple[str, int]] = field(default_factory=list)
    why: list[str] = field(default_factory=list)


def fuse(
    question: Query, found: Candidates, calibration: Calibration, weights: Weights
) -> list[Candidate]:
    """Score each memory by its best chunks, strongest first."""
    chunks: dict[tuple[str, int], Candidate] = {}
    for hit, strength, reason in _evidence(question, found, calibration, weights):
        chunk = chunks.setdefault(hit[:2], Candidate(hit.memory_id, hit.position))
        chunk.strength += strength
        chunk.exact |= reason == _EXACT
        chunk.why.append(reason)

    by_memory: dict[str, list[Candidate]] = defaultdict(list)
    for chunk in sorted(chunks.values(), key=_weakness):
        by_memory[chunk.memory_id].append(chunk)
    for best, *others in by_memory.values():
        best.strength += weights.passages * sum(other.strength for other in others[:1])

    nearest = {memory_id: (name, hops) for memory_id, name, hops in found.facts}
    for memory_id, (name, hops) in nearest.items():
        best = by_memory.setdefault(memory_id, [Candidate(memory_id)])[0]
        best.strength += weights.facts / hops
        best.why.append(f"states a fact about {name}" + (" at one remove" if hops > 1 else ""))
    return sorted((best for best, *_ in by_memory.values()), key=_weakness)


@dataclass(frozen=True)
class Situation:
    """What weighs on a ranking besides the match."""

    now: int
    outer_spaces: Collection[str]
    # False when asking about the past, or for superseded memories themselves.
    wants_current: bool
    # The keys of the authors whom the query names.
    authors: Collection[str] = ()


def rank(
    fused: Sequence[Candidate],
    nodes: Mapping[str, MemoryNode],
    weights: Weights,
    situation: Situation,
) -> list[Candidate]:
    matched = {candidate.memory_id: candidate for candidate in fused}
    candidates = {id_: matched.get(id_) or Candidate(id_) for id_ in nodes}
    _spread(candidates, nodes, weights)
    if situation.wants_current:
        _replace_superseded(candidates, nodes)
    candidates = {id_: each for id_, each in candidates.items() if each.why}
    for candidate in candidates.values():
        _weigh(candidate, nodes[candidate.memory_id], weights, situation)
    if situation.wants_current:
        _advance_partial_successors(candidates, nodes, situation.now)
    return sorted(candidates.values(), key=lambda c: (-c.strength, -nodes[c.memory_id].valid_from))


def with_precedence(
    ranked: Sequence[Candidate], nodes: Mapping[str, MemoryNode], now: int
) -> list[Candidate]:
    """Of two memories that cannot both hold, put first the newer, once it is in effect."""
    candidates = {each.memory_id: each for each in ranked}
    ahead_of: dict[str, list[str]] = defaultdict(list)
    for first, second, reason in dict.fromkeys(_rivals(nodes, now)):
        ahead_of[second].append(first)
        candidates.setdefault(first, Candidate(first)).why.append(reason)
    order = in_precedence((each.memory_id for each in ranked), ahead_of)
    return [candidates[id_] for id_ in order]


def _rivals(nodes: Mapping[str, MemoryNode], now: int) -> Iterator[tuple[str, str, str]]:
    """Yield the id that goes first, the id that follows it, and why."""
    for node in nodes.values():
        for link in node.links:
            other = nodes[link.other]
            ends = (node, other) if link.incoming else (other, node)
            # Of one date, the link's source is the newer.
            old, new = sorted(ends, key=lambda each: each.valid_from)
            if old.status != "current" or link.type not in ("SUPERSEDES", "CONTRADICTS"):
                continue
            if new.valid_from > now:
                yield old.id, new.id, f"comes before “{new.label}”, which is not yet in effect"
            elif (link.type, new.status) == ("CONTRADICTS", "current"):
                yield new.id, old.id, f"is newer than “{old.label}”, which it disputes"


def _evidence(
    question: Query, found: Candidates, calibration: Calibration, weights: Weights
) -> Iterator[tuple[ChunkMatch, float, str]]:
    """Both lists count from their last place, since what missed a list scored less than that."""
    if found.near:
        lowest = found.near[-1].score
        floor = lowest if len(found.near) == found.wanted else min(lowest, calibration.unrelated)
        for hit in found.near:
            yield (
                hit,
                weights.vector * (hit.score - floor) / calibration.span,
                "among the closest in meaning",
            )
    if found.matching:
        best, lowest = found.matching[0].score, found.matching[-1].score
        floor = lowest if len(found.matching) == found.wanted and lowest < best else 0.0
        for hit in found.matching:
            yield (
                hit,
                weights.keyword * (hit.score - floor) / (best - floor),
                "shares words with the query",
            )
            if weights.exact and hit.text and question.is_quoted_in(hit.text):
                yield hit, weights.exact, _EXACT


def _spread(
    candidates: dict[str, Candidate], nodes: Mapping[str, MemoryNode], weights: Weights
) -> None:
    """Pass strength on to nearby turns and related memories, without the word-for-word bonus."""
    own = {id_: each.strength - weights.exact * each.exact for id_, each in candidates.items()}
    by_relation: dict[str, tuple[float, str]] = {}
    for node in nodes.values():
        for offset, other in node.turns if weights.thread else ():
            if turn := candidates.get(other):
                turn.strength += own[node.id] * weights.thread * _THREAD_SHARES[offset]
                if _BESIDE not in turn.why:
                    turn.why.append(_BESIDE)
        for link in node.links:
            share = own[node.id] * weights.relations * link.confidence
            # The strongest link only, or whatever many records cite would top every list.
            if link.other in candidates and share > by_relation.get(link.other, (0.0, ""))[0]:
                by_relation[link.other] = share, f"linked by {link.type} to “{node.label}”"
    for memory_id, (share, reason) in by_relation.items():
        candidates[memory_id].strength += share
        candidates[memory_id].why.append(reason)


def _replace_superseded(candidates: dict[str, Candidate], nodes: Mapping[str, MemoryNode]) -> None:
    for node in nodes.values():
        if node.successor_id in candidates:
            old, successor = candidates.pop(node.id), candidates[node.successor_id]
            if old.why and (old.strength > successor.strength or not successor.why):
                successor.strength, successor.exact = old.strength, old.exact
                successor.stands_for.append((old.memory_id, old.position))
                successor.why.append(f"replaces “{node.label}”, which matched")


def _weigh(candidate: Candidate, node: MemoryNode, weights: Weights, situation: Situation) -> None:
    if node.author_key in situation.authors:
        candidate.strength *= 1 + weights.author
        candidate.why.append("the query names its author")
    candidate.strength += weights.recency * 0.5 ** (
        max(0, situation.now - node.valid_from) / _HALF_LIFE
    )
    candidate.strength *= 0.5 + node.confidence / 2
    if node.space in situation.outer_spaces:
        candidate.strength *= _GLOBAL_FACTOR
    if situation.wants_current:
        candidate.strength *= _STATUS_FACTOR[node.status]
        if node.valid_from > situation.now:
            candidate.strength *= _FUTURE_FACTOR
            candidate.why.append(f"takes effect only on {date_in_words(node.valid_from)}")
        if node.is_stale:
            candidate.strength *= _STALE_FACTOR
            candidate.why.append("ranked lower, as the code has moved on")


def _advance_partial_successors(
    candidates: dict[str, Candidate], nodes: Mapping[str, MemoryNode], now: int
) -> None:
    for old in candidates.values():
        for link in nodes[old.memory_id].links:
            newer = (
                candidates.get(link.other) if link.type == "SUPERSEDES" and link.incoming else None
            )
            stands = newer and nodes[newer.memory_id].status in ("current", "proposed")
            if (
                newer
                and stands
                and nodes[newer.memory_id].valid_from <= now
                and not old.exact
                and _OVERTAKING * old.strength <= newer.strength <= old.strength
            ):
                newer.strength = old.strength * 1.001
                newer.why.append(f"goes ahead of “{nodes[old.memory_id].label}”, which it revises")


def _weakness(candidate: Candidate) -> float:
    return -candidate.strength


def in_precedence(order: Iterable[str], ahead_of: Mapping[str, Iterable[str]]) -> list[str]:
    """Return the ids in order, each moved up to just before the first that it must be ahead of."""
    placed: dict[str, None] = {}
    seen: set[str] = set()
    waiting = [(each, False) for each in reversed(list(order))]
    while waiting:
        each, is_due = waiting.pop()
        if is_due:
            placed[each] = None
        elif each not in seen:
            seen.add(each)
            waiting.append((each, True))
            waiting += [(other, False) for other in reversed(list(ahead_of.get(each, ())))]
    return list(placed)
