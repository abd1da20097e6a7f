"""One user's three ways in: a token, the browser's cookie, and MCP."""

import httpx

from tests.harness import tool_call

DOORS = ("token", "cookie", "mcp")


class Visitor:
    def __init__(self, admin, name):
        self.name, self._admin = name, admin
        self._http = httpx.Client(base_url=admin.url, timeout=60, verify=False)
        self.enter()

    def enter(self):
        self.token = self._admin.issue_token(self.name)
        signed_in = self._http.post("/v1/sign-in", json={"token": self.token.token})
        self._http.cookies.clear()
        bearer = {"Authorization": f"Bearer {self.token.token}"}
        self._headers = {
            "token": bearer,
            "cookie": {
                "Cookie": signed_in.headers["set-cookie"].partition(";")[0],
                "X-CSRF-Token": signed_in.json()["csrf"],
            },
            "mcp": bearer | {"Accept": "application/json, text/event-stream"},
        }

    def leave(self):
        self._admin.revoke_token(self.token.id)
        self._http.close()

    def rest(self, door, method, path, /, **fields):
        fields = {name: value for name, value in fields.items() if value is not None}
        where = "params" if method in ("GET", "DELETE") else "json"
        return self._http.request(method, path, headers=self._headers[door], **{where: fields})

    def mcp(self, tool, **arguments):
        arguments = {name: value for name, value in arguments.items() if value is not None}
        body = tool_call(tool, **arguments)
        return self._http.post("/mcp", json=body, headers=self._headers["mcp"])


def said(reply):
    """Return whether an MCP tool failed, and its text."""
    result = reply.json()["result"]
    return result.get("isError", False), result["content"][0]["text"]
