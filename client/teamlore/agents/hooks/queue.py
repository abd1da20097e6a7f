"""The queue of what is to be captured. Hooks add to it, and a background process empties it."""

import os
import sys
import time

from teamlore.agents.hooks import server_state
from teamlore.agents.hooks.events import COMPACTING, END, PROMPT, REPLIED, START, Event
from teamlore.agents.hooks.privacy import redacted, redacted_reply, remember_private_words
from teamlore.agents.hooks.repository import Repository
from teamlore.agents.hooks.session import Session
from teamlore.local import state_files
from teamlore.sdk.state import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

URGENT_SUFFIX, _BATCHED_SUFFIX = ".now", ".later"
# Without a heartbeat for this long, the background process is taken to have ended.
_HEARTBEAT_SECONDS = 10


def queue_capture(event: Event, url: str, repository: Repository) -> None:
    """Queue what the event adds to its session. `batch.QueueItem` lists an item's fields."""
    if not (repository.root and repository.namespace) or repository.is_overridden:
        return
    urgent = event.kind in (START, COMPACTING, END) and event.agent == event.session
    may_write = server_state.may_write(url, repository.namespace) is not False
    work = {}
    if event.has_readable_log():
        # The user is waiting on a start or a prompt, and another event always follows.
        work = {} if event.kind in (START, PROMPT) else _from_log(event)
        if event.kind == REPLIED and may_write and event.reply:
            work["reply"] = redacted(event.reply)  # The log may not have it yet.
    elif may_write:
        work = _from_payload(event)
    else:
        Session(event.agent).pop("prompt")  # Drop one that came before the role was known.
    if urgent or (work and may_write):
        item = {
            "namespace": repository.namespace,
            "root": repository.root,
            "task": repository.task,
            "session": event.session,
            "starts": urgent and event.kind == START,
            "at": time.time(),
        }
        CaptureQueue(url).add(item | work, urgent=urgent)


def _from_log(event: Event) -> dict[str, str | bool]:
    Session(event.agent).pop("prompt")  # Drop one that came before the log existed.
    session, log = (event.agent, event.agent_log) if event.agent_log else (event.session, event.log)
    return {"session": session, "log": log, "final": event.kind == END and session == event.agent}


def _from_payload(event: Event) -> dict[str, str | bool]:
    """Only Gemini CLI repeats the prompt with the reply, so for the others it is kept till then."""
    own, main = Session(event.agent), Session(event.session)
    remember_private_words(main, event.prompt)
    if event.kind == PROMPT:
        own.put("prompt", redacted(event.prompt))
    if event.kind not in (REPLIED, END):
        return {}
    prompt, reply = own.pop("prompt") or redacted(event.prompt), redacted_reply(main, event.reply)
    return {"session": event.agent, "prompt": prompt, "reply": reply} if prompt or reply else {}


class CaptureQueue:
    """A folder with a file for each item. Each server has one, and at most one process for it."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._folder = state_folder("hooks", "chores", state_files.name_for(url))
        self._heartbeat = os.path.join(self._folder, "heartbeat")
        self.lock_file = os.path.join(self._folder, "lock")

    def add(self, item: "dict[str, Any]", *, urgent: bool) -> None:
        suffix = URGENT_SUFFIX if urgent else _BATCHED_SUFFIX
        name = f"{time.time_ns():020}-{os.urandom(4).hex()}{suffix}"
        state_files.write(os.path.join(self._folder, name), item)
        # An urgent item may be the last, so it cannot rely on a process that may have just died.
        if urgent or state_files.age(self._heartbeat) > _HEARTBEAT_SECONDS:
            self.beat()
            self._start_process()

    def files(self) -> list[str]:
        """Return the items' files, oldest first."""
        files = (os.path.join(self._folder, name) for name in sorted(os.listdir(self._folder)))
        return [file for file in files if file.endswith((URGENT_SUFFIX, _BATCHED_SUFFIX))]

    def beat(self) -> None:
        with open(self._heartbeat, "wb"):
            os.utime(self._heartbeat)

    def stop_beating(self) -> None:
        state_files.remove(self._heartbeat)

    def _start_process(self) -> None:
        import subprocess

        state = os.path.abspath(state_folder())
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # It gets none of the tool's pipes, which the tool would wait on, and -P keeps the modules
        # of the folder that it runs in off its path.
        subprocess.Popen(
            [sys.executable, "-P", "-m", "teamlore.agents.hooks.background", self._url],
            cwd=state,
            env=os.environ | {"TEAMLORE_STATE_DIR": state},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=flags,
        )
