"""Uvicorn's quick HTTP protocol, with a limit on what it would otherwise buffer without end."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from teamlore_core import limits


class BoundedHeads(HttpToolsProtocol):
    """Ends a connection whose request line, headers or trailers go on for too long."""

    _pending = 0

    def data_received(self, data: bytes) -> None:
        self._pending += len(data)
        super().data_received(data)
        if self._pending > limits.HEAD_BYTES and not self.transport.is_closing():
            most = limits.HEAD_BYTES // 1024
            self.send_400_response(f"A request's URL and headers may be at most {most} KB.")

    def on_headers_complete(self) -> None:
        self._pending = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)
