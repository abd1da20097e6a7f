from litestar import Router, get, post
from litestar.params import JSONBody

from teamlore_api.routing import WithBackend, WithCaller
from teamlore_core.models.accounts import NewModel, Reindexing
from teamlore_engine import reindex
from teamlore_engine.accounts.users import require_admin


@post("/reindex", status_code=202, sync_to_thread=True)
def start_reindex(backend: WithBackend, caller: WithCaller, data: JSONBody[NewModel]) -> Reindexing:
    """Change the embedding model. For server administrators."""
    require_admin(caller)
    return reindex.start(backend, caller.user.name, data.model)


@get("/reindex", sync_to_thread=True)
def show_reindex(backend: WithBackend, caller: WithCaller) -> Reindexing:
    """How far a change of model has come. For server administrators."""
    require_admin(caller)
    return reindex.status(backend)


router = Router("/v1", route_handlers=[start_reindex, show_reindex], tags=["Store"])
