"""Routes for the server as a whole: archives, reindexing, health and metrics."""

from litestar.params import FromQuery, JSONBody
from litestar.response import Stream

from teamlore_api.monitoring import exposition
from teamlore_api.routing import Routes, Text, WithBackend, WithCaller
from teamlore_core.models.accounts import Health, NewModel, Reindexing
from teamlore_core.models.archives import Restored, RestoreRequest
from teamlore_engine import reindex
from teamlore_engine.archives import backups, exports, restores
from teamlore_engine.health import require_ready, server_status, show_health

_JSON_LINES = "application/jsonl"

archive_routes = Routes("Export and backup")
store_routes = Routes("Store")
health_routes = Routes("Health")


@archive_routes.get("/v1/export", media_type=_JSON_LINES)
def export(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Text = None,
    vectors: FromQuery[bool] = False,
) -> Stream:
    """What the caller may read, in one namespace or in all. A whole file ends with `end`."""
    return Stream(exports.export(backend, caller, namespace, vectors=vectors))


@archive_routes.post("/v1/backup", status_code=200, media_type=_JSON_LINES)
def backup(backend: WithBackend, caller: WithCaller) -> Stream:
    """Everything, with accounts and personal memories. For server administrators, and audited."""
    return Stream(backups.backup(backend, caller))


@archive_routes.post("/v1/restore", status_code=200)
def restore(backend: WithBackend, caller: WithCaller, data: JSONBody[RestoreRequest]) -> Restored:
    """One step of `teamlore restore`. For server administrators."""
    return restores.restore(backend, caller, data)


@store_routes.post("/v1/reindex", status_code=202)
def start_reindex(backend: WithBackend, caller: WithCaller, data: JSONBody[NewModel]) -> Reindexing:
    """Change the embedding model. For server administrators."""
    return reindex.start(backend, caller, data)


@store_routes.get("/v1/reindex")
def show_reindex(backend: WithBackend, caller: WithCaller) -> Reindexing:
    """How far a change of model has come. For server administrators."""
    return reindex.status(backend, caller)


@health_routes.get("/health/live", public=True)
async def live() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@health_routes.get("/health/ready", public=True)
def ready(backend: WithBackend) -> dict[str, str]:
    """Saves and recall work."""
    require_ready(backend)
    return {"status": "ok"}


@health_routes.get("/v1/health")
def health(backend: WithBackend, caller: WithCaller) -> Health:
    """Who you are, and how the server is doing."""
    return show_health(backend, caller)


@health_routes.get("/metrics", media_type="text/plain; version=0.0.4")
def metrics(backend: WithBackend) -> bytes:
    """For Prometheus. Any token will do, such as that of a bot with no role."""
    return exposition(server_status(backend))
