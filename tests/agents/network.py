"""A network namespace with nothing but loopback, on which this process can still listen."""

import select
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress

# A socket stays in the namespace in which it was made, whichever process then uses it.
_HOLDER = """
import socket, subprocess, sys
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
parent = socket.socket(fileno=0)
while port := parent.recv(16):
    with socket.create_server(("127.0.0.1", int(port))) as listener:
        socket.send_fds(parent, [b"."], [listener.fileno()])
"""


class Network:
    """A command that starts with `prefix` runs inside it."""

    def __init__(self):
        self._channel, theirs = socket.socketpair()
        with theirs:
            command = ["unshare", "--map-root-user", "--net", sys.executable, "-c", _HOLDER]
            self._holder = subprocess.Popen(command, stdin=theirs)
        self._servers = []
        target = f"--target={self._holder.pid}"
        self.prefix = ["nsenter", target, "--user", "--net", "--preserve-credentials"]

    def serve(self, handler, port=0):
        """Answer connections to a port inside, and return that port."""
        self._channel.send(str(port).encode())
        _, (descriptor,), _, _ = socket.recv_fds(self._channel, 1, 1)
        server = socketserver.ThreadingTCPServer(None, handler, bind_and_activate=False)
        server.socket.close()
        server.socket, server.daemon_threads = socket.socket(fileno=descriptor), True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._servers.append(server)
        return server.socket.getsockname()[1]

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()
        self._channel.close()
        self._holder.wait()


class Relay:
    """Passes connections on to a port outside. While it `hangs`, it takes them and says nothing."""

    def __init__(self, port):
        self._port, self.hangs, self.unanswered = port, False, 0

    def handle(self, inside, *_):
        with suppress(OSError):
            if self.hangs:
                self.unanswered += 1
                while inside.recv(65536):
                    pass
                return
            with socket.create_connection(("127.0.0.1", self._port)) as outside:
                other = {inside: outside, outside: inside}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)
