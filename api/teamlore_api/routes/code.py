"""Routes for the code map and the check."""

from litestar.params import FromPath, JSONBody

from teamlore_api.routing import Name, Routes, Text, WithBackend, WithCaller, WithPaging
from teamlore_core.models import Page
from teamlore_core.models.check import Checked, CheckRequest, Dismissal
from teamlore_core.models.code import Briefing, BriefingRequest, FindRequest, FoundFiles, MappedFile
from teamlore_core.models.memories import Memory
from teamlore_engine.check import findings
from teamlore_engine.code import files, staleness
from teamlore_engine.context import briefing

routes = Routes("Code")


@routes.get("/v1/code")
def list_code(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Name,
    source: Text = None,
    *,
    paging: WithPaging,
) -> Page[MappedFile]:
    """The files of the code map, each with the digest that it was sent with."""
    return files.list_code(backend, caller, namespace, source, paging)


@routes.post("/v1/why", status_code=200)
def why(backend: WithBackend, caller: WithCaller, data: JSONBody[BriefingRequest]) -> Briefing:
    """What a file does, what governs it, and what to know before changing it."""
    return briefing.why(backend, caller, data)


@routes.post("/v1/find", status_code=200)
def find(backend: WithBackend, caller: WithCaller, data: JSONBody[FindRequest]) -> FoundFiles:
    """Files by meaning, or exactly by their exports, folder and imports."""
    return files.find(backend, caller, data)


@routes.post("/v1/memories/{id:str}/confirm", status_code=200)
def confirm(backend: WithBackend, caller: WithCaller, id: FromPath[str]) -> Memory:
    """Say that a possibly stale memory holds for the code as it is now."""
    return staleness.confirm(backend, caller, id)


@routes.post("/v1/check", status_code=200)
def check(backend: WithBackend, caller: WithCaller, data: JSONBody[CheckRequest]) -> Checked:
    """What the team remembers that bears on a change. Nothing of the change is kept."""
    return findings.check(backend, caller, data)


@routes.post("/v1/check/dismiss", status_code=204)
def dismiss(backend: WithBackend, caller: WithCaller, data: JSONBody[Dismissal]) -> None:
    """Silence one kind of finding from a memory, or with `undo` let it speak again."""
    findings.dismiss(backend, caller, data)
