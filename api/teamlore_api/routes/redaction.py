from litestar import Router, get

from teamlore_api.routing import Maybe, WithBackend, WithCaller
from teamlore_core.models.memories import AllowList
from teamlore_engine.pipeline import redaction
from teamlore_graph.store import memories


@get("/allow-list", sync_to_thread=True)
def allow_list(backend: WithBackend, caller: WithCaller, memory: Maybe = None) -> AllowList:
    """The personal data that is not masked. With `memory`, also what an edit of it may keep."""
    with backend.database.view(caller.access) as view:
        edited = memories.get(view, memory) if memory else None
    return AllowList(entries=redaction.allow_list(backend.settings, edited))


router = Router("/v1", route_handlers=[allow_list], tags=["Memories"])
