from litestar import Router, get

from teamlore_api.authentication import PUBLIC
from teamlore_api.monitoring import exposition
from teamlore_api.routing import WithBackend, WithCaller
from teamlore_core.models.accounts import Health
from teamlore_engine.health import server_status, show_health
from teamlore_graph.access import Access
from teamlore_graph.store import vector_index


@get("/health/live", opt={PUBLIC: True}, security=[{}])
async def live() -> dict[str, str]:
    """The process is up."""
    return {"status": "ok"}


@get("/health/ready", opt={PUBLIC: True}, security=[{}], sync_to_thread=True)
def ready(backend: WithBackend) -> dict[str, str]:
    """Saves and recall work."""
    with backend.database.view(Access.nothing()) as view:
        vector_index.current(view)
    return {"status": "ok"}


@get("/v1/health", sync_to_thread=True)
def health(backend: WithBackend, caller: WithCaller) -> Health:
    """Who you are, and how the server is doing."""
    return show_health(backend, caller)


@get("/metrics", media_type="text/plain; version=0.0.4", sync_to_thread=True)
def metrics(backend: WithBackend) -> bytes:
    """For Prometheus. Any token will do, such as that of a bot with no role."""
    return exposition(server_status(backend))


router = Router("/", route_handlers=[live, ready, health, metrics], tags=["Health"])
