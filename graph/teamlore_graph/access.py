"""Who a caller is, and which spaces they may read and write."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from teamlore_core.errors import Forbidden, NotFound
from teamlore_core.models.accounts import Namespace, User, by_name, find_named
from teamlore_graph.keys import private_space


@dataclass(frozen=True)
class Access:
    """The spaces that a piece of work may touch. `readable` maps each to its namespace's name."""

    readable: Mapping[str, str]
    writable: frozenset[str]

    @classmethod
    def nothing(cls) -> Self:
        return cls({}, frozenset())

    @classmethod
    def to(cls, space: str) -> Self:
        """Return the access of background work, which handles one space and acts for no user."""
        return cls({space: ""}, frozenset({space}))

    def require_write(self, space: str) -> None:
        if space not in self.readable:
            raise NotFound("There is no such space.")
        if space not in self.writable:
            raise Forbidden(
                f"You can read {self.readable[space]} but not change it. "
                "Ask one of its administrators for the writer role."
            )


@dataclass(frozen=True)
class Account:
    """A user and the namespaces in which they hold a role."""

    user: User
    namespaces: tuple[Namespace, ...]

    @cached_property
    def access(self) -> Access:
        readable = {
            space: namespace.name
            for namespace in self.namespaces
            for space in self.spaces(namespace)
        }
        read_only = {namespace.id for namespace in self.namespaces if namespace.role == "reader"}
        return Access(readable, frozenset(readable.keys() - read_only))

    @cached_property
    def _by_name(self) -> dict[str, Namespace]:
        return by_name(self.namespaces)

    def find_namespace(self, name: str) -> Namespace | None:
        return find_named(name, self._by_name)

    def namespace(self, name: str) -> Namespace:
        """Return a namespace by its present or a former name, or its repository's other address."""
        if namespace := self.find_namespace(name):
            return namespace
        raise unknown_namespace(name)

    def spaces(self, namespace: Namespace) -> tuple[str, str]:
        """Return the namespace's shared space and this user's private one."""
        return namespace.id, private_space(namespace.id, self.user.id)


@dataclass(frozen=True)
class Caller(Account):
    """An account whose token has just been checked. It is good for one request."""

    token_id: str
    token_hash: str
    token_expires_at: int
    # The store's write clock as the request began, by which caches tell that they are up to date.
    clock: int

    def require_admin(self) -> None:
        if not self.user.admin:
            raise Forbidden("Only a server administrator can do that.")


def unknown_namespace(name: str) -> NotFound:
    # A missing namespace and a forbidden one get the same answer, so that names cannot be probed.
    return NotFound(
        f"You have no namespace named {name!r}. `teamlore namespace list` shows yours. "
        "An administrator can create one with `teamlore namespace create`, "
        "or let you in with `teamlore namespace grant`."
    )
