from litestar import Router, post
from litestar.params import JSONBody

from teamlore_api.routing import WithBackend, WithCaller
from teamlore_core.models.context import Context, ContextRequest
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_engine.context import builder as context_service
from teamlore_engine.recall import search as recall_service


@post("/recall", status_code=200, sync_to_thread=True)
def recall(backend: WithBackend, caller: WithCaller, data: JSONBody[RecallRequest]) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    return recall_service.recall(backend, caller, data)


@post("/context", status_code=200, sync_to_thread=True)
def context(backend: WithBackend, caller: WithCaller, data: JSONBody[ContextRequest]) -> Context:
    """Quoted notes for an agent, within a budget of tokens. Empty if nothing is relevant."""
    return context_service.context(backend, caller, data)


router = Router("/v1", route_handlers=[recall, context], tags=["Recall"])
