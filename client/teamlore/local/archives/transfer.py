"""Fetches exports and backups, and sends them back a batch at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import httpx
import msgspec
from msgspec.structs import replace

from teamlore.local.archives.reader import Archive, Summary
from teamlore.sdk.client import Client
from teamlore.sdk.transport import Call, network_errors
from teamlore_core import limits
from teamlore_core.errors import Unavailable
from teamlore_core.models import archives

# A batch is embedded within its request, which a proxy may allow no more than a minute.
_BATCH_RECORDS = 200
_BATCH_BYTES = 200_000
_RECORD_BYTES = limits.REQUEST_BYTES - 16 * 1024
_CLOSING = b'{"record":"end",'


class _RestoreCall(Call[archives.Restored]):
    def redacted(self) -> dict[str, Any]:
        """Leave redaction to the server, which can tell hashes and vectors from secrets."""
        return dict(self.fields)


class ArchiveClient(Client):
    def export(self, namespace: str | None, *, vectors: bool) -> Iterator[bytes]:
        fields = {"namespace": namespace, "vectors": vectors}
        return self._lines(Call("GET", "/v1/export", bytes, fields))

    def backup(self) -> Iterator[bytes]:
        return self._lines(Call("POST", "/v1/backup", bytes))

    def restore(
        self,
        archive: Archive,
        summary: Summary,
        on_progress: Callable[[str, int], object],
        *,
        keep_tokens: bool = False,
        accept_namesakes: bool = False,
    ) -> int:
        """Check, then send, what earlier tries have not. Return how many records they had sent."""
        options = {"keep_tokens": keep_tokens, "accept_namesakes": accept_namesakes}
        step = partial(self._step, summary, **options)
        if step(check=True) is None:  # There was no earlier try.
            for offset, batch in _batches(archive, 0, with_vectors=False):
                step(offset=offset, records=batch, check=True)
                on_progress("Checking", offset + len(batch))
        taken = step() or 0
        for offset, batch in _batches(archive, taken, with_vectors=True):
            if step(offset=offset, records=batch) != offset + len(batch):
                raise Unavailable("The file is being restored from elsewhere too. Try again.")
            on_progress("Restoring", offset + len(batch))
        return taken

    def _step(self, summary: Summary, **fields: Any) -> int | None:
        fields |= {"id": summary.digest, "header": summary.header, "total": summary.counts.total()}
        step = _RestoreCall("POST", "/v1/restore", archives.Restored, fields, summary.digest)
        return self._send(step).records

    def _lines(self, call: Call[bytes]) -> Iterator[bytes]:
        """Yield whole lines, and raise unless the last is the closing one."""
        with network_errors(self.url):
            response = self._http.send(call.request(self._http), stream=True)
        last, cause = b"", "its log has the details"
        try:
            if not response.is_success:
                response.read()
                call.read(response)
            for last in _split(response.iter_bytes()):
                yield last
        except httpx.TransportError as error:
            cause = str(error) or type(error).__name__
        finally:
            response.close()
        if not last.startswith(_CLOSING):
            raise Unavailable(f"{self.url} stopped before the end ({cause}). Try again.")


def _split(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """httpx's own `iter_lines` also splits at the separators that JSON strings may hold."""
    unfinished: list[bytes] = []
    for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            yield b"".join([*unfinished, end, b"\n"])
            unfinished.clear()
        unfinished.append(rest)


def _batches(
    archive: Archive, skipping: int, *, with_vectors: bool
) -> Iterator[tuple[int, list[archives.Record]]]:
    """Yield runs of records of one kind, each with the count of those before it."""
    batch: list[archives.Record] = []
    start, filled = skipping, 0
    for position, (line, record) in enumerate(archive.records()):
        if position < skipping:
            continue
        bare = replace(record, passages=[]) if isinstance(record, archives.Memory) else record
        size = len(msgspec.json.encode(bare))
        if size > _RECORD_BYTES:
            raise archive.fault(line, "It is larger than a server takes")
        is_full = len(batch) == _BATCH_RECORDS or filled + size > _BATCH_BYTES
        if batch and (is_full or type(record) is not type(batch[0])):
            yield start, batch
            batch, start, filled = [], position, 0
        # The server computes again the vectors that do not fit.
        whole = len(msgspec.json.encode(record)) if with_vectors else None
        batch.append(record if whole and whole <= _share_of_request(size) else bare)
        filled += size
    if batch:
        yield start, batch


def _share_of_request(size: int) -> int:
    """Return how large a record of that size may be with its vectors, so that its batch fits."""
    return _RECORD_BYTES * min(size, _BATCH_BYTES) // _BATCH_BYTES
