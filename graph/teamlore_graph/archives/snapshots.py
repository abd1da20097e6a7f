"""A copy of the bare graph: to go back on a migration, or to move the store into new files.

It knows nodes, edges and indexes, and nothing of what they mean. So any release can take one of
any schema, and any release can load one.
"""

import gzip
import logging
import os
import zlib
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import msgspec
import neo4j.time
from filelock import FileLock
from msgspec import Struct

from teamlore_core.errors import Misconfigured
from teamlore_core.times import SECOND, now
from teamlore_graph.access import Access
from teamlore_graph.archives import files
from teamlore_graph.database import Database, View

ROLL_BACK = f"roll-back{files.SUFFIX}"

_BATCH = 200
# A snapshot this recent is reused: by processes that start together, and by repeated failed starts.
_FRESH = 3600 * SECOND

_log = logging.getLogger(__name__)


class _Line(Struct, tag_field="record", tag=lambda name: name.removeprefix("_").lower()):
    """A line of a snapshot. The last one is `_Complete`."""


class _Node(_Line):
    id: int
    labels: list[str]
    properties: dict[str, Any]


class _Edge(_Line):
    type: str
    start: int
    end: int
    properties: dict[str, Any]


class _Index(_Line):
    statement: str


class _Complete(_Line):
    pass


def take_before_migrating(database: Database, folder: Path | None, version: int) -> None:
    """Write a snapshot, unless another process just has. Raise if that cannot be done."""
    refusal = "The store must be migrated, and is backed up first. It was not touched."
    if folder is None:
        raise Misconfigured(f"{refusal} Set TEAMLORE_BACKUP_DIR to a folder for the backup.")
    file = folder / files.dated_name(f"before-migration-schema{version}", now())
    with database.writing(Access.nothing()) as view:
        # The lock keeps other processes from migrating under the copy.
        query = """
            MATCH (s:Store) SET s.schema_version = s.schema_version
            WITH s RETURN s.schema_version = $version AND coalesce(s.snapshot_at, 0) < $stale
            """
        if not view.value(query, version=version, stale=now() - _FRESH):
            return
        try:
            write(database.unscoped, file)
        except OSError as error:
            raise Misconfigured(
                f"{refusal} Cannot write to {folder}: {error.strerror}. "
                "Mend that, or set TEAMLORE_BACKUP_DIR to another folder."
            ) from None
        view.run("MATCH (s:Store) SET s.snapshot_at = $now", now=now())
    _log.warning("Backed the store up to %s before migrating it.", file)


def roll_back_if_asked(view: View, folder: Path) -> None:
    """Fill an empty store from the snapshot that an operator has put in place."""
    file = folder / ROLL_BACK
    if not os.access(file, os.F_OK):
        if _is_loading(view):
            raise Misconfigured(f"The store is half loaded. Put {file} back, and start again.")
        return
    with FileLock(folder / "roll-back.lock"):
        if not file.exists():  # Another process has loaded it.
            return
        if view.value("RETURN EXISTS { () }") and not _is_loading(view):
            raise Misconfigured(
                f"{file} is loaded only into an empty store, and this one was not touched. "
                "Move the store aside, or remove the file."
            )
        load(view, file)
        file.replace(folder / files.dated_name("rolled-back", now()))
    _log.warning("Loaded the store from %s.", file)


def write(view: View, file: Path) -> None:
    encode = msgspec.json.Encoder(enc_hook=_as_json).encode
    files.write_compressed(file, (encode(line) + b"\n" for line in _lines(view)))


def load(view: View, file: Path) -> None:
    """Replace all that the store holds."""
    _require_complete(file)
    # This index finds nodes by their old ids. While it exists, it marks the load as unfinished.
    view.run("CREATE INDEX rolling_back IF NOT EXISTS FOR (n:RollingBack) ON n.rolling_back")
    _empty(view)
    for _, lines in groupby(_read(file), type):
        while batch := list(islice(lines, _BATCH)):
            _create(view, batch)
    view.run(
        "MATCH (n:RollingBack) CALL (n) { REMOVE n:RollingBack, n.rolling_back } IN TRANSACTIONS"
    )
    view.run("DROP INDEX rolling_back")


def census(view: View) -> tuple[int, int, list[str]]:
    """Return the number of nodes and of edges, and the indexes that work, once they are built."""
    view.run("CALL db.awaitIndexes(3600)")
    nodes, edges = view.value("RETURN [COUNT { () }, COUNT { ()-->() }]")
    online = "SHOW INDEXES YIELD name, type, state WHERE type <> 'LOOKUP' AND state = 'ONLINE'"
    return nodes, edges, sorted(view.column(f"{online} RETURN name"))


def _lines(view: View) -> Iterator[_Line]:
    for ids in _id_ranges(view, "(x)"):
        query = "UNWIND $ids AS i MATCH (n) WHERE id(n) = i RETURN i, labels(n), properties(n)"
        yield from (_Node(*row) for row in view.rows(query, ids=ids))
    for ids in _id_ranges(view, "()-[x]->()"):
        query = """
            UNWIND $ids AS i MATCH (a)-[r]->(b) WHERE id(r) = i
            RETURN type(r), id(a), id(b), properties(r)
            """
        yield from (_Edge(*row) for row in view.rows(query, ids=ids))
    yield from map(_Index, view.column("SHOW CONSTRAINTS YIELD createStatement"))
    indexes = """
        SHOW INDEXES YIELD type, owningConstraint, createStatement
        WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement
        """
    yield from map(_Index, view.column(indexes))
    yield _Complete()


def _id_ranges(view: View, pattern: str) -> Iterator[list[int]]:
    end = view.value(f"MATCH {pattern} RETURN coalesce(max(id(x)) + 1, 0)")
    return (list(range(start, start + _BATCH)) for start in range(0, end, _BATCH))


def _as_json(value: object) -> object:
    """Encode a date as a map, which is unambiguous because no property is ever a map."""
    if isinstance(value, neo4j.time.DateTime):
        return {"datetime": value.to_native().isoformat()}
    raise Misconfigured(f"A {type(value).__name__} in the store cannot be backed up.")


def _read(file: Path) -> Iterator[_Line]:
    decoder = msgspec.json.Decoder(_Node | _Edge | _Index | _Complete)
    with gzip.open(file) as stream:
        yield from map(decoder.decode, stream)


def _require_complete(file: Path) -> None:
    try:
        fault = "" if sum(line == _Complete() for line in _read(file)) else "It is cut off."
    except (OSError, EOFError, zlib.error, msgspec.DecodeError) as error:
        fault = str(error)
    if fault:
        raise Misconfigured(f"{file} is not a whole `before-migration` backup. {fault}")


def _is_loading(view: View) -> bool:
    return "rolling_back" in view.column("SHOW INDEXES YIELD name")


def _empty(view: View) -> None:
    view.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
    for name in view.column("SHOW CONSTRAINTS YIELD name"):
        view.run("DROP CONSTRAINT $name", name=name)
    others = "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' AND name <> 'rolling_back'"
    for name in view.column(f"{others} RETURN name"):
        view.run("DROP INDEX $name", name=name)
    view.run("CALL db.awaitIndexes(3600)")


def _create(view: View, batch: list[_Line]) -> None:
    query = """
        UNWIND $nodes AS node
        CREATE (n:RollingBack:$(node.labels)) SET n = node.properties, n.rolling_back = node.id
        """
    view.run(query, nodes=[_as_parameter(line) for line in batch if isinstance(line, _Node)])
    query = """
        UNWIND $edges AS edge
        MATCH (a:RollingBack {rolling_back: edge.start}) USING INDEX a:RollingBack(rolling_back)
        MATCH (b:RollingBack {rolling_back: edge.end}) USING INDEX b:RollingBack(rolling_back)
        CREATE (a)-[r:$(edge.type)]->(b) SET r = edge.properties
        """
    view.run(query, edges=[_as_parameter(line) for line in batch if isinstance(line, _Edge)])
    for line in batch:
        if isinstance(line, _Index):
            view.run(line.statement)


def _as_parameter(line: _Node | _Edge) -> dict[str, Any]:
    properties = {
        name: datetime.fromisoformat(value["datetime"]) if isinstance(value, dict) else value
        for name, value in line.properties.items()
    }
    return msgspec.structs.asdict(line) | {"properties": properties}
