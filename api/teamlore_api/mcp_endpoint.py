"""MCP over HTTP at `/mcp`. The URL's `namespace` and `tool` are the defaults of its calls."""

from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, cast
from urllib.parse import urlsplit

from litestar import asgi
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from teamlore_api.shares import while_wanted
from teamlore_core import limits
from teamlore_core.models import Page, Paging, checked
from teamlore_core.models.context import Rule
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.tools.definitions import Tool
from teamlore_core.tools.operations import Defaults, Operations
from teamlore_core.tools.server import Call, mcp_server
from teamlore_engine.backend import Backend
from teamlore_engine.code.files import find
from teamlore_engine.context.briefing import why
from teamlore_engine.context.builder import context
from teamlore_engine.health import show_health
from teamlore_engine.memories.candidates import list_candidates
from teamlore_engine.memories.forget import forget
from teamlore_engine.memories.read import list_memories
from teamlore_engine.memories.relations import add_relation
from teamlore_engine.memories.save import save
from teamlore_engine.usage import mark_memory, recall

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


def mcp_endpoint(backend: Backend) -> tuple[ASGIRouteHandler, AbstractAsyncContextManager[None]]:
    """Return the route and its lifespan. It keeps no session, so any process can answer a call."""
    manager = StreamableHTTPSessionManager(
        mcp_server(
            partial(_connect, backend),
            lambda call: bool(cast(Any, call.request).query_params.get("namespace")),
        ),
        json_response=True,
        stateless=True,
        max_request_body_size=limits.REQUEST_BYTES,
        security_settings=_security(backend.settings.public_url),
    )

    @asgi("/mcp", copy_scope=True)
    async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
        await manager.handle_request(*cast(Any, (scope, receive, send)))

    return mcp, manager.run()


@contextmanager
def _connect(backend: Backend, call: Call, tool: Tool) -> Iterator[Operations]:
    request = cast(Any, call.request)
    with while_wanted(request.scope) if tool.effect == "reads" else nullcontext():
        yield _EngineOperations(backend, request)


class _EngineOperations:
    """The engine's functions, bound to the caller of one HTTP request."""

    def __init__(self, backend: Backend, request: Any) -> None:
        caller, query = request.user, request.query_params

        def bound(use_case: Callable[..., Any]) -> Callable[..., Any]:
            return lambda asked: use_case(backend, caller, checked(asked))

        self.defaults = Defaults(namespace=query.get("namespace"), tool=query.get("tool") or None)
        self.save = bound(save)
        self.recall = bound(recall)
        self.context = bound(context)
        self.why = bound(why)
        self.find = bound(find)
        self.link = bound(add_relation)
        self.forget = partial(forget, backend, caller)
        self.mark = partial(mark_memory, backend, caller)
        self.health = partial(show_health, backend, caller)
        self._backend, self._caller = backend, caller

    def rules(self, files: list[str]) -> list[Rule]:
        return []  # They are in the agent's checkout, which the server cannot see.

    def namespaces(self) -> list[str]:
        return sorted(namespace.name for namespace in self._caller.namespaces)

    def candidates(self, namespace: str, limit: int) -> Page[Memory]:
        return list_candidates(self._backend, self._caller, namespace, Paging(None, limit))

    def memories(
        self, namespace: str, filters: Filters, cursor: str | None, limit: int
    ) -> Page[Memory]:
        paging = Paging(cursor, limit)
        return list_memories(self._backend, self._caller, checked(filters), namespace, paging)


def _security(public_url: str | None) -> TransportSecuritySettings:
    names = [*_LOOPBACK, *([urlsplit(public_url).netloc] if public_url else ())]
    hosts = [host for name in names for host in (name, f"{name}:*")]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
