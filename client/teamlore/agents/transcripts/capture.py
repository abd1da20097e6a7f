"""Puts a session's new notes, todos and failures in the spool, each of them once.

A log is read from its start each time, and a file of digests says what has been spooled already.
Only `retire_overruled` uses the network.
"""

import hashlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from teamlore.agents.transcripts.distiller import Distilled, distil
from teamlore.agents.transcripts.events import Event, EventFields, Reply, Usage
from teamlore.agents.transcripts.logs import NotALog, is_sub_agent_log, parent_prompts, read_log
from teamlore.agents.transcripts.readers import messages
from teamlore.agents.transcripts.readers.records import string
from teamlore.agents.transcripts.rules.choices import Choice
from teamlore.agents.transcripts.rules.note import Note
from teamlore.local.branches import commit_at
from teamlore.local.spool import Spool
from teamlore.sdk.batches import batches
from teamlore.sdk.calls import context, jobs
from teamlore.sdk.client import Client, fetch_all
from teamlore.sdk.state import state_folder
from teamlore_core.atomic import atomic_write
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound
from teamlore_core.models.jobs import FINISHED_STATES
from teamlore_core.names import name_key
from teamlore_core.redaction import redact

_RECENT_REPLIES = 20
_WAIT_SECONDS = 30
_SESSIONS_KEPT = 200


@dataclass(frozen=True)
class Project:
    """Where a session is captured to. `left_at` is when it left the task for another, if it has."""

    url: str
    namespace: str
    root: Path
    task: str | None
    left_at: datetime | None = None

    def had_session_at(self, moment: datetime | None) -> bool:
        return not (self.left_at and moment) or moment <= self.left_at


class Progress(msgspec.Struct):
    """What this machine has spooled for one namespace of one server. It holds no text.

    `spooled` and `spooling` hold digests. `logs` has the path of each recent session's log.
    `overruled` has the `_note_digest` of each choice that was spooled and has yet to be retired.
    """

    spooled: set[str] = set()
    spooling: set[str] = set()
    overruled: set[str] = set()
    logs: dict[str, str] = {}


class ProgressFile:
    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self.progress = msgspec.json.decode(file.read_bytes(), type=Progress)
        except (FileNotFoundError, msgspec.DecodeError):
            self.progress = Progress()

    def save(self) -> None:
        self.progress.logs = dict(list(self.progress.logs.items())[-_SESSIONS_KEPT:])
        atomic_write(self._file, msgspec.json.encode(self.progress), durable=True)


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
    distilled = distil(events, project.root, final=final, parents=parent_prompts(events))
    with _open_progress(project.url, project.namespace) as stored:
        key = _digest(session or distilled.session)
        if not is_sub_agent_log(events) and stored.progress.logs.get(key) != str(log.absolute()):
            stored.progress.logs[key] = str(log.absolute())
            stored.save()
    return len(spool_new(distilled, project, session=session, is_live=True))


def capture_exchange(
    prompt: str, reply: str, project: Project, *, session: str | None, choices: Path | None = None
) -> int:
    """Spool what one prompt and its reply hold, and return how many notes.

    They are read as the end of the session's log, if `capture_log` has seen one. Otherwise, put
    the notes that were injected in `prompt`, so that a reply that repeats them is recognised, and
    name a file in which the session's `choices` can wait for a later exchange to overrule them.
    """
    with _open_progress(project.url, project.namespace) as stored:
        log = stored.progress.logs.get(_digest(session)) if session else None
    events = _log_with_exchange(log, string(prompt), string(reply), session)
    file = None if log else choices
    distilled = distil(events, project.root, final=False, choices=_choices_in(file))
    said = Distilled(distilled.notes, distilled.overruled)
    new = spool_new(said, project, session=session, is_live=False)
    if file and (distilled.choices or distilled.overruled):
        atomic_write(file, msgspec.json.encode(distilled.choices))
    return len(new)


def spool_new(
    distilled: Distilled, project: Project, *, session: str | None = None, is_live: bool
) -> list[Note]:
    """Spool what has not been spooled. A todo's failures count only in a session that `is_live`."""
    spool = Spool(project.url)
    with _open_progress(project.url, project.namespace) as stored:
        progress = stored.progress
        _record_overruled(stored, distilled, session)
        new = [n for n in distilled.notes if progress.spooled.isdisjoint(_keys(n, session))]
        # Notes that a crash left half spooled form the same call again, which the server dedupes.
        again = [n for n in new if not progress.spooling.isdisjoint(_keys(n, session))]
        fresh = [n for n in new if progress.spooling.isdisjoint(_keys(n, session))]
        for group in filter(None, (again, fresh)):
            keys = {key for note in group for key in _keys(note, session)}
            progress.spooling |= keys
            stored.save()
            _spool_notes(spool, group, project, session)
            progress.spooled |= keys
            progress.spooling -= keys
            progress.overruled -= {_note_digest(note.content) for note in group}
            stored.save()
        if project.had_session_at(distilled.todos_at):
            _spool_todos(spool, stored, distilled, project)
        _spool_failures(spool, stored, distilled, project, is_live=is_live)
    return new


def retire_overruled(client: Client, namespace: str) -> int:
    """Retire the choices that were sent before their session overruled them, and count them.

    One that was edited, or also made elsewhere, stays. Call this after a replay of the spool.
    If it is interrupted, a later call finishes the work.
    """
    with _open_progress(client.url, namespace) as stored:
        due = set(stored.progress.overruled)
    if not due or Spool(client.url).backlog().waiting:
        return 0
    user, count = client.health().user.name, 0
    for job in client.jobs(namespace).items:
        if job.state not in FINISHED_STATES and (job.kind, job.submitted_by) == ("notes", user):
            client.wait(job.id, timeout=_WAIT_SECONDS)
    choices = fetch_all(
        client.memories, namespace, captured="decision", status="current", author=user
    )
    for memory in choices.items:
        if _note_digest(memory.content) in due and not memory.repeats:
            with suppress(Conflict, Forbidden, NotFound):
                client.edit(memory.id, status="superseded", if_version=memory.version)
                count += 1
    with _open_progress(client.url, namespace) as stored:
        stored.progress.overruled -= due
        stored.save()
    return count


@contextmanager
def _open_progress(url: str, namespace: str) -> Iterator[ProgressFile]:
    server = url.replace("//localhost:", "//127.0.0.1:").rstrip("/")
    stem = Path(state_folder("logs"), _digest(server, name_key(namespace)))
    with FileLock(stem.with_suffix(".lock")):
        yield ProgressFile(stem.with_suffix(".json"))


def _keys(note: Note, session: str | None) -> set[str]:
    """Identify a note by its session, and also by its time, as a fork copies its history."""
    occasions = {note.session or session, session or note.session}
    times = {note.at} if note.at else set()
    return {_digest(note.said or note.content, each) for each in occasions | times}


def _record_overruled(stored: ProgressFile, distilled: Distilled, session: str | None) -> None:
    """Leave the overruled choices that were spooled already to `retire_overruled`."""
    progress = stored.progress
    current = {note.content for note in distilled.notes}
    for note in distilled.overruled:
        keys = _keys(note, session)
        is_sent = not (keys.isdisjoint(progress.spooled) and keys.isdisjoint(progress.spooling))
        done = _digest("overruled", note.content, note.at)
        if is_sent and done not in progress.spooled and note.content not in current:
            progress.overruled.add(_note_digest(note.content))
            # Only that occasion stays known, so that the same choice is new if it is made again.
            progress.spooled -= keys
            progress.spooled |= {done, _digest(note.said, note.at)}
            stored.save()


def _spool_notes(spool: Spool, group: list[Note], project: Project, session: str | None) -> None:
    notes = [replace(each, session=each.session or session).as_item(project.task) for each in group]
    for batch in batches(notes):
        key = _digest(project.namespace, batch)
        spool.add(jobs.ingest(project.namespace, "notes", batch, idempotency_key=key))


def _spool_todos(
    spool: Spool, stored: ProgressFile, distilled: Distilled, project: Project
) -> None:
    key = _digest(distilled.session, distilled.todos, distilled.todos_at)
    if project.task and distilled.todos and key not in stored.progress.spooled:
        todos = [{"content": todo.content, "status": todo.status} for todo in distilled.todos]
        at = distilled.todos_at and distilled.todos_at.isoformat()
        begun = distilled.begun_at
        good = commit_at(project.root, project.task, begun) if begun else None
        namespace, task = project.namespace, project.task
        spool.add(context.update_task(namespace, task, todos=todos, good_commit=good, at=at))
        stored.progress.spooled.add(key)
        stored.save()


def _spool_failures(
    spool: Spool, stored: ProgressFile, distilled: Distilled, project: Project, *, is_live: bool
) -> None:
    for failure in distilled.todo_failures:
        key = _digest(failure.todo, failure.run.error, failure.at, failure.line)
        if key in stored.progress.spooled or not project.had_session_at(failure.at):
            continue
        # A failure counted twice could stop the agent, so a crash should rather lose one.
        stored.progress.spooled.add(key)
        stored.save()
        if is_live and project.task:
            error = f"{failure.run} failed: {failure.run.error}"
            spool.add(context.fail_todo(project.namespace, project.task, error, todo=failure.todo))


def _log_with_exchange(
    log: str | None, prompt: str, reply: str, session: str | None
) -> Iterator[Event]:
    fields, replies = EventFields(session=session), deque[str](maxlen=_RECENT_REPLIES)
    with suppress(Invalid):
        for event in read_log(Path(log)) if log else ():
            if not isinstance(event, Usage):
                fields = EventFields(session=event.session, cwd=event.cwd)
            if isinstance(event, Reply) and not event.is_thought:
                replies.append(event.text)
            yield event
    # Read a second time, a reply would come after the prompt that may have overruled it.
    if reply and any(reply in text or reply in redact(text) for text in replies):
        return
    fields["at"] = datetime.now(UTC)
    yield from messages.from_user(prompt, fields)
    yield from messages.from_agent(reply, fields)


def _choices_in(file: Path | None) -> list[Choice]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(file.read_bytes(), type=list[Choice]) if file else []
    return []


def _note_digest(content: str) -> str:
    """Return the same for a note and for its memory, whose text the server has normalised."""
    return _digest(normal_text(content).split())


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:24]
