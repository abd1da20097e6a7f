from litestar import Router, get, post
from litestar.params import FromQuery, JSONBody
from litestar.response import Stream

from teamlore_api.routing import Maybe, WithBackend, WithCaller
from teamlore_core.models.archives import Restored, RestoreRequest
from teamlore_engine.accounts.users import require_admin
from teamlore_engine.archives import backups, exports, restores

_JSON_LINES = "application/jsonl"


@get("/export", media_type=_JSON_LINES, sync_to_thread=True)
def export(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Maybe = None,
    vectors: FromQuery[bool] = False,
) -> Stream:
    """What the caller may read, in one namespace or in all. A whole file ends with `end`."""
    return Stream(exports.export(backend, caller, namespace, vectors=vectors))


@post("/backup", status_code=200, media_type=_JSON_LINES, sync_to_thread=True)
def backup(backend: WithBackend, caller: WithCaller) -> Stream:
    """Everything, with accounts and personal memories. For server administrators, and audited."""
    require_admin(caller)
    return Stream(backups.copy_server(backend, caller.user.name))


@post("/restore", status_code=200, sync_to_thread=True)
def restore(backend: WithBackend, caller: WithCaller, data: JSONBody[RestoreRequest]) -> Restored:
    """One step of `teamlore restore`. For server administrators."""
    require_admin(caller)
    return restores.restore(backend, caller.user, data)


router = Router("/v1", route_handlers=[export, backup, restore], tags=["Export and backup"])
