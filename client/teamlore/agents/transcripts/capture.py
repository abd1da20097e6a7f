"""Spools what is new in a session. Nothing here touches the network.

A log is read from its start each time, so no part of it has to be kept between readings.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from teamlore.agents.transcripts import messages
from teamlore.agents.transcripts.choices import Choice
from teamlore.agents.transcripts.distiller import Distilled, distil
from teamlore.agents.transcripts.events import Event, Reply, Setting, Usage
from teamlore.agents.transcripts.logs import NotALog, ancestry_of, is_sub_agents, read_log
from teamlore.agents.transcripts.notes import Finding
from teamlore.agents.transcripts.progress import ProgressFile, digest, note_digest, open_ledger
from teamlore.agents.transcripts.records import string
from teamlore.local.branches import commit_at
from teamlore.local.spool import Spool
from teamlore.sdk.batches import batches
from teamlore.sdk.calls import context, jobs
from teamlore.sdk.state import write_whole
from teamlore_core.errors import Invalid
from teamlore_core.redaction import redact

_RECENT_REPLIES = 20


@dataclass(frozen=True)
class Project:
    """`left_at` is when the session was last seen on the task, if it has gone on to another."""

    url: str
    namespace: str
    root: Path
    task: str | None
    left_at: datetime | None = None

    def had_session_at(self, moment: datetime | None) -> bool:
        return not (self.left_at and moment) or moment <= self.left_at


def capture_log(
    log: Path, project: Project, *, session: str | None = None, final: bool = False
) -> int:
    """Spool a running session's new notes, todos and failures, and return how many notes.

    `final` says that the session is over. A log that is missing or of no known format has none.
    """
    if not log.is_file():
        return 0
    try:
        events = read_log(log)
    except NotALog:
        return 0
    distilled = distil(events, project.root, final=final, ancestry=ancestry_of(events))
    with open_ledger(project.url, project.namespace) as ledger:
        key = digest(session or distilled.session)
        if not is_sub_agents(events) and ledger.progress.logs.get(key) != str(log.absolute()):
            ledger.progress.logs[key] = str(log.absolute())
            ledger.save()
    return len(spool_news(distilled, project, session=session, is_live=True))


def capture_exchange(
    prompt: str, reply: str, project: Project, *, session: str | None, choices: Path | None = None
) -> int:
    """Spool what one prompt and its reply hold, and return how many notes.

    They are read as the end of the session's log, if `capture_log` has seen one. Otherwise, put
    the notes that were injected in `prompt`, so that the reply's echo of them is known, and
    name a file in which the session's `choices` can wait for a later exchange to overrule them.
    """
    with open_ledger(project.url, project.namespace) as ledger:
        log = ledger.progress.logs.get(digest(session)) if session else None
    events = _continued(log, string(prompt), string(reply), session)
    file = None if log else choices
    distilled = distil(events, project.root, final=False, choices=_choices_in(file))
    said = Distilled(distilled.findings, distilled.overruled)
    news = spool_news(said, project, session=session, is_live=False)
    if file and (distilled.choices or distilled.overruled):
        write_whole(file, msgspec.json.encode(distilled.choices))
    return len(news)


def spool_news(
    distilled: Distilled, project: Project, *, session: str | None = None, is_live: bool
) -> list[Finding]:
    """Spool what has not been spooled. A todo's failures count only in a session that `is_live`."""
    spool = Spool(project.url)
    with open_ledger(project.url, project.namespace) as ledger:
        progress = ledger.progress
        _note_overruled(ledger, distilled, session)
        news = [f for f in distilled.findings if progress.spooled.isdisjoint(_marks(f, session))]
        # What a crash left half done goes again as the same call, on which the server acts once.
        again = [f for f in news if not progress.spooling.isdisjoint(_marks(f, session))]
        fresh = [f for f in news if progress.spooling.isdisjoint(_marks(f, session))]
        for group in filter(None, (again, fresh)):
            marks = {mark for finding in group for mark in _marks(finding, session)}
            progress.spooling |= marks
            ledger.save()
            _spool_notes(spool, group, project, session)
            progress.spooled |= marks
            progress.spooling -= marks
            progress.overruled -= {note_digest(finding.content) for finding in group}
            ledger.save()
        if project.had_session_at(distilled.todos_at):
            _spool_todos(spool, ledger, distilled, project)
        _spool_failures(spool, ledger, distilled, project, is_live=is_live)
    return news


def _marks(finding: Finding, session: str | None) -> set[str]:
    """A finding is known by its session, and by its time in a fork that copied its history."""
    occasions = {finding.session or session, session or finding.session}
    times = {finding.at} if finding.at else set()
    return {digest(finding.said or finding.content, each) for each in occasions | times}


def _note_overruled(ledger: ProgressFile, distilled: Distilled, session: str | None) -> None:
    """Leave the overruled choices that were spooled already to `withdraw_overruled`."""
    progress = ledger.progress
    standing = {finding.content for finding in distilled.findings}
    for finding in distilled.overruled:
        marks = _marks(finding, session)
        is_sent = not (marks.isdisjoint(progress.spooled) and marks.isdisjoint(progress.spooling))
        done = digest("overruled", finding.content, finding.at)
        if is_sent and done not in progress.spooled and finding.content not in standing:
            progress.overruled.add(note_digest(finding.content))
            # Only that occasion stays known, so that the same choice is news if it is made again.
            progress.spooled -= marks
            progress.spooled |= {done, digest(finding.said, finding.at)}
            ledger.save()


def _spool_notes(spool: Spool, group: list[Finding], project: Project, session: str | None) -> None:
    notes = [replace(each, session=each.session or session).note(project.task) for each in group]
    for batch in batches(notes):
        key = digest(project.namespace, batch)
        spool.add(jobs.ingest(project.namespace, "notes", batch, idempotency_key=key))


def _spool_todos(
    spool: Spool, ledger: ProgressFile, distilled: Distilled, project: Project
) -> None:
    mark = digest(distilled.session, distilled.todos, distilled.todos_at)
    if project.task and distilled.todos and mark not in ledger.progress.spooled:
        todos = [{"content": todo.content, "status": todo.status} for todo in distilled.todos]
        at = distilled.todos_at and distilled.todos_at.isoformat()
        begun = distilled.begun_at
        good = commit_at(project.root, project.task, begun) if begun else None
        spool.add(
            context.update_task(
                project.namespace, project.task, todos=todos, good_commit=good, at=at
            )
        )
        ledger.progress.spooled.add(mark)
        ledger.save()


def _spool_failures(
    spool: Spool, ledger: ProgressFile, distilled: Distilled, project: Project, *, is_live: bool
) -> None:
    for setback in distilled.setbacks:
        mark = digest(setback.todo, setback.run.error, setback.at, setback.line)
        if mark in ledger.progress.spooled or not project.had_session_at(setback.at):
            continue
        # A failure counted twice could stop the agent, so a crash had better lose one.
        ledger.progress.spooled.add(mark)
        ledger.save()
        if is_live and project.task:
            error = f"{setback.run} failed: {setback.run.error}"
            spool.add(context.fail_todo(project.namespace, project.task, error, todo=setback.todo))


def _continued(log: str | None, prompt: str, reply: str, session: str | None) -> Iterator[Event]:
    setting, replies = Setting(session=session), deque[str](maxlen=_RECENT_REPLIES)
    for event in _logged(log):
        if not isinstance(event, Usage):
            setting = Setting(session=event.session, cwd=event.cwd)
        if isinstance(event, Reply) and not event.is_thought:
            replies.append(event.text)
        yield event
    # Read a second time, a reply would come after the prompt that may have overruled it.
    if reply and any(reply in text or reply in redact(text) for text in replies):
        return
    setting["at"] = datetime.now(UTC)
    yield from messages.from_user(prompt, setting)
    yield from messages.from_agent(reply, setting)


def _choices_in(file: Path | None) -> list[Choice]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(file.read_bytes(), type=list[Choice]) if file else []
    return []


def _logged(log: str | None) -> Iterable[Event]:
    with suppress(Invalid):
        yield from read_log(Path(log)) if log else ()
