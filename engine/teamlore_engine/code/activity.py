"""What the team is working on: the records that its latest commits cite, and those that are new.

Age is counted in commits rather than days, so a quiet repository is treated like a busy one.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from teamlore_graph.records import Record
from teamlore_graph.store.citations import Commit

COMMITS = 300
_HALF_LIFE = 100
# Writing a record says as much of the work ahead as citing it so often.
_CITATIONS_PER_RECORD = 3


class Activity:
    def __init__(self, latest_first: Sequence[Commit]) -> None:
        self._dates = [commit.at for commit in reversed(latest_first)]
        self._citations: dict[str, float] = defaultdict(float)
        for age, commit in enumerate(latest_first):
            for memory_id in commit.cited:
                self._citations[memory_id] += _decayed(age) / math.sqrt(len(commit.cited))

    def most_cited(self, count: int) -> list[str]:
        return sorted(self._citations, key=lambda each: -self._citations[each])[:count]

    def of(self, record: Record) -> float:
        earlier = bisect_right(self._dates, record.valid_from) if record.kind == "documents" else 0
        novelty = _decayed(len(self._dates) - earlier) if earlier else 0.0
        return math.log1p(self._citations.get(record.id, 0) + _CITATIONS_PER_RECORD * novelty)


def _decayed(age: int) -> float:
    return float(0.5 ** (age / _HALF_LIFE))
