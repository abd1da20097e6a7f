"""Turns a plain function, usually a use case of the engine, into a route.

Unless a parameter has one of Litestar's own annotations, these rules say what it is given:
- A name in `DEPENDENCIES` gets that dependency, and `key` gets the header Idempotency-Key.
- A struct gets the body.
- A name that ends in a parameter of the path gets that: `memory_id` gets `{id:str}`.
- Any other is a query parameter, which is optional if it has a default or may be None.

A function that returns `Iterator[bytes]` streams JSON Lines.
"""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import Parameter, iscoroutinefunction, signature
from types import NoneType
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

import litestar
from litestar.di import NamedDependency, Provide
from litestar.handlers import HTTPRouteHandler
from litestar.params import (
    FromPath,
    FromQuery,
    HeaderParameter,
    JSONBody,
    QueryParameter,
    SkipValidation,
)
from litestar.response import Stream
from msgspec import Struct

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
_NOT_FILTERS = ("namespace", "named", "cursor", "limit")

AnyRequest = litestar.Request[Any, Any, Any]
_Text = FromQuery[str | None]
_T = TypeVar("_T")
_Dependency = NamedDependency[SkipValidation[_T]]
_State = Annotated[_T, QueryParameter(name="state")]
_IdempotencyKey = Annotated[_T, HeaderParameter(name="Idempotency-Key")]


def _route(
    method: type[HTTPRouteHandler],
    path: str,
    function: Callable[..., Any],
    operation_id: str | None = None,
    *,
    public: bool = False,
    **options: Any,
) -> HTTPRouteHandler:
    """Return the route. The engine blocks, so a function runs in a thread unless it is `async`."""
    own = signature(function)
    parameters = {name: _for_litestar(each, path) for name, each in own.parameters.items()}

    if is_stream := own.return_annotation == Iterator[bytes]:
        own, options["media_type"] = own.replace(return_annotation=Stream), "application/jsonl"

    def call(**given: Any) -> Any:
        result = function(**{name: given[each.name] for name, each in parameters.items()})
        return Stream(result) if is_stream else result

    async def call_async(**given: Any) -> Any:
        return await call(**given)

    handler: Any = call_async if iscoroutinefunction(function) else call
    handler.__name__, handler.__doc__ = operation_id or function.__name__, function.__doc__
    handler.__signature__ = own.replace(parameters=list(parameters.values()))
    handler.__annotations__ = {each.name: each.annotation for each in parameters.values()}
    handler.__annotations__["return"] = own.return_annotation
    if public:
        options |= {"opt": {PUBLIC: True}, "security": [{}]}
    return method(path, sync_to_thread=handler is call or None, **options)(handler)


get = partial(_route, litestar.get)
post = partial(_route, litestar.post)
put = partial(_route, litestar.put)
patch = partial(_route, litestar.patch)
delete = partial(_route, litestar.delete)


def _for_litestar(parameter: Parameter, path: str) -> Parameter:
    """Return the parameter with the name, annotation and default that Litestar goes by."""
    name, kind, default = parameter.name, parameter.annotation, parameter.default
    last_word = name.rpartition("_")[2]
    source: Any = FromQuery
    if kind == AnyRequest or get_origin(kind) is Annotated:  # It is in Litestar's terms already.
        return parameter.replace(kind=Parameter.KEYWORD_ONLY)
    if name in DEPENDENCIES:
        source = _Dependency
    elif name == "key":
        source, default = _IdempotencyKey, None
    elif name == "state":  # Litestar reserves the name.
        source, name, default = _State, "given_state", None
    elif isinstance(kind, type) and issubclass(kind, Struct):
        source, name = JSONBody, "data"
    elif f"{{{last_word}:" in path:
        source, name = FromPath, last_word
    elif NoneType in get_args(kind):
        default = None
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=source[kind])


def _backend(request: AnyRequest) -> Backend:
    return cast(Backend, request.app.state.backend)


def _caller(request: litestar.Request[Caller, Any, Any]) -> Caller:
    return request.user


def _server_url(request: AnyRequest) -> str:
    return (_backend(request).settings.public_url or str(request.base_url)).rstrip("/")


def _paging(
    cursor: _Text = None, limit: Annotated[int, QueryParameter(ge=1, le=limits.PAGE_ITEMS)] = 100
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
    ref: _Text = None,
    kind: FromQuery[list[Kind] | None] = None,
    decision: FromQuery[bool | None] = None,
    stale: FromQuery[bool | None] = None,
    pinned: FromQuery[bool | None] = None,
    has_rules: FromQuery[bool | None] = None,
    author: _Text = None,
    author_contains: _Text = None,
    since: _Text = None,
    until: _Text = None,
    task: _Text = None,
    session: _Text = None,
    tool: _Text = None,
) -> Filters:
    # Litestar needs each filter as a parameter, and reserves the name `scope`.
    given = {name: value for name, value in locals().items() if name in Filters.__struct_fields__}
    # A misspelt filter would quietly widen the list.
    if unknown := set(request.query_params) - {*Filters.__struct_fields__, *_NOT_FILTERS}:
        known = ", ".join(Filters.__struct_fields__)
        raise Invalid(f"There is no filter {redact(min(unknown))!r}. The filters are {known}.")
    given["tags"] = tags and [tag for listed in tags for tag in listed.split(",") if tag]
    return checked(Filters(scope=scopes, **given))


DEPENDENCIES = {
    "backend": Provide(_backend, sync_to_thread=False),
    "caller": Provide(_caller, sync_to_thread=False),
    "server_url": Provide(_server_url, sync_to_thread=False),
    "paging": Provide(_paging, sync_to_thread=False),
    "filters": Provide(_filters, sync_to_thread=False),
}
