"""Serves the graph browser, which the build bundles from `api/browser` into `page/`."""

import hashlib
from pathlib import Path

from litestar import Response, get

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


@get(["/", "/page/{name:str}"], sync_to_thread=True, opt={PUBLIC: True}, include_in_schema=False)
def page(request: AnyRequest) -> Response[bytes]:
    name = request.path_params.get("name", "index.html")
    file = next((each for each in _FOLDER.glob("*") if each.name == name), None)
    if file is None:
        raise NotFound("The browser has no such file. In a clone, `make install` builds it.")
    content = file.read_bytes()
    headers = _HEADERS | {"ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(b"", status_code=304, headers=headers)
    return Response(content, media_type=_MEDIA_TYPES[file.suffix], headers=headers)
