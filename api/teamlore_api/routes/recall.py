"""Routes that search memories."""

from litestar.params import JSONBody

from teamlore_api.routing import Routes, WithBackend, WithCaller
from teamlore_core.models.context import Context, ContextRequest
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_engine.context import builder
from teamlore_engine.recall import search

routes = Routes("Recall")


@routes.post("/v1/recall", status_code=200)
def recall(backend: WithBackend, caller: WithCaller, data: JSONBody[RecallRequest]) -> Recalled:
    """The memories that best answer a query, best first. `global` is included, ranked lower."""
    return search.recall(backend, caller, data)


@routes.post("/v1/context", status_code=200)
def context(backend: WithBackend, caller: WithCaller, data: JSONBody[ContextRequest]) -> Context:
    """Quoted notes for an agent, within a budget of tokens. Empty if nothing is relevant."""
    return builder.context(backend, caller, data)
