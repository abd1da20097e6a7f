"""MCP over standard input and output. It lists its tools even while the server is away."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import anyio
import msgspec
from mcp.server.stdio import stdio_server

from teamlore.instructions.rules import applicable_rules
from teamlore.local.branches import worktree_key
from teamlore.local.git import current_branch, repository_root
from teamlore.local.project import find_namespace
from teamlore.local.saving import send_or_spool
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore.sdk.transport import Call
from teamlore_core.errors import Invalid, Unavailable
from teamlore_core.models import Page, Request
from teamlore_core.models.accounts import Health
from teamlore_core.models.code import Briefing, BriefingRequest, FindRequest, FoundFiles
from teamlore_core.models.context import Context, ContextRequest, Rule
from teamlore_core.models.memories import Filters, Forgotten, Memory, NewMemory, SavedMemory
from teamlore_core.models.recall import Recalled, RecallRequest
from teamlore_core.models.relations import NewRelation, Relation
from teamlore_core.models.usage import Marking, Usage
from teamlore_core.tools.operations import Defaults, Operations
from teamlore_core.tools.server import mcp_server

_Reply = TypeVar("_Reply")


def serve(folder: Path, namespace: str | None, tool: str | None) -> None:
    session = f"mcp-{secrets.token_hex(6)}"

    @contextmanager
    def operations(*_: object) -> Iterator[Operations]:
        # Found anew for each call: the user may switch branch, or log in, while this runs.
        root = repository_root(folder) or folder
        defaults = Defaults(
            namespace=namespace or find_namespace(folder),
            tool=tool,
            task=current_branch(root),
            session=session,
            worktree=worktree_key(root),
        )
        with Client() as client:
            yield _Remote(client, root, defaults)

    def knows_namespace(_: object) -> bool:
        with suppress(Invalid):  # A call will say what is wrong with the project file.
            return bool(namespace or find_namespace(folder))
        return False

    async def run() -> None:
        server = mcp_server(operations, knows_namespace)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


@dataclass
class _Remote:
    """The `Operations` behind the MCP tools, as calls to the server's API."""

    client: Client
    root: Path
    defaults: Defaults

    def save(self, request: NewMemory) -> SavedMemory | None:
        sent = send_or_spool(
            self.client,
            self._call("memories", request, SavedMemory),
            prepare=self._send_spool,
            creates_namespace=False,
        )
        return None if isinstance(sent, Unavailable) else sent

    def recall(self, request: RecallRequest) -> Recalled:
        return self._post("recall", request, Recalled)

    def context(self, request: ContextRequest) -> Context:
        return self._post("context", request, Context)

    def why(self, request: BriefingRequest) -> Briefing:
        [path] = self._from_root([request.path])
        return self._post("why", msgspec.structs.replace(request, path=path), Briefing)

    def find(self, request: FindRequest) -> FoundFiles:
        return self._post("find", request, FoundFiles)

    def rules(self, files: list[str]) -> list[Rule]:
        return [Rule(**rule) for rule in applicable_rules(str(self.root), self._from_root(files))]

    def forget(self, memory_id: str) -> Forgotten:
        return self.client.forget(memory_id)

    def link(self, request: NewRelation) -> Relation:
        return self._post("relations", request, Relation)

    def mark(self, memory_id: str, request: Marking) -> Usage:
        return self.client.mark(memory_id, request.mark)

    def candidates(self, namespace: str, limit: int) -> Page[Memory]:
        return self.client.candidates(namespace, limit=limit)

    def health(self) -> Health:
        return self.client.health()

    def namespaces(self) -> list[str]:
        return [namespace.name for namespace in self.client.namespaces().items]

    def memories(
        self, namespace: str, filters: Filters, cursor: str | None, limit: int
    ) -> Page[Memory]:
        with suppress(Unavailable):
            self._send_spool()
        given = msgspec.to_builtins(filters)
        return self.client.memories(namespace, cursor=cursor, limit=limit, **given)

    def _post(self, route: str, request: Request, reply: type[_Reply]) -> _Reply:
        with suppress(Unavailable):  # A server whose disk is full still answers questions.
            self._send_spool()
        return self.client._send(self._call(route, request, reply))

    def _send_spool(self) -> None:
        """Raise only if the server is away. `teamlore status` shows what it refuses."""
        with suppress(OSError):
            stopped_by = Spool(self.client.url).replay(self.client, heed_breaker=False).stopped_by
            if isinstance(stopped_by, Unavailable):
                raise stopped_by

    def _call(self, route: str, request: Request, reply: type[_Reply]) -> Call[_Reply]:
        body = msgspec.to_builtins(request)
        if body.get("files"):
            body["files"] = self._from_root(body["files"])
        return Call("POST", f"/v1/{route}", reply, body)

    def _from_root(self, files: list[str]) -> list[str]:
        """Agents name files by their absolute paths, which differ from one clone to the next."""
        root = f"{self.root.as_posix()}/"
        return [file.replace("\\", "/").removeprefix(root) for file in files]
