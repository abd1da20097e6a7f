"""Fits the weights of `teamlore_engine.recall.relevance`, and checks them on unseen namespaces."""

import argparse
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench.guidance import reviews
from bench.guidance.store import fill
from bench.relevance import fitting
from bench.relevance.cases import namespaces
from bench.relevance.features import asked_of
from bench.stack import running
from teamlore_engine.recall import relevance
from teamlore_graph.keywords import query_terms

# A term that fewer texts hold is as rare as any.
_FEWEST_TEXTS = 20


def rarity_in(texts: Sequence[str]) -> dict[str, float]:
    counts = Counter(term for text in texts for term in query_terms(text))
    scale = math.log(len(texts) / _FEWEST_TEXTS)
    return {
        term: round(math.log(len(texts) / count) / scale, 2)
        for term, count in sorted(counts.items())
        if count > _FEWEST_TEXTS
    }


def developers_prose(data: Path) -> list[str]:
    rules, _ = reviews.halves(data)
    threads = filter(None, map(reviews.first_thread, rules))
    return [*(f"{rule.title} {rule.text}" for rule in rules), *threads]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.relevance", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that bench.guidance reads")
    parser.add_argument("store", type=Path, help="where the imports are kept, for later runs")
    arguments = parser.parse_args()

    spaces, store = namespaces(arguments.data), arguments.store.resolve()
    fitted = relevance.fitted()
    fitted.rarity = rarity_in(developers_prose(arguments.data))  # The features depend on it.
    fill(store, spaces)
    with running(store) as server:
        asked = asked_of(server.settings(), server.admin.token, spaces)
    fitting.refit(asked)


if __name__ == "__main__":
    main()
