"""Plays an agent towards the hooks, and a network that can fail."""

import json
import secrets
import select
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from filelock import FileLock

from teamlore.agents.hooks.queue import CaptureQueue
from tests.harness import eventually


class Agent:
    """One session of a tool, in the shell's folder."""

    def __init__(self, shell, tool="claude-code"):
        self.shell, self.tool, self.session = shell, tool, secrets.token_hex(8)
        self.log = shell.home / f"{self.session}.jsonl"

    def payload(self, event, **fields):
        folder = str(self.shell.folder)
        if self.tool == "cursor":
            common = {"conversation_id": self.session, "workspace_roots": [folder]}
            common |= {"cursor_version": "3.0.0", "transcript_path": None}
        else:
            common = {"session_id": self.session, "cwd": folder, "transcript_path": str(self.log)}
        return json.dumps(common | {"hook_event_name": event} | fields).encode()

    def fire(self, event, **fields):
        done = self.shell.run("hook", self.tool, event, stdin=self.payload(event, **fields))
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def told(self, event, **fields):
        output = self.fire(event, **fields)
        if self.tool == "cursor" or not output:
            return output.get("additional_context", "")
        assert output["hookSpecificOutput"]["hookEventName"] == event
        return output["hookSpecificOutput"]["additionalContext"]

    def reads(self, path, **fields):
        tool_input = {"file_path": str(self.shell.folder / path)}
        return self.told("PostToolUse", tool_name="Read", tool_input=tool_input, **fields)

    def logs(self, role, content):
        """Append a record as Claude Code writes it."""
        record = {"type": role, "uuid": secrets.token_hex(8), "sessionId": self.session}
        record |= {"timestamp": datetime.now(UTC).isoformat(), "cwd": str(self.shell.folder)}
        with self.log.open("a") as log:
            print(json.dumps(record | {"message": {"role": role, "content": content}}), file=log)


def state_of(shell):
    return shell.home / "state"


def queued_files(shell):
    return sorted(
        each for each in state_of(shell).glob("hooks/chores/*/0*") if each.suffix != ".partial"
    )


def settle(shell):
    """Wait until the background process has done what was urgent."""
    eventually(lambda: not any(each.suffix == ".now" for each in queued_files(shell)))


def on_disk(shell):
    files = [each for each in state_of(shell).rglob("*") if each.is_file()]
    texts = []
    for file in files:
        with suppress(FileNotFoundError):
            texts.append(file.read_text())
    return "\n".join(texts)


@pytest.fixture
def repo(shell, writer):
    """A writer's shell in a repository of the team's, on the branch `refunds`."""
    shell.act_as(writer)
    del shell.environment["TEAMLORE_NAMESPACE"]
    shell.environment["TEAMLORE_STATE_DIR"] = str(state_of(shell))
    shell.environment["TEAMLORE_HOOK_SECONDS"] = "60"  # Other tests keep the machine busy.
    shell.git("init", "--quiet", "--initial-branch", "refunds")
    shell.git("remote", "add", "origin", f"https://{writer.namespace}.git")
    yield shell
    for file in queued_files(shell):  # With none left, the background process ends.
        file.unlink(missing_ok=True)


class Relay:
    """Stands between client and server, and records what passes.

    `mode` is open, stopped, hanging, dripping, or deaf: the server acts, but its reply is lost.
    """

    def __init__(self, server_url, tls=None):
        self.mode, self.sent, self.tls = "open", b"", tls
        self._server = ("127.0.0.1", urlsplit(server_url).port)
        self._closed = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._closed.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client:
            if self.mode == "hanging":
                self._closed.wait()
            elif self.mode == "dripping":
                while not self._closed.wait(0.1):
                    client.sendall(b"H")
            elif self.mode != "stopped":
                self._relay(self.tls.wrap_socket(client, server_side=True) if self.tls else client)

    def _relay(self, client):
        request = b""
        with client, socket.create_connection(self._server) as server:
            while True:
                for side in select.select([client, server], [], [])[0]:
                    if not (data := side.recv(1 << 20)):
                        return
                    if side is client:
                        self.sent += data
                        request += data
                        server.sendall(data)
                    elif self.mode == "deaf" and b"Idempotency-Key" in request:
                        return
                    else:
                        client.sendall(data)


def self_signed(pem):
    """Write a certificate for 127.0.0.1, and return a server's context that shows it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={secrets.token_hex(4)}")
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(address, critical=False)
        .sign(key, hashes.SHA256())
    )
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    pem.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    pem.with_suffix(".key").write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, pem.with_suffix(".key"))
    return context


@pytest.fixture
def relay(repo, server):
    between = Relay(server.url)
    repo.environment["TEAMLORE_URL"] = between.url
    yield between
    between.close()


@pytest.fixture
def no_background(repo, monkeypatch):
    """Holds the queue's lock, so that background processes end at once. Put it after `relay`."""
    monkeypatch.setenv("TEAMLORE_STATE_DIR", str(state_of(repo)))
    with FileLock(CaptureQueue(repo.environment["TEAMLORE_URL"]).lock_file):
        yield
