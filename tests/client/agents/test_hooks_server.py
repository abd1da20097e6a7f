"""A hook's request, against a local server that gives a canned reply."""

import socketserver
import threading
import time
import urllib.request

import pytest

from teamlore.agents.hooks.server import post
from teamlore.sdk.connection import Connection
from teamlore_core.errors import Invalid, TeamloreError, Unavailable

CHUNKED = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n3\r\n{"a\r\n4\r\n":1}\r\n'
TLS_HANDSHAKE = b"\x16\x03"


class Handler(socketserver.BaseRequestHandler):
    def handle(self):
        request = b""
        while not request.endswith(b"{}") and not request.startswith((b"CONNECT", TLS_HANDSHAKE)):
            request += self.request.recv(65536)
        self.server.requests.append(request)
        self.request.sendall(self.server.reply)


@pytest.fixture
def canned(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"TEAMLORE_STATE_DIR": str(tmp_path)})
    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        server.reply, server.requests = CHUNKED + b"0\r\n\r\n", []
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def ask(url):
    return post(Connection(url, "tlore_secret"), "/v1/context", {}, time.monotonic() + 60)


def test_a_chunked_reply_is_put_together(canned):
    assert ask(canned.url + "/a b") == {"a": 1}
    assert canned.requests[0].startswith(b"POST /a%20b/v1/context ")


@pytest.mark.parametrize("reply", [CHUNKED, b"SSH-2.0\r\n", b""])
def test_a_reply_that_is_cut_off_or_not_http_means_the_server_is_away(canned, reply):
    canned.reply = reply
    with pytest.raises(Unavailable, match="Cannot reach"):
        ask(canned.url)


def test_a_huge_reply_is_not_read_to_its_end(canned):
    canned.reply = b'HTTP/1.1 200 OK\r\n\r\n{"a": "%b"}' % (b"x" * 1024 * 1024)
    with pytest.raises(TeamloreError, match="did not answer as Teamlore does"):
        ask(canned.url)


def test_a_redirect_is_not_followed(canned):
    canned.reply = f"HTTP/1.1 302 Found\r\nLocation: {canned.url}/other\r\n\r\n".encode()
    with pytest.raises(TeamloreError, match="302"):
        ask(canned.url)
    assert len(canned.requests) == 1


@pytest.mark.parametrize("variable", ["https_proxy", "ALL_PROXY"])
def test_a_proxy_is_asked_for_a_tunnel_and_never_sees_the_token(canned, monkeypatch, variable):
    monkeypatch.setenv(variable, canned.url.replace("//", "//ada:pw@"))
    canned.reply = b"HTTP/1.1 403 Forbidden\r\n\r\n"
    with pytest.raises(Unavailable, match="403"):
        ask(canned.url.replace("http:", "https:"))
    [request] = canned.requests
    assert request.startswith(b"CONNECT 127.0.0.1:")
    assert b"Basic YWRhOnB3" in request and b"tlore_secret" not in request


def test_a_url_that_cannot_be_used_is_named(canned):
    with pytest.raises(Invalid, match="URL cannot be used"):
        ask("http://127.0.0.1:port")


def test_a_proxy_over_tls_is_not_sent_its_password_in_clear(canned, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", canned.url.replace("http://", "https://ada:pw@"))
    with pytest.raises(Unavailable):
        ask(canned.url.replace("http:", "https:"))
    [request] = canned.requests
    assert request.startswith(TLS_HANDSHAKE) and b"YWRhOnB3" not in request


def test_the_route_is_found_once_and_again_when_the_proxy_settings_change(canned, monkeypatch):
    url, lookups = canned.url.replace("http:", "https:"), []
    getproxies = urllib.request.getproxies_environment
    monkeypatch.setattr("urllib.request.getproxies", lambda: lookups.append(1) or getproxies())
    for _ in range(2):
        with pytest.raises(Unavailable):
            ask(url)
    assert len(lookups) == 1

    monkeypatch.setenv("https_proxy", canned.url)
    canned.reply = b"HTTP/1.1 403 Forbidden\r\n\r\n"
    with pytest.raises(Unavailable, match="403"):
        ask(url)
    assert canned.requests[-1].startswith(b"CONNECT")
