from functools import partial
from typing import Any

from litestar import Request, Router, post
from litestar.params import JSONBody

from teamlore_api.dependencies import WithCache, WithRecaller
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_graph.access import Caller


@post("/recall", status_code=200, sync_to_thread=True)
def recall(
    recaller: WithRecaller,
    cache: WithCache,
    request: Request[Caller, int, Any],
    data: JSONBody[RecallRequest],
) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    return cache.answer(
        request.user, data, request.auth, partial(recaller.recall, request.user, data)
    )


router = Router("/v1", route_handlers=[recall], tags=["Recall"])
