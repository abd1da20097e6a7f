"""What is remembered of one agent's session, from one hook to the next."""

import time

from teamlore.agents.hooks.deadline import in_all
from teamlore.local import disk
from teamlore_core import limits


class Session:
    def __init__(self, name: str) -> None:
        self._stem = disk.file_for("sessions", name)

    def file(self, part: str) -> str:
        return f"{self._stem}.{part}"

    def first_time(self, what: str) -> bool:
        return disk.claim(self.file(f"once-{disk.name_for(what)}"))

    def home(self, folder: str) -> str:
        """Return the folder in which the session was first seen."""
        if not (known := self.text("home")):
            self.leave("home", folder)
        return known or folder

    def leave(self, part: str, text: str) -> None:
        """Keep text for a later hook to take."""
        disk.write(self.file(part), {"text": text})

    def take(self, part: str) -> str:
        if text := self.text(part):
            disk.remove(self.file(part))
        return text

    def text(self, part: str) -> str:
        return str(disk.read(self.file(part)).get("text", ""))


class Told:
    """What an agent has been given. Hooks that run in parallel take turns to enter it."""

    def __init__(self, session: Session, deadline: float) -> None:
        self._file, self._lock = session.file("told"), session.file("lock")
        self._deadline = deadline

    def __enter__(self) -> "Told":
        while not disk.claim(self._lock):
            if time.monotonic() > self._deadline:
                raise TimeoutError("another hook of this session took all the time")
            # No hook lives longer, so an older lock was left by one that died.
            if in_all() < disk.age(self._lock) < float("inf"):
                disk.remove(self._lock)
            time.sleep(0.005)
        stored = disk.read(self._file)
        self.briefed: bool = stored.get("briefed", False)
        self.delivered: list[str] = stored.get("delivered", [])
        self.asked_about: list[str] = stored.get("asked_about", [])
        self.last_event: tuple[str, float] = stored.get("last_event", ("", 0))
        self.window_tokens: int = stored.get("window_tokens", 0)
        return self

    def __exit__(self, *_: object) -> None:
        stored = {
            "briefed": self.briefed,
            "delivered": self.delivered[-limits.EXCLUDED_KEYS :],
            "asked_about": self.asked_about,
            "last_event": self.last_event,
            "window_tokens": self.window_tokens,
        }
        try:
            disk.write(self._file, stored)
        finally:
            disk.remove(self._lock)

    def forget(self) -> None:
        self.briefed, self.delivered, self.asked_about = False, [], []
        self.last_event = ("", 0)
