"""Every error as an RFC 9457 problem document."""

import logging
import re
from http import HTTPStatus
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException

from teamlore_api.compatibility import advice_if_newer
from teamlore_core.errors import TeamloreError, TooManyRequests
from teamlore_core.redaction import redact
from teamlore_core.sentences import clip

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
_NOT_KNOWN_HERE = re.compile(r"no such route|Method Not Allowed|unknown field|enum value|no filter")

_log = logging.getLogger(__name__)


def problem(request: Request[Any, Any, Any], error: Exception) -> Response[dict[str, Any]]:
    if isinstance(error, TeamloreError):
        status, detail = error.status, str(error)
    elif isinstance(error, HTTPException) and error.status_code < 500:
        status, detail = _explained(error)
    else:
        _log.error(
            "%s %s failed", request.method, request.scope.get("path_template"), exc_info=error
        )
        status, detail = 500, "The server failed; its log has the details."
    # One from a thread is in a cycle with its frames, which would keep the body until a collection.
    error.__traceback__ = None
    if _NOT_KNOWN_HERE.search(detail) and (advice := advice_if_newer(request.scope)):
        detail = f"{detail.removesuffix('.')}. {advice}"
    return Response(
        {
            "type": "about:blank",
            "title": HTTPStatus(status).phrase,
            "status": status,
            "detail": detail,
        },
        status_code=status,
        media_type="application/problem+json",
        headers=_headers(error, status),
    )


def _headers(error: Exception, status: int) -> dict[str, str] | None:
    if isinstance(error, TooManyRequests):
        return {"Retry-After": str(error.retry_after)}
    return _HEADERS.get(status)


def _explained(error: HTTPException) -> tuple[int, str]:
    if error.status_code == 404:
        return 404, "There is no such route. /schema lists them."
    if error.status_code != 400:
        return error.status_code, error.detail
    faults = error.extra if isinstance(error.extra, list) else []
    detail = "; ".join(
        f"`{fault['key']}`: {fault['message']}"
        if fault.get("key", "data") != "data"
        else fault["message"]
        for fault in faults
    )
    if "enum value" in detail:
        detail += ". /schema lists the values."
    # Validation messages can quote what was sent.
    return 422, redact(clip(detail or error.detail, 500))
