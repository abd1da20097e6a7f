"""Serves the graph browser, which the build bundles from `api/browser` into `page/`."""

import hashlib
from pathlib import Path

from litestar import Response, Router, get
from litestar.params import FromPath

from teamlore_api.routing import PUBLIC, AnyRequest
from teamlore_core.errors import NotFound

_FOLDER = Path(__file__).with_name("page")
# Not `mimetypes`, which goes by the machine's own tables.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data: blob:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _file(request: AnyRequest, name: str) -> Response[bytes]:
    file = next((each for each in _FOLDER.glob("*") if each.name == name), None)
    if file is None:
        raise NotFound("The browser has no such file. In a clone, `make install` builds it.")
    content = file.read_bytes()
    headers = _HEADERS | {"ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(b"", status_code=304, headers=headers)
    return Response(content, media_type=_MEDIA_TYPES[file.suffix], headers=headers)


@get("/", sync_to_thread=True)
def index(request: AnyRequest) -> Response[bytes]:
    return _file(request, "index.html")


@get("/page/{name:str}", sync_to_thread=True)
def asset(request: AnyRequest, name: FromPath[str]) -> Response[bytes]:
    return _file(request, name)


router = Router("/", route_handlers=[index, asset], opt={PUBLIC: True}, include_in_schema=False)
