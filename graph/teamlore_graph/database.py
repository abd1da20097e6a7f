"""The connection to Neo4j, its locks and its clocks. Every query runs through a View."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import neo4j
import neo4j.vector
from neo4j import exceptions
from neo4j.exceptions import DriverError, Neo4jError

from teamlore_core.cancellation import stop_if_cancelled
from teamlore_core.errors import Misconfigured, NotFound, Unavailable
from teamlore_core.settings import Settings
from teamlore_graph import disk
from teamlore_graph.access import Access
from teamlore_graph.keys import namespace_id_of
from teamlore_graph.outages import Outage, OutageMonitor
from teamlore_graph.vectors import Vector

# What Neo4j answers while it starts or stops.
_UNAVAILABLE_CODES = ("DatabaseUnavailable", "DatabaseNotFound", "Terminated", "LockClientStopped")
# What it answers once a write has failed, until it is restarted.
_BROKEN_CODES = ("TransactionLogError", "TransactionStartFailed")
# The driver's errors for a lost connection, and for failures that are no fault of the query.
_LOST = (exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.ConnectionPoolError)
_FAILED = (DriverError, exceptions.TransientError, exceptions.DatabaseError)
_LEADING_UNWIND = re.compile(r"\s*UNWIND (?:keys\()?\$(\w+)\)? AS ")

_Shape = TypeVar("_Shape")


def packed(vector: Vector) -> neo4j.vector.Vector:
    """Return a vector as a query parameter. A list of floats costs both ends far more time."""
    return neo4j.vector.Vector(vector.astype(">f4").tobytes(), "f32")


class View:
    """Runs queries for one Access, whose spaces they receive as the parameter `$readable`.

    A query that starts by unwinding an empty parameter is not sent, and returns no rows.
    """

    def __init__(self, run: Callable[..., Iterable[Any]], access: Access) -> None:
        self._run = run
        self.access = access

    def with_access(self, access: Access) -> "View":
        return View(self._run, access)

    def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        if "$readable" in query:
            parameters["readable"] = list(self.access.readable)
        if (unwound := _LEADING_UNWIND.match(query)) and not parameters[unwound[1]]:
            return []
        return list(self._run("CYPHER 25 " + query, parameters))

    def column(self, query: str, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in self.rows(query, **parameters)]

    def value(self, query: str, /, **parameters: Any) -> Any:
        """Return the first value of the first row, or None."""
        return next(iter(self.column(query, **parameters)), None)

    def many(self, shape: type[_Shape], query: str, /, **parameters: Any) -> list[_Shape]:
        """Convert each row's first value, such as a node's properties, to the given type."""
        return [msgspec.convert(each, shape) for each in self.column(query, **parameters)]

    def one(self, shape: type[_Shape], query: str, /, **parameters: Any) -> _Shape | None:
        found = self.value(query, **parameters)
        return None if found is None else msgspec.convert(found, shape)

    def run(self, query: str, /, **parameters: Any) -> None:
        self.rows(query, **parameters)


class Database:
    """Opens views and transactions, and turns the driver's errors into Teamlore's."""

    def __init__(self, settings: Settings) -> None:
        if not settings.neo4j_uri:
            raise Misconfigured("Set TEAMLORE_NEO4J_URI, or let `teamlore serve` start Neo4j.")
        try:
            self._driver = neo4j.GraphDatabase.driver(
                settings.neo4j_uri,
                auth=(settings.neo4j_user, settings.neo4j_password),
                connection_timeout=3,
                connection_acquisition_timeout=5,
                liveness_check_timeout=5,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                fetch_size=-1,
            )
        except (DriverError, ValueError) as error:
            raise Misconfigured(f"TEAMLORE_NEO4J_URI cannot be used: {error}") from None
        self._name = settings.neo4j_database
        self.outages = OutageMonitor(self._is_back)
        # For the queries that belong to no space: accounts, the store's state, and due work.
        self.unscoped = self.view(Access.nothing())

    def close(self) -> None:
        self.outages.close()
        self._driver.close()

    def is_up(self) -> bool:
        try:
            self.unscoped.run("RETURN 1")
        except Unavailable:
            return False
        return True

    @property
    def is_disk_watched(self) -> bool:
        return self._data_folder is not None

    def require_room(self, least_mb: int = disk.RESERVE_MB) -> None:
        """Raise an Outage if Neo4j's folder can be seen from here, and its disk is nearly full."""
        if self._data_folder:
            disk.require_room(self._data_folder, least_mb)

    def view(self, access: Access) -> View:
        """Return a view that runs each query in a transaction of its own, at one round trip."""
        return View(self._run_alone, access)

    @contextmanager
    def writing(
        self, access: Access, *spaces: str, least_mb: int = disk.RESERVE_MB, preview: bool = False
    ) -> Iterator[View]:
        """Open a transaction that holds the locks of the spaces.

        Writers to one space take turns, which keeps deduplication, linking and forgetting from
        racing. Do slow work, such as embedding, before you open it.

        A `preview` is rolled back at its end, so the real write can show what it would do.
        """
        for space in spaces:
            access.require_write(space)
        self.require_room(least_mb)
        with self._session() as session:
            with session.begin_transaction() as transaction:
                view = View(transaction.run, access)
                for space in sorted(set(spaces)):
                    _lock(view, space)
                yield view
                if preview:
                    transaction.rollback()
                    return
            # Tick after the commit, which reaches the indexes later than it reaches the nodes.
            if spaces:
                _tick(View(session.run, access), set(spaces))

    @contextmanager
    def changing_accounts(self) -> Iterator[View]:
        """Open a transaction for users, tokens and roles, and invalidate every cached Account.

        It may use the disk's reserve, so that a token can be revoked even when the disk is full.
        """
        self.require_room(disk.LAST_MB)
        invalidate = "MATCH (s:Store) SET s.accounts_revision = s.accounts_revision + 1"
        with self._session() as session:
            with session.begin_transaction() as transaction:
                view = View(transaction.run, Access.nothing())
                view.run(invalidate)
                yield view
            # A commit does not become visible all at once: a reader may have cached half of it.
            View(session.run, Access.nothing()).run(invalidate)

    @cached_property
    def _data_folder(self) -> Path | None:
        """Return Neo4j's data folder, if it is on this machine."""
        try:
            folder = self.unscoped.value("SHOW SETTINGS 'server.directories.data' YIELD value")
        except exceptions.ClientError:  # A hosted Neo4j may not tell.
            return None
        is_here = folder and os.access(Path(folder, "databases", self._name), os.F_OK)
        return Path(folder) if is_here else None

    def _run_alone(self, query: str, parameters: dict[str, Any]) -> list[neo4j.Record]:
        stop_if_cancelled()
        with self._session() as session:
            return list(session.run(query, parameters))

    def _is_back(self) -> bool:
        try:
            with self._driver.session(database=self._name) as session:
                session.run("RETURN 1").consume()
        except (DriverError, Neo4jError) as error:
            return not _is_outage(error)
        return True

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        self.outages.require_up()
        try:
            with self._driver.session(database=self._name) as session:
                yield session
        except exceptions.AuthError:
            raise Misconfigured(
                "Neo4j refused the password. Check TEAMLORE_NEO4J_USER and TEAMLORE_NEO4J_PASSWORD."
            ) from None
        except (DriverError, Neo4jError) as error:
            cause = getattr(error, "code", None) or type(error).__name__
            if _is_outage(error):
                message = f"Neo4j is not answering ({cause}). Try again shortly."
                if cause.endswith(_BROKEN_CODES):
                    message = f"Neo4j has stopped ({cause}). Check whether its disk is full."
                elif cause.endswith("DatabaseNotFound"):
                    message = (
                        f"Neo4j has no database named {self._name}. "
                        "Unless it is still starting, check TEAMLORE_NEO4J_DATABASE."
                    )
                self.outages.report(message)
                raise Outage(message) from error
            if isinstance(error, _FAILED):
                raise Unavailable(f"Neo4j failed ({cause}). Try again shortly.") from error
            raise


def store_id(view: View) -> str:
    """Return the id that Neo4j gave its database, which no restart or change of address alters."""
    return str(view.value("CALL db.info() YIELD id RETURN id"))


def last_write(view: View) -> int:
    """Return the clock's tick at the latest write to any readable space."""
    query = "UNWIND $readable AS space MATCH (c:Clock {space: space}) RETURN max(c.tick)"
    return int(view.value(query) or 0)


def write_ticks(view: View, spaces: Iterable[str]) -> list[list[object]]:
    """Return an opaque id and the latest tick for each of the spaces that has been written.

    The id holds the database's random id, so that a caller cannot guess a tick from its hash.
    """
    query = """
        UNWIND $spaces AS space MATCH (c:Clock {space: space}) WHERE space IN $readable
        RETURN [elementId(c), c.tick] ORDER BY space
        """
    return view.column(query, spaces=list(spaces))


def _is_outage(error: DriverError | Neo4jError) -> bool:
    if isinstance(error, Neo4jError):
        return (error.code or "").endswith(_UNAVAILABLE_CODES + _BROKEN_CODES)
    return isinstance(error, _LOST)


def _lock(view: View, space: str) -> None:
    query = """
        MATCH (:Namespace {id: $namespace_id})
        MERGE (s:Space {key: $space}) ON CREATE SET s.namespace_id = $namespace_id, s.writes = 0
        SET s.writes = s.writes + 1
        RETURN true
        """
    if not view.value(query, space=space, namespace_id=namespace_id_of(space)):
        raise NotFound("The namespace has been deleted.")


def _tick(view: View, spaces: set[str]) -> None:
    """Advance the store's clock, which tells the caches of all processes that these changed."""
    query = """
        MATCH (s:Store {singleton: true}) SET s.clock = s.clock + 1
        WITH s UNWIND $spaces AS space
        MERGE (c:Clock {space: space}) SET c.tick = s.clock
        """
    view.run(query, spaces=sorted(spaces))
