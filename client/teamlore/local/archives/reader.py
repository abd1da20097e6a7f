"""Reads an export or a backup a line at a time, and refuses one that is not whole."""

import gzip
import hashlib
import io
import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec

from teamlore_core.errors import Invalid
from teamlore_core.models import archives
from teamlore_core.names import name_key
from teamlore_core.redaction import redact
from teamlore_core.text import clip

# The largest document, with its passages and their vectors, stays well below this.
_LINE_CHARS = 128 * 1024 * 1024
_GZIP_MARK = b"\x1f\x8b"

_decode = msgspec.json.Decoder(archives.Record | archives.End).decode


@dataclass(frozen=True)
class Summary:
    """`digest` identifies the records, however the file is encoded. `counts` are by their kind."""

    header: archives.Header
    digest: str
    counts: Counter[str]
    namespaces: list[str]
    users: list[archives.User]


class Archive:
    def __init__(self, path: Path) -> None:
        self._path = path

    def header(self) -> archives.Header:
        number, text = next(self._lines(), (1, ""))
        try:
            fields = msgspec.json.decode(text, type=dict)
        except (msgspec.DecodeError, RecursionError):
            fields = {}
        if fields.get("record") == "node":
            remedy = "This backup from before a migration goes in `roll-back.jsonl.gz`"
            raise self.fault(number, remedy)
        if fields.get("record") != "header":
            raise self.fault(number, "This is not the start of a Teamlore export or backup")
        if isinstance(version := fields.get("version"), int) and version > archives.VERSION:
            limit = f"this Teamlore reads only up to {archives.VERSION}. Upgrade Teamlore"
            raise self.fault(number, f"It has format version {version}, and {limit}")
        try:
            return msgspec.convert(fields, archives.Header)
        except msgspec.ValidationError as error:
            raise self.fault(number, str(error)) from None

    def records(self) -> Iterator[tuple[int, archives.Record]]:
        """Yield each record with its line number, and raise at the end if any is missing."""
        lines = self._lines()
        number, _ = next(lines, (1, ""))
        for count, (number, text) in enumerate(lines):
            try:
                record = _decode(text)
            except (msgspec.DecodeError, RecursionError) as error:
                fault = "It is damaged" if text.endswith("\n") else "The file is cut off"
                raise self.fault(number, f"{fault}: {error}") from None
            if not isinstance(record, archives.End):
                yield number, record
            elif record.records != count:
                raise self.fault(number, f"It should have {record.records} records, not {count}")
            elif after := next(lines, None):
                raise self.fault(after[0], "There is more after the closing line")
            else:
                return
        raise self.fault(number, "The file is cut off: its closing line is missing")

    def verify(self) -> Summary:
        """Read the whole file, check that its records fit together, and sum it up."""
        header = self.header()
        digest = hashlib.blake2b(msgspec.json.encode(header), digest_size=16)
        counts, namespaces, users = Counter[str](), [], []
        with closing(_ReferenceChecker(header)) as checker:
            for number, record in self.records():
                if fault := checker.fault_in(record):
                    raise self.fault(number, fault)
                digest.update(msgspec.json.encode(record))
                counts[str(record.__struct_config__.tag)] += 1
                if isinstance(record, archives.Namespace):
                    namespaces.append(record.name)
                if isinstance(record, archives.User):
                    users.append(record)
        return Summary(header, digest.hexdigest(), counts, namespaces, users)

    def fault(self, line: int, what: str) -> Invalid:
        return Invalid(f"{self._path}, line {line}: {redact(clip(what, 300))}.")

    def _lines(self) -> Iterator[tuple[int, str]]:
        if not self._path.is_file():
            raise Invalid(f"{self._path} is not a file.")
        number = 1
        try:
            with self._opened() as stream:
                while text := stream.readline(_LINE_CHARS):
                    text.encode()  # Raises for the bytes that decoding let through.
                    if text.strip("\x1a \t\n"):
                        yield number, text
                    number += 1
        except EOFError:
            raise self.fault(number, "The file is cut off") from None
        except (UnicodeError, zlib.error, gzip.BadGzipFile):
            raise self.fault(number, "It is damaged, or not in UTF-8 or UTF-16") from None
        except OSError as error:
            raise Invalid(f"{self._path} cannot be read: {error.strerror}.") from None

    def _opened(self) -> io.TextIOWrapper:
        with self._path.open("rb") as stream:
            opener = gzip.open if stream.read(2) == _GZIP_MARK else open
        with opener(self._path, "rb") as start:
            encoding = json.detect_encoding(start.read(4))
        return io.TextIOWrapper(opener(self._path, "rb"), encoding, errors="surrogateescape")


class _ReferenceChecker:
    """Finds dangling and duplicate ids. It keeps them in SQLite, as an archive may be huge."""

    def __init__(self, header: archives.Header) -> None:
        self._is_export = header.kind == "export"
        self._is_past_accounts = False
        self._seen = sqlite3.connect("")
        self._seen.execute("CREATE TABLE seen (what TEXT, name TEXT, PRIMARY KEY (what, name))")

    def close(self) -> None:
        self._seen.close()

    def fault_in(self, record: archives.Record) -> str | None:
        if self._is_export and isinstance(record, archives.OnlyInBackups):
            return "An export holds no tokens, members, logs or jobs"
        is_account = isinstance(record, archives.User | archives.Namespace)
        if is_account and self._is_past_accounts:
            return "Users and namespaces must come before all other records"
        self._is_past_accounts = not is_account
        for key in _needed_by(record):
            if not any(self._seen.execute("SELECT 1 FROM seen WHERE (what, name) = (?, ?)", key)):
                return f"No line before it has the {key[0]} {key[1]}"
        for key in _introduced_by(record):
            if not self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", key).rowcount:
                return f"A line before it has the {key[0]} {key[1]} too"
        return None


def _needed_by(record: archives.Record) -> Iterator[tuple[str, str]]:
    """Yield the kind and the name of each record that this one refers to."""
    fields = {"namespace": "namespace", "reaches": "namespace", "owner": "user", "user": "user"}
    fields["memory"] = "memory"
    if isinstance(record, archives.Link):
        fields |= {"source": "memory", "target": "memory"}
    if isinstance(record, archives.JobInput):
        fields["job_id"] = "job"
    for field, what in fields.items():
        if name := getattr(record, field, None):
            yield what, name


def _introduced_by(record: archives.Record) -> Iterator[tuple[str, str]]:
    kind = str(record.__struct_config__.tag)
    if isinstance(record, archives.User | archives.Namespace):
        yield kind, record.name
        yield f"{kind} id", record.id
        for name in (record.name, *getattr(record, "former_names", ())):
            yield f"{kind} name", name_key(name)
    if isinstance(record, archives.Memory | archives.Job | archives.Token):
        yield kind, record.id
    if isinstance(record, archives.Token):
        yield "token hash", record.hash
