"""The server's time for a prompt, against its time for a plain recall of the same words."""

import json
import random
from collections.abc import Sequence
from itertools import count

import numpy as np

from bench.guidance.cases import Case
from bench.speed import Line, milliseconds
from bench.stack import table
from teamlore.agents.hooks.injection import _PROMPT_TOKENS
from teamlore_core import limits
from tests.harness import Server

_WARMING = 150
_TIMED = 200


def measure(server: Server, namespace: str, cases: Sequence[Case]) -> str:
    """The two take turns, so that a slow spell of the machine falls on both."""
    line, numbers = Line(server), count()
    hook = {"namespace": namespace, "session": "bench", "tool": "claude-code"}
    digest = json.loads(line.call("/v1/context", hook | {"budget": limits.DIGEST_TOKENS}))
    requests = (
        ("/v1/context", hook | {"budget": _PROMPT_TOKENS, "exclude": digest["delivered"]}),
        ("/v1/recall", {"namespace": namespace}),
    )

    def time_both(case: Case) -> np.ndarray:
        # A number at its end takes a query past the caches of answers and of embeddings.
        asked = [(at, body | {"query": f"{case.prompt} {next(numbers)}"}) for at, body in requests]
        return milliseconds(lambda request: line.call(*request), asked)

    drawn = random.Random(0).sample(cases, _WARMING + _TIMED)
    times = np.array([time_both(case) for case in drawn])[_WARMING:]
    sets = np.array([case.set for case in drawn[_WARMING:]])
    rows = [_row("all", times), *(_row(name, times[sets == name]) for name in sorted(set(sets)))]
    return table(("Set", "Prompts", "Prompt, median ms", "Recall, median ms", "Ratio"), rows)


def _row(name: str, times: np.ndarray) -> list[object]:
    prompt, recall = np.median(times, axis=0)
    return [name, len(times), f"{prompt:.0f}", f"{recall:.0f}", f"{prompt / recall:.1f}"]
