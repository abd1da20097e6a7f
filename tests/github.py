"""A stand-in for the parts of GitHub's REST API that pull requests are read from."""

import json
import re
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

TOKEN = "for-github-only"
START = datetime(2025, 1, 1, tzinfo=UTC)


def day(number):
    return f"{START + timedelta(days=number):%Y-%m-%dT%H:%M:%SZ}"


def user(login):
    return login and {"login": login, "type": "Bot" if login == "Copilot" else "User"}


class Repository:
    """The private repository acme/shop. `refusals` are answered first, one for each request."""

    def __init__(self, url):
        self.url, self.pulls, self.comments, self.requests, self.refusals = url, {}, {}, [], []
        # None stands for a token that may not ask.
        self.permissions = {"lead": "admin", "dev": "write"}
        self.page_size, self.remaining, self.links_to = 100, 5000, url

    def pull(self, number, body="", *, by="dev", state="merged", updated=None):
        self.comments.setdefault(number, [])
        self.pulls[number] = {
            "number": number,
            "html_url": f"https://github.com/acme/shop/pull/{number}",
            "title": f"Change {number}",
            "body": body or None,
            "user": user(by),
            "state": "open" if state == "open" else "closed",
            "created_at": day(number),
            "updated_at": day(updated or number),
            "merged_at": day(number) if state == "merged" else None,
        }

    def comment(self, number, body, *, by="lead", association="MEMBER", **fields):
        id_ = 100 * number + len(self.comments[number])
        url = f"{self.pulls[number]['html_url']}#discussion_r{id_}"
        posted = {"id": id_, "html_url": url, "body": body, "path": "shop/carts.py"}
        posted |= {"user": user(by), "author_association": association, "created_at": day(number)}
        self.comments[number].append(posted | fields)
        return self.comments[number][-1]

    def threads_read(self):
        """Return the pull requests whose comments were asked for since the last call."""
        paths, self.requests = " ".join(self.requests), []
        return list(map(int, re.findall(r"/pulls/(\d+)/comments", paths)))

    def answer(self, url, token):
        self.requests.append(url.path)
        if self.refusals:
            return self.refusals.pop(0)
        if token not in (None, f"Bearer {TOKEN}"):
            return 401, {"message": "Bad credentials"}, {}
        limit = {"x-ratelimit-remaining": max(self.remaining - 1, 0)}
        limit["x-ratelimit-reset"] = int(time.time()) + 3000
        if not self.remaining:
            return 403, {"message": "API rate limit exceeded"}, limit
        self.remaining -= 1
        status, content, headers = self._route(url, token)
        return status, content, headers | limit

    def _route(self, url, token):
        path = re.sub(r"^/(repos/acme/shop|repositories/1)/", "", url.path) if token else ""
        if path == "pulls":
            state, order = url.params.get("state", "open"), url.params.get("sort", "created")
            pulls = [each for each in self.pulls.values() if state in ("all", each["state"])]
            descending = url.params.get("direction") == "desc" or order == "created"
            pulls.sort(key=lambda each: each[f"{order}_at"], reverse=descending)
            return self._page(url, path, pulls)
        if (asked := re.fullmatch(r"pulls/(\d+)/comments", path)) and int(
            asked[1]
        ) in self.comments:
            return self._page(url, path, self.comments[int(asked[1])])
        if asked := re.fullmatch(r"collaborators/(.+)/permission", path):
            if self.permissions is None:
                return 403, {"message": "Must have push access to view permissions."}, {}
            return 200, {"permission": self.permissions.get(asked[1], "read")}, {}
        return 404, {"message": "Not Found"}, {}

    def _page(self, url, path, items):
        size = min(int(url.params.get("per_page", 30)), self.page_size)
        page = int(url.params.get("page", 1))
        link = f"{self.links_to}/repositories/1/{path}?{url.params.set('page', page + 1)}"
        headers = {"Link": f'<{link}>; rel="next"'} if len(items) > page * size else {}
        return 200, items[(page - 1) * size : page * size], headers


@contextmanager
def github_stand_in():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = httpx.URL(self.path), self.headers["Authorization"]
            status, content, headers = repository.answer(*asked)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        repository = Repository(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield repository
        finally:
            server.shutdown()
