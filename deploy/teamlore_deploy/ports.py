"""Finding and checking ports."""

import socket
from contextlib import ExitStack

from teamlore_core.errors import Misconfigured

LOOPBACK = "127.0.0.1"


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def require_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (while")[0].lower()
        raise Misconfigured(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --port or --host."
        ) from None
