from litestar import Router, get
from litestar.params import FromQuery
from litestar.response import Stream

from teamlore_api.dependencies import Maybe, WithBackend, WithCaller
from teamlore_workers.archives import exporting

_JSON_LINES = "application/jsonl"


@get("/export", media_type=_JSON_LINES, sync_to_thread=True)
def export(
    backend: WithBackend,
    caller: WithCaller,
    namespace: Maybe = None,
    vectors: FromQuery[bool] = False,
) -> Stream:
    """What the caller may read, in one namespace or in all. A whole file ends with `end`."""
    return Stream(exporting.export(backend, caller, namespace, vectors=vectors))


router = Router("/v1", route_handlers=[export], tags=["Export and backup"])
