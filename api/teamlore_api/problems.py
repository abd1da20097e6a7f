"""Every error as an RFC 9457 problem document."""

import logging
import re
from http import HTTPStatus
from typing import Any

from litestar import Response
from litestar.exceptions import HTTPException

from teamlore_api.guards import advice_if_newer
from teamlore_api.routing import AnyRequest
from teamlore_core.errors import TeamloreError, TooManyRequests
from teamlore_core.redaction import redact
from teamlore_core.text import clip
from teamlore_core.validation import in_plain_words

_MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
# What a client that is newer than this server may be told.
_NOT_KNOWN_HERE = re.compile(r"no such route|Method Not Allowed|unknown (field|value)|no filter")

_log = logging.getLogger(__name__)


def problem(request: AnyRequest, error: Exception) -> Response[dict[str, Any]]:
    if isinstance(error, TeamloreError):
        status, detail = error.status, str(error)
    elif isinstance(error, HTTPException) and error.status_code < 500:
        status, detail = _explained(error)
    else:
        _log.error(
            "%s %s failed", request.method, request.scope.get("path_template"), exc_info=error
        )
        status, detail = 500, "The server failed; its log has the details."
    # The traceback's frames form a cycle, which would hold the body until the next collection.
    error.__traceback__ = None
    if _NOT_KNOWN_HERE.search(detail) and (advice := advice_if_newer(request)):
        detail = f"{detail.removesuffix('.')}. {advice}"
    title, headers = HTTPStatus(status).phrase, _HEADERS.get(status)
    if isinstance(error, TooManyRequests):
        headers = {"Retry-After": str(error.retry_after)}
    body = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    return Response(body, status_code=status, media_type=_MEDIA_TYPE, headers=headers)


def _explained(error: HTTPException) -> tuple[int, str]:
    """Return the status and message for an error that Litestar raised."""
    if error.status_code == 404:
        return 404, "There is no such route. /schema lists them."
    if error.status_code != 400:
        return error.status_code, error.detail
    faults = error.extra if isinstance(error.extra, list) else []
    detail = " ".join(map(_sentence, faults))
    if "unknown value" in detail:
        detail += " /schema lists the values."
    # Validation messages can quote what was sent.
    return 422, redact(clip(detail or error.detail, 500))


def _sentence(fault: dict[str, str]) -> str:
    path = fault.get("key", "")
    return in_plain_words(fault["message"], "" if path == "data" else path)  # That is the body.
