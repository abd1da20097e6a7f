"""TLS for a hook. Loading every trusted authority takes longer than two starts of Python."""

import _socket
import socket
import ssl

from teamlore.local import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ANCHOR_SECONDS = 3600


def secured(
    connect: "Callable[[], _socket.socket]", host: bytes, trusted: dict[str, str]
) -> ssl.SSLSocket:
    """Verify with the one authority that last vouched for the server, or else with them all."""

    def handshake(context: ssl.SSLContext) -> ssl.SSLSocket:
        return context.wrap_socket(socket.socket(fileno=connect().detach()), server_hostname=host)

    file = disk.file_for("cache", "anchor", host, trusted)
    if disk.age(file) < _ANCHOR_SECONDS and (anchor := disk.read(file).get("pem")):
        try:
            return handshake(ssl.create_default_context(cadata=anchor))
        except ssl.SSLError:
            disk.remove(file)
    cafile, capath = trusted.get("cafile"), trusted.get("capath")
    line = handshake(ssl.create_default_context(cafile=cafile, capath=capath))
    # The chain is public only from Python 3.13, and without it each hook is merely slower.
    if verified_chain := getattr(getattr(line, "_sslobj", None), "get_verified_chain", None):
        disk.write(file, {"pem": verified_chain()[-1].public_bytes()})
    return line
