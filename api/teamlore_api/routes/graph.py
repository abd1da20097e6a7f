from typing import Annotated

from litestar import Router, get
from litestar.params import FromQuery, QueryParameter

from teamlore_api.routing import DEFAULT_LIMIT, Limit, Maybe, Name, WithBackend, WithCaller
from teamlore_core import limits
from teamlore_core.models import Page
from teamlore_core.models.graph import Concern, Graph
from teamlore_engine.memories import graph, inbox

Ids = Annotated[list[str] | None, QueryParameter(max_items=limits.GRAPH_NODES)]


@get("/graph", sync_to_thread=True)
def show_graph(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Maybe = None,
    memory: Ids = None,
    impact: Ids = None,
    until: Maybe = None,
    weak: FromQuery[bool] = False,
    limit: Annotated[int, QueryParameter(ge=1, le=limits.GRAPH_NODES)] = 60,
) -> Graph:
    """Each `memory` with its neighbours, and each `impact` with all that depends on it.

    With neither, the namespace's latest decisions that have relations, up to the date `until`.
    `weak` adds the relations of mere similarity.
    """
    wanted = graph.Wanted(namespace, memory or [], impact or [], until, weak, limit)
    return graph.draw(backend.database, caller, wanted)


@get("/inbox", sync_to_thread=True)
def list_inbox(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Concern]:
    """Contradictions, possibly stale memories, and those that rest on superseded ones."""
    return inbox.list_concerns(backend.database, caller, namespace, cursor, limit)


router = Router("/v1", route_handlers=[show_graph, list_inbox], tags=["Relations"])
