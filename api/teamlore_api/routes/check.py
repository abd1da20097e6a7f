from litestar import Router, post
from litestar.params import JSONBody

from teamlore_api.routing import WithBackend, WithCaller
from teamlore_core.models.check import Checked, CheckRequest, Dismissal
from teamlore_engine.check import findings


@post("/check", status_code=200, sync_to_thread=True)
def check(backend: WithBackend, caller: WithCaller, data: JSONBody[CheckRequest]) -> Checked:
    """What the team remembers that bears on a change. Nothing of the change is kept."""
    return findings.check(backend, caller, data)


@post("/check/dismiss", status_code=204, sync_to_thread=True)
def dismiss(backend: WithBackend, caller: WithCaller, data: JSONBody[Dismissal]) -> None:
    """Silence one kind of finding from a memory, or with `undo` let it speak again."""
    findings.dismiss(backend, caller, data)


router = Router("/v1", route_handlers=[check, dismiss], tags=["Code"])
