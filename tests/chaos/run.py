"""One run: the writes are shared out among the faults, each of which strikes in their midst."""

from dataclasses import dataclass
from random import Random

from tests.chaos.audit import audit
from tests.chaos.faults import PARTS, Fault, graph_of, strike
from tests.chaos.load import Load
from tests.harness import eventually

CLIENTS = 8


@dataclass
class Outcome:
    faults: list[Fault]
    problems: list[str]
    writes: int
    memories: int
    resent: int


def run(server, *, writes, rounds, seed, variables, on_fault=lambda fault: None):
    """Kill each part once a round. A supervisor is started again with the `variables`."""
    random = Random(seed)
    parts = [part for _ in range(rounds) for part in random.sample(PARTS, len(PARTS))]
    faults = []
    with Load(server, CLIENTS, random) as load:
        for number, part in enumerate(parts, start=1):
            # Two more are sent when the part is back.
            share = max(writes * number // len(parts) - len(load.writes) - 2, 2)
            load.add(share)
            left = share * random.uniform(0.3, 0.9)
            eventually(lambda left=left: load.unanswered() <= left, pause=0.01)
            faults.append(strike(server, part, load, variables))
            on_fault(faults[-1])
    with graph_of(server) as graph:
        problems = audit(graph, load, random)
    memories = sum(len(write.texts) for write in load.writes)
    return Outcome(faults, problems, len(load.writes), memories, len(set(load.resent)))
