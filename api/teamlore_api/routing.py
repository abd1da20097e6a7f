"""How routes are declared, and the parameters that they share."""

from collections.abc import Callable
from functools import partial
from inspect import iscoroutinefunction
from typing import Annotated, Any, cast

import litestar
from litestar.di import NamedDependency, Provide
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromQuery, HeaderParameter, QueryParameter, SkipValidation

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models import Paging, checked
from teamlore_core.models.memories import Captured, Filters, Kind, Lifetime, Scope
from teamlore_core.models.relations import Status
from teamlore_core.redaction import redact
from teamlore_engine.backend import Backend
from teamlore_graph.access import Caller

# The option that marks a route as needing no token.
PUBLIC = "public"
_NOT_FILTERS = ("namespace", "cursor", "limit")

AnyRequest = litestar.Request[Any, Any, Any]
# Query parameters: one that is required, and one that is not.
Name = FromQuery[str]
Text = FromQuery[str | None]
IdempotencyKey = Annotated[str | None, HeaderParameter(name="Idempotency-Key")]

# Litestar fills these in from `DEPENDENCIES`, by the parameter's name.
WithBackend = NamedDependency[SkipValidation[Backend]]
WithCaller = NamedDependency[SkipValidation[Caller]]
WithServerUrl = NamedDependency[SkipValidation[str]]
WithPaging = NamedDependency[SkipValidation[Paging]]
WithFilters = NamedDependency[SkipValidation[Filters]]


class Routes:
    """Collects the routes that the schema lists under one tag.

    The engine blocks, so a route runs in a thread unless it is `async`.
    """

    def __init__(self, tag: str) -> None:
        self.router = litestar.Router("/", route_handlers=[], tags=[tag])
        self.get = partial(self._route, litestar.get)
        self.post = partial(self._route, litestar.post)
        self.put = partial(self._route, litestar.put)
        self.patch = partial(self._route, litestar.patch)
        self.delete = partial(self._route, litestar.delete)

    def _route(
        self, method: type[HTTPRouteHandler], path: str, *, public: bool = False, **options: Any
    ) -> Callable[[Callable[..., Any]], None]:
        if public:
            options |= {"opt": {PUBLIC: True}, "security": [{}]}

        def add(function: Callable[..., Any]) -> None:
            in_thread = None if iscoroutinefunction(function) else True
            self.router.register(method(path, sync_to_thread=in_thread, **options)(function))

        return add


def _backend(request: AnyRequest) -> Backend:
    return cast(Backend, request.app.state.backend)


def _caller(request: litestar.Request[Caller, Any, Any]) -> Caller:
    return request.user


def _server_url(backend: WithBackend, request: AnyRequest) -> str:
    return (backend.settings.public_url or str(request.base_url)).rstrip("/")


def _paging(
    cursor: Text = None, limit: Annotated[int, QueryParameter(ge=1, le=limits.PAGE_ITEMS)] = 100
) -> Paging:
    return Paging(cursor, limit)


def _filters(
    request: AnyRequest,
    tags: FromQuery[list[str] | None] = None,
    scopes: Annotated[list[Scope] | None, QueryParameter(name="scope")] = None,
    lifetime: FromQuery[list[Lifetime] | None] = None,
    status: FromQuery[list[Status] | None] = None,
    files: FromQuery[list[str] | None] = None,
    captured: FromQuery[list[Captured] | None] = None,
    ref: Text = None,
    kind: FromQuery[list[Kind] | None] = None,
    decision: FromQuery[bool | None] = None,
    stale: FromQuery[bool | None] = None,
    author: Text = None,
    since: Text = None,
    until: Text = None,
    task: Text = None,
    session: Text = None,
    tool: Text = None,
) -> Filters:
    # A misspelt filter would quietly widen the list.
    if unknown := set(request.query_params) - {*Filters.__struct_fields__, *_NOT_FILTERS}:
        known = ", ".join(Filters.__struct_fields__)
        raise Invalid(f"There is no filter {redact(min(unknown))!r}. The filters are {known}.")
    filters = Filters(
        tags=tags and [tag for listed in tags for tag in listed.split(",") if tag],
        scope=scopes,
        lifetime=lifetime,
        status=status,
        files=files,
        captured=captured,
        ref=ref,
        kind=kind,
        decision=decision,
        stale=stale,
        author=author,
        since=since,
        until=until,
        task=task,
        session=session,
        tool=tool,
    )
    return checked(filters)


DEPENDENCIES = {
    "backend": Provide(_backend, sync_to_thread=False),
    "caller": Provide(_caller, sync_to_thread=False),
    "server_url": Provide(_server_url, sync_to_thread=False),
    "paging": Provide(_paging, sync_to_thread=False),
    "filters": Provide(_filters, sync_to_thread=False),
}
