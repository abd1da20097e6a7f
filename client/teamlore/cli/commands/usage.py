"""`mark` and `report`: which memories help, and which are dead weight."""

from collections.abc import Callable, Iterator
from typing import Annotated

from msgspec.structs import asdict
from typer import Argument

from teamlore.cli.check.formats import as_text
from teamlore.cli.options import Limit, MemoryId, Namespace
from teamlore.cli.output import emit, write
from teamlore.cli.project import connect, current_namespace
from teamlore_core import limits
from teamlore_core.models.usage import Mark, Report, ReportEntry, ReportSection
from teamlore_core.text import counted


def mark_command(
    memory_id: MemoryId,
    mark: Annotated[Mark, Argument(metavar="MARK", help="What it was.")],
) -> None:
    """Mark a memory as helpful or wrong.

    Of your marks on one memory, one a day counts. Guidance that is often marked wrong goes to the
    inbox.
    """
    usage = connect().mark(memory_id, mark)
    emit(usage, f"Marked {memory_id} {mark}. In all: {usage.helpful} helpful, {usage.wrong} wrong.")


def report_command(
    since: Annotated[str, "From this many days ago, or from an ISO 8601 date.", "WHEN"] = "7d",
    limit: Limit = 10,
    namespace: Namespace = None,
) -> None:
    """Report what was decided, stopped and used, as Markdown.

    It names only memories that the whole team can read, so it can be posted as it is.
    """
    report = connect().report(current_namespace(namespace), since=since, limit=limit)
    emit(report, lambda _: write("\n\n".join(_blocks(report))))


def _blocks(report: Report) -> Iterator[str]:
    yield f"# Teamlore in {as_text(report.namespace)} since {report.since.date()}"
    yield f"Counts: {', '.join(f'{n:,} {event}' for event, n in asdict(report.usage).items())}."
    yield from _section("Decided", report.decided, _signed)
    yield from _section("Replaced", report.replaced, _replaced)
    yield from _section("Edited", report.edited, lambda e: f"{_times(e)}, last by {_signed(e)}")
    yield from _section("Changes stopped", report.stopped, _stopped)
    yield from _section("Most used", report.most_used, _times)
    yield from _section("Never used", report.never_used, _signed)
    yield from _section("Most dismissed", report.most_dismissed, _times)
    yield "## Waiting"
    waiting = report.waiting
    yield (
        f"- Candidates: {_number(waiting.candidates)}\n"
        f"- Contradictory, outdated or marked wrong: {_number(waiting.inbox)}\n"
        f"- To review: {_number(waiting.review)}"
    )
    if any(asdict(waiting).values()):
        yield "`teamlore inbox` goes through them."


def _section(
    heading: str, section: ReportSection, detail: Callable[[ReportEntry], str]
) -> Iterator[str]:
    yield f"## {heading}"
    # The id comes first, as stored text could be markup at the start of a line.
    lines = (f"- `{each.id}` {as_text(each.title)} ({detail(each)})" for each in section.items)
    yield "\n".join(lines) or "None."
    if section.total > len(section.items):
        yield f"The first {len(section.items)} of {_number(section.total)} are shown."


def _signed(entry: ReportEntry) -> str:
    return f"{as_text(entry.by or '')}, {entry.at:%Y-%m-%d}"


def _replaced(entry: ReportEntry) -> str:
    later = entry.successor
    return f"{entry.at:%Y-%m-%d}" + (f", by `{later.id}` {as_text(later.title)}" if later else "")


def _stopped(entry: ReportEntry) -> str:
    cause = f"by the rule {as_text(entry.rule)}" if entry.rule else "as reverted before"
    return f"{_times(entry)}, {cause}"


def _times(entry: ReportEntry) -> str:
    return counted(entry.count or 0, "time")


def _number(count: int) -> str:
    return f"{count:,}{' or more' * (count >= limits.REPORT_COUNTED)}"
