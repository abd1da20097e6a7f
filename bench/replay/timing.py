"""The server's time for checking one edit, against its time for a plain recall."""

import random
from collections.abc import Sequence
from itertools import count

import numpy as np

from bench.replay.history import Change
from bench.speed import Line, milliseconds
from bench.stack import load, table
from teamlore.sdk.client import fetch_all
from tests.harness import Member, Server

_FILES = 10_000
_WARMING, _TIMED = 100, 200


def measure(server: Server, member: Member, changes: Sequence[Change]) -> str:
    """An edit is the first hunk of a commit's code. The requests take turns."""
    mapped = len(fetch_all(member.code_files, member.namespace).items)
    padding = [{"ref": f"more/{n // 50}/{n}.py", "digest": "0"} for n in range(_FILES - mapped)]
    load(member, "code", padding, source="padding")
    line, numbers, where = Line(server), count(), {"namespace": member.namespace}

    def time_all(change: Change) -> np.ndarray:
        edit = "\n@@ ".join(change.code.split("\ndiff --git ")[0].split("\n@@ ")[:2])
        requests = [
            ("/v1/check", where | {"diff": edit, "partial": True, "blocking_only": True}),
            ("/v1/check", where | {"diff": edit}),
            # A number at its end takes a query past the cache.
            ("/v1/recall", where | {"query": f"{change.subject} {next(numbers)}"}),
        ]
        return milliseconds(lambda request: line.call(*request), requests)

    drawn = random.Random(0).choices([each for each in changes if each.code], k=_WARMING + _TIMED)
    *checks, recall = np.median([time_all(each) for each in drawn][_WARMING:], axis=0)
    times = zip(("As the hook asks", "With advice"), checks, strict=True)
    rows = [[name, f"{ms:.0f}", f"{recall:.0f}", f"{ms / recall:.1f}"] for name, ms in times]
    records = len(fetch_all(member.memories, member.namespace, kind="documents").items)
    size = f"With {records} records and {max(mapped, _FILES):,} files.\n\n"
    return size + table(("One edit", "Median ms", "Recall, median ms", "Ratio"), rows)
