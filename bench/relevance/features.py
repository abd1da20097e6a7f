"""Asks each case through the product's own search, and keeps the features of its candidates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bench.guidance.cases import Case, Namespace
from teamlore_core.models.recall import RecallRequest
from teamlore_core.settings import Settings
from teamlore_engine.accounts.authentication import authenticate
from teamlore_engine.backend import Backend, open_backend
from teamlore_engine.recall.guidance import GuidanceSearch
from teamlore_engine.recall.relevance import Features, fit_name
from teamlore_engine.recall.search import Search
from teamlore_graph.access import Caller
from teamlore_graph.store import memories


@dataclass(frozen=True)
class Asked:
    """A case, and whether each of its candidates is right. The small namespaces are one `group`."""

    group: str
    case: Case
    features: list[Features]
    labels: list[bool]
    # The places of the candidates that a judge has read. Any other false label is only presumed.
    judged: frozenset[int] = frozenset()


def asked_of(settings: Settings, token: str, spaces: Sequence[Namespace]) -> dict[str, list[Asked]]:
    """Return the cases for each of the fits, by its name."""
    backend = open_backend(settings)
    caller, asked = authenticate(backend, token), defaultdict(list)
    for space, case in ((each, case) for each in spaces for case in each.cases):
        for mode in ("hybrid", "keyword"):
            request = RecallRequest(namespace=space.name, query=case.prompt, mode=mode)
            found = {
                "prompt": GuidanceSearch(backend, caller, request).shortlist().features,
                "recall": Search(backend, caller, request).found()[-1],
            }
            for purpose, features in found.items():
                labelled = _labelled(backend, caller, space, case, features)
                asked[fit_name(purpose, mode == "hybrid")].append(labelled)
    return dict(asked)


def _labelled(
    backend: Backend, caller: Caller, space: Namespace, case: Case, found: dict[str, Features]
) -> Asked:
    """Commits have no labels, and neither have the notes that say much the same as an answer."""
    records = memories.by_id(backend.database.view(caller.access), found).values()
    kept = [each for each in records if each.kind != "commits" and each.ref not in case.alike]
    labels = [each.ref in case.answers for each in kept]
    return Asked(space.name.partition("-")[0], case, [found[each.id] for each in kept], labels)
