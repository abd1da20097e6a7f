from litestar import Response, Router, delete, get, patch, post
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, JSONBody

from teamlore_api.routing import (
    DEFAULT_LIMIT,
    IdempotencyKey,
    Limit,
    Maybe,
    Name,
    WithBackend,
    WithCaller,
    WithFilters,
)
from teamlore_core.models import Page
from teamlore_core.models.graph import Rendition
from teamlore_core.models.history import Dependant, History
from teamlore_core.models.memories import (
    Changes,
    EditedMemory,
    ForgetRequest,
    Forgotten,
    Memory,
    MemoryChanges,
    MemoryDetail,
    NewMemory,
    SavedMemory,
)
from teamlore_engine.documents.markup.to_markdown import as_markdown
from teamlore_engine.memories import edit, forget, read, save


@post("/memories", sync_to_thread=True)
def save_memory(
    backend: WithBackend, caller: WithCaller, data: JSONBody[NewMemory], key: IdempotencyKey = None
) -> Response[SavedMemory]:
    """Save one memory, recallable at once. A duplicate refreshes the original and answers 200."""
    saved = save.save(backend, caller, data, key)
    return Response(saved, status_code=200 if saved.duplicate else 201)


@get("/memories", sync_to_thread=True)
def list_memories(
    backend: WithBackend,
    caller: WithCaller,
    filters: WithFilters,
    namespace: Name,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Memory]:
    """Newest first."""
    return read.list_memories(backend.database, caller, namespace, filters, cursor, limit)


@get("/decisions", sync_to_thread=True)
def list_decisions(
    backend: WithBackend,
    caller: WithCaller,
    filters: WithFilters,
    namespace: Name,
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Memory]:
    """The records and notes that decide something, the latest to hold first."""
    return read.list_memories(
        backend.database, caller, namespace, filters, cursor, limit, decisions=True
    )


@get("/changes", sync_to_thread=True)
def show_changes(backend: WithBackend, caller: WithCaller, namespace: Name) -> Changes:
    """A mark that differs once the namespace or `global` has changed. It is cheap to poll."""
    return read.changes(backend.database, caller, namespace)


@get("/memories/{id:str}", sync_to_thread=True)
def show_memory(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> MemoryDetail:
    return read.show(backend.database, caller, id)


@get("/memories/{id:str}/markdown", sync_to_thread=True)
def show_markdown(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Rendition:
    """The whole text as CommonMark, whatever markup it was written in. It may hold raw HTML."""
    return Rendition(markdown=as_markdown(read.show(backend.database, caller, id)))


@get("/memories/{id:str}/history", sync_to_thread=True)
def show_history(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> History:
    """The memory's predecessors and successors, and its edits."""
    return read.history(backend.database, caller, id)


@get("/memories/{id:str}/impact", sync_to_thread=True)
def show_impact(
    backend: WithBackend,
    caller: WithCaller,
    id: FromPath[str],
    cursor: Maybe = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Dependant]:
    """All that depends on the memory, directly or not, nearest first."""
    return read.impact(backend.database, caller, id, cursor, limit)


@patch("/memories/{id:str}", sync_to_thread=True)
def edit_memory(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], data: JSONBody[MemoryChanges]
) -> EditedMemory:
    return edit.edit(backend, caller, id, data)


@delete(
    "/memories/{id:str}",
    status_code=200,
    responses={204: ResponseSpec(None, description="Forgotten, and no report was asked for.")},
    sync_to_thread=True,
)
def forget_memory(
    backend: WithBackend,
    caller: WithCaller,
    id: FromPath[str],
    if_version: Maybe = None,
    report: FromQuery[bool] = False,
) -> Response[Forgotten | None]:
    """Delete the memory and all that was derived from it. `report` says what is current again."""
    forgotten = forget.forget(backend, caller, id, if_version)
    return Response(forgotten) if report else Response(None, status_code=204)


@post("/forget", status_code=200, sync_to_thread=True)
def forget_matching(
    backend: WithBackend, caller: WithCaller, data: JSONBody[ForgetRequest]
) -> Forgotten:
    """Forget all from a session, an author or a job, or with `preview` only list it."""
    return forget.forget_matching(backend, caller, data)


router = Router(
    "/v1",
    route_handlers=[
        save_memory,
        list_memories,
        list_decisions,
        show_changes,
        show_memory,
        show_markdown,
        show_history,
        show_impact,
        edit_memory,
        forget_memory,
        forget_matching,
    ],
    tags=["Memories"],
)
