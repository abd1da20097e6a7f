"""A real server for a benchmark, and Markdown for its results."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from teamlore.sdk.batches import batches
from tests.harness import Member, Server, eventually

OUT = Path(__file__).parent / "out"


@contextmanager
def running(data: Path | None = None, **variables: str) -> Iterator[Server]:
    """Run `teamlore serve` with its default settings, on a scratch folder unless one is given."""
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(data or Path(scratch, "data"))
        try:
            hurried = ("JOB_LEASE_SECONDS", "JOB_RETRY_SECONDS", "REQUESTS_AT_ONCE")
            server.start(**{f"TEAMLORE_{name}": "" for name in hurried} | variables)
            eventually(lambda: not server.is_fetching_models(), 1800)
            yield server
        finally:
            server.stop()


def load(member: Member, kind: str, items: Sequence[dict], **options: object) -> None:
    receipts = [member.ingest(member.namespace, kind, batch, **options) for batch in batches(items)]
    for receipt in receipts:
        job = member.wait(receipt.job_id)
        if job.state != "completed" or job.errors:
            raise SystemExit(f"An import failed: {job}")


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines) + "\n"


def publish(name: str, *parts: str) -> None:
    OUT.mkdir(exist_ok=True)
    (OUT / name).write_text("\n".join(parts), encoding="utf-8")
    print(*parts, sep="\n")
