"""Routes that save, read, edit and forget memories."""

from litestar import Response
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, FromQuery, JSONBody

from teamlore_api.routing import (
    IdempotencyKey,
    Name,
    Routes,
    Text,
    WithBackend,
    WithCaller,
    WithFilters,
    WithPaging,
)
from teamlore_core.models import Page
from teamlore_core.models.graph import Dependant, History, Rendition
from teamlore_core.models.memories import (
    AllowList,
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
from teamlore_engine.memories import edit, forget, read, save

routes = Routes("Memories")


@routes.post("/v1/memories")
def save_memory(
    backend: WithBackend, caller: WithCaller, data: JSONBody[NewMemory], key: IdempotencyKey = None
) -> Response[SavedMemory]:
    """Save one memory, recallable at once. A duplicate refreshes the original and answers 200."""
    saved = save.save(backend, caller, data, key)
    return Response(saved, status_code=200 if saved.duplicate else 201)


@routes.get("/v1/memories")
def list_memories(
    backend: WithBackend,
    caller: WithCaller,
    filters: WithFilters,
    namespace: Name,
    paging: WithPaging,
) -> Page[Memory]:
    """Newest first."""
    return read.list_memories(backend, caller, namespace, filters, paging)


@routes.get("/v1/decisions")
def list_decisions(
    backend: WithBackend,
    caller: WithCaller,
    filters: WithFilters,
    namespace: Name,
    paging: WithPaging,
) -> Page[Memory]:
    """The records and notes that decide something, the latest to hold first."""
    return read.list_memories(backend, caller, namespace, filters, paging, decisions=True)


@routes.get("/v1/changes")
def show_changes(backend: WithBackend, caller: WithCaller, namespace: Name) -> Changes:
    """A mark that differs once the namespace or `global` has changed. It is cheap to poll."""
    return read.show_changes(backend, caller, namespace)


@routes.get("/v1/memories/{id:str}")
def show_memory(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> MemoryDetail:
    return read.show_memory(backend, caller, id)


@routes.get("/v1/memories/{id:str}/markdown")
def show_markdown(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Rendition:
    """The whole text as CommonMark, whatever markup it was written in. It may hold raw HTML."""
    return read.show_markdown(backend, caller, id)


@routes.get("/v1/memories/{id:str}/history")
def show_history(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> History:
    """The memory's predecessors and successors, and its edits."""
    return read.show_history(backend, caller, id)


@routes.get("/v1/memories/{id:str}/impact")
def show_impact(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], paging: WithPaging
) -> Page[Dependant]:
    """All that depends on the memory, directly or not, nearest first."""
    return read.show_impact(backend, caller, id, paging)


@routes.patch("/v1/memories/{id:str}")
def edit_memory(
    backend: WithBackend, caller: WithCaller, id: FromPath[str], data: JSONBody[MemoryChanges]
) -> EditedMemory:
    return edit.edit(backend, caller, id, data)


@routes.delete(
    "/v1/memories/{id:str}",
    status_code=200,
    responses={204: ResponseSpec(None, description="Forgotten, and no report was asked for.")},
)
def forget_memory(
    backend: WithBackend,
    caller: WithCaller,
    id: FromPath[str],
    if_version: Text = None,
    report: FromQuery[bool] = False,
) -> Response[Forgotten | None]:
    """Delete the memory and all that was derived from it. `report` says what is current again."""
    forgotten = forget.forget(backend, caller, id, if_version)
    return Response(forgotten) if report else Response(None, status_code=204)


@routes.post("/v1/forget", status_code=200)
def forget_matching(
    backend: WithBackend, caller: WithCaller, data: JSONBody[ForgetRequest]
) -> Forgotten:
    """Forget all from a session, an author or a job, or with `preview` only list it."""
    return forget.forget_matching(backend, caller, data)


@routes.get("/v1/allow-list")
def allow_list(backend: WithBackend, caller: WithCaller, memory: Text = None) -> AllowList:
    """The personal data that is not masked. With `memory`, also what an edit of it may keep."""
    return read.show_allow_list(backend, caller, memory)
