"""MCP over HTTP at `/mcp`. The URL's `namespace` and `tool` are the defaults of its calls."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import urlsplit

from litestar import asgi
from litestar.handlers import ASGIRouteHandler
from litestar.types import Receive, Scope, Send
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from teamlore_core import limits
from teamlore_core.models import Page, checked
from teamlore_core.models.accounts import Health
from teamlore_core.models.code import Briefing, BriefingRequest, FindRequest, FoundFiles
from teamlore_core.models.context import Context, ContextRequest, Rule
from teamlore_core.models.memories import Filters, Forgotten, Memory, NewMemory, SavedMemory
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_core.models.relations import NewRelation, Relation
from teamlore_core.tools.operations import Defaults, Operations
from teamlore_core.tools.server import Call, mcp_server
from teamlore_engine.backend import Backend
from teamlore_engine.code.files import find
from teamlore_engine.context.briefing import why
from teamlore_engine.context.builder import context
from teamlore_engine.health import show_health
from teamlore_engine.memories import forget as forgetting
from teamlore_engine.memories import read, relations
from teamlore_engine.memories import save as saving
from teamlore_engine.recall.search import recall
from teamlore_graph.access import Caller

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class McpEndpoint:
    """It keeps no session, so any API process can answer any call."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._manager = StreamableHTTPSessionManager(
            mcp_server(self._service_for),
            json_response=True,
            stateless=True,
            max_request_body_size=limits.REQUEST_BYTES,
            security_settings=_security(backend.settings.public_url),
        )

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[None]:
        async with self._manager.run():
            yield

    def handler(self) -> ASGIRouteHandler:
        @asgi("/mcp", copy_scope=True)
        async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
            await self._manager.handle_request(*cast(Any, (scope, receive, send)))

        return mcp

    @contextmanager
    def _service_for(self, call: Call) -> Iterator[Operations]:
        request: Any = call.request
        query = request.query_params
        place = Defaults(namespace=query.get("namespace"), tool=query.get("tool") or None)
        yield _Direct(self._backend, request.user, place)


@dataclass
class _Direct:
    backend: Backend
    caller: Caller
    place: Defaults

    def save(self, request: NewMemory) -> SavedMemory:
        return saving.save(self.backend, self.caller, checked(request))

    def recall(self, request: RecallRequest) -> Recalled:
        return recall(self.backend, self.caller, checked(request))

    def context(self, request: ContextRequest) -> Context:
        return context(self.backend, self.caller, checked(request))

    def why(self, request: BriefingRequest) -> Briefing:
        return why(self.backend, self.caller, checked(request))

    def find(self, request: FindRequest) -> FoundFiles:
        return find(self.backend, self.caller, checked(request))

    def rules(self, files: list[str]) -> list[Rule]:
        return []  # They are in the agent's checkout, which the server cannot see.

    def forget(self, memory_id: str) -> Forgotten:
        return forgetting.forget(self.backend, self.caller, memory_id)

    def link(self, request: NewRelation) -> Relation:
        return relations.relate(self.backend, self.caller, checked(request))

    def health(self) -> Health:
        return show_health(self.backend, self.caller)

    def namespaces(self) -> list[str]:
        return sorted(namespace.name for namespace in self.caller.namespaces)

    def memories(
        self, namespace: str, filters: Filters, cursor: str | None, limit: int
    ) -> Page[Memory]:
        return read.list_memories(
            self.backend.database, self.caller, namespace, checked(filters), cursor, limit
        )


def _security(public_url: str | None) -> TransportSecuritySettings:
    names = [*_LOOPBACK, *([urlsplit(public_url).netloc] if public_url else ())]
    hosts = [host for name in names for host in (name, f"{name}:*")]
    origins = [f"{scheme}://{host}" for scheme in ("http", "https") for host in hosts]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
