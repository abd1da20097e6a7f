"""The parameters that routes share."""

from typing import Annotated, Any

from litestar import Request
from litestar.di import NamedDependency
from litestar.params import FromQuery, HeaderParameter, QueryParameter, SkipValidation

from teamlore_api.authentication import Authenticator
from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.models import checked
from teamlore_core.models.memories import Captured, Filters, Kind, Lifetime, Scope
from teamlore_core.models.relations import Status
from teamlore_core.redaction import redact
from teamlore_engine.backend import Backend
from teamlore_graph.access import Caller

WithCaller = NamedDependency[SkipValidation[Caller]]
WithBackend = NamedDependency[SkipValidation[Backend]]
WithAuthenticator = NamedDependency[SkipValidation[Authenticator]]
WithServerUrl = NamedDependency[SkipValidation[str]]
WithFilters = NamedDependency[SkipValidation[Filters]]

Name = FromQuery[str]
Maybe = FromQuery[str | None]
Limit = Annotated[int, QueryParameter(ge=1, le=limits.PAGE_ITEMS)]
IdempotencyKey = Annotated[str | None, HeaderParameter(name="Idempotency-Key")]
DEFAULT_LIMIT = 100
_LIST_PARAMETERS = ("namespace", "cursor", "limit")


def provide_caller(request: Request[Caller, Any, Any]) -> Caller:
    return request.user


def provide_server_url(backend: WithBackend, request: Request[Caller, Any, Any]) -> str:
    return (backend.settings.public_url or str(request.base_url)).rstrip("/")


def provide_filters(
    request: Request[Caller, Any, Any],
    tags: FromQuery[list[str] | None] = None,
    scopes: Annotated[list[Scope] | None, QueryParameter(name="scope")] = None,
    lifetime: FromQuery[list[Lifetime] | None] = None,
    status: FromQuery[list[Status] | None] = None,
    files: FromQuery[list[str] | None] = None,
    captured: FromQuery[list[Captured] | None] = None,
    ref: Maybe = None,
    kind: FromQuery[list[Kind] | None] = None,
    decision: FromQuery[bool | None] = None,
    stale: FromQuery[bool | None] = None,
    author: Maybe = None,
    since: Maybe = None,
    until: Maybe = None,
    task: Maybe = None,
    session: Maybe = None,
    tool: Maybe = None,
) -> Filters:
    # A misspelt filter would quietly widen the list.
    if unknown := set(request.query_params) - {*Filters.__struct_fields__, *_LIST_PARAMETERS}:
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
