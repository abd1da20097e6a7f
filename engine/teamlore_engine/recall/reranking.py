"""Lets a cross-encoder read the best candidates together with the query."""

from collections.abc import Mapping, Sequence

from teamlore_engine.inference.model import Model
from teamlore_engine.recall.query import Query
from teamlore_engine.recall.ranking import Candidate
from teamlore_engine.recall.relevance import sigmoid

DEPTH = 40

# The first ranking knows of authors, statuses and links, so it keeps a say.
_FIRST_RANKING_LOGITS = 12.0
_QUERY_CHARS = 600


def rerank(
    network: Model, question: Query, ranked: Sequence[Candidate], passages: Mapping[str, str]
) -> list[Candidate]:
    read = [candidate for candidate in ranked[:DEPTH] if candidate.memory_id in passages]
    if not read:
        return list(ranked)
    logits = network.run(
        [(question.text[:_QUERY_CHARS], passages[each.memory_id]) for each in read]
    )
    strongest = read[0].strength or 1.0
    for candidate, logit in zip(read, logits[:, -1].tolist(), strict=True):
        candidate.strength = logit + _FIRST_RANKING_LOGITS * candidate.strength / strongest
        candidate.why.append(f"the reranker gives it {sigmoid(logit):.2f}")
    return [*sorted(read, key=lambda each: (not each.exact, -each.strength)), *ranked[DEPTH:]]
