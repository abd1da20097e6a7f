from litestar import Router, post

from teamlore_api.dependencies import WithCaller, WithRecaller
from teamlore_core.models.recall import Recalled, RecallRequest


@post("/recall", status_code=200, sync_to_thread=True)
def recall(recaller: WithRecaller, caller: WithCaller, data: RecallRequest) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    return recaller.recall(caller, data)


router = Router("/v1", route_handlers=[recall], tags=["Recall"])
