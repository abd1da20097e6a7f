from litestar import Router, get, post
from litestar.params import FromPath, JSONBody

from teamlore_api.routing import DEFAULT_LIMIT, Limit, Maybe, Name, WithBackend, WithCaller
from teamlore_core.models import Page
from teamlore_core.models.code import Briefing, BriefingRequest, FindRequest, FoundFiles, MappedFile
from teamlore_core.models.memories import Memory
from teamlore_engine.code import files, staleness
from teamlore_engine.context import briefing


@get("/code", sync_to_thread=True)
def list_code(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    source: Maybe = None,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[MappedFile]:
    """The files of the code map, each with the digest that it was sent with."""
    return files.list_code(backend, caller, namespace, source, cursor, limit)


@post("/why", status_code=200, sync_to_thread=True)
def why(backend: WithBackend, caller: WithCaller, data: JSONBody[BriefingRequest]) -> Briefing:
    """What a file does, what governs it, and what to know before changing it."""
    return briefing.why(backend, caller, data)


@post("/find", status_code=200, sync_to_thread=True)
def find(backend: WithBackend, caller: WithCaller, data: JSONBody[FindRequest]) -> FoundFiles:
    """Files by meaning, or exactly by their exports, folder and imports."""
    return files.find(backend, caller, data)


@post("/memories/{id:str}/confirm", status_code=200, sync_to_thread=True)
def confirm(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Memory:
    """Say that a possibly stale memory holds for the code as it is now."""
    return staleness.confirm(backend, caller, id)


router = Router("/v1", route_handlers=[list_code, why, find, confirm], tags=["Code"])
