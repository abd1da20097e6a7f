from functools import partial

from litestar import Router, post
from litestar.params import JSONBody

from teamlore_api.dependencies import (
    WithAdmission,
    WithBackend,
    WithCache,
    WithCaller,
    WithRecaller,
)
from teamlore_core.models.context import Context, ContextRequest
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_engine.context import service


@post("/recall", status_code=200, sync_to_thread=True)
def recall(
    recaller: WithRecaller,
    cache: WithCache,
    caller: WithCaller,
    admission: WithAdmission,
    data: JSONBody[RecallRequest],
) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    return cache.answer(caller, data, admission.clock, partial(recaller.recall, caller, data))


@post("/context", status_code=200, sync_to_thread=True)
def context(
    backend: WithBackend,
    recaller: WithRecaller,
    caller: WithCaller,
    admission: WithAdmission,
    data: JSONBody[ContextRequest],
) -> Context:
    """Quoted notes for an agent, within a budget of tokens. Empty if nothing is relevant."""
    return service.context(
        backend.database, recaller, backend.code_maps, caller, data, admission.expires_at
    )


router = Router("/v1", route_handlers=[recall, context], tags=["Recall"])
