"""What hooks remember of an agent's session, and the redaction of its text before it is kept."""

import re
import time

from teamlore.agents.hooks.server import hook_timeout
from teamlore.local import state_files
from teamlore.local.state_files import name_for
from teamlore_core import limits
from teamlore_core.privacy import private_words, without_private

_MAX_CHARS = 20_000
# Redaction looks this far past a cut, so that it sees the whole of a secret that lies across it.
_MARGIN = 5_000


def redacted(text: str, chars: int = _MAX_CHARS) -> str:
    """Return the start of a text without secrets or private parts, fit to send or to store."""
    from teamlore_core.redaction import redact

    return redact(without_private(text)[: chars + _MARGIN])[:chars].strip()


class Session:
    """Named texts that one hook leaves for a later one, or for the background process."""

    def __init__(self, name: str) -> None:
        self._stem = state_files.file_for("sessions", name)

    def file(self, key: str) -> str:
        return f"{self._stem}.{key}"

    def get(self, key: str) -> str:
        return str(state_files.read(self.file(key)).get("text", ""))

    def put(self, key: str, text: str) -> None:
        state_files.write(self.file(key), {"text": text})

    def pop(self, key: str) -> str:
        if text := self.get(key):
            state_files.remove(self.file(key))
        return text

    def is_first_time(self, subject: str) -> bool:
        return state_files.claim(self.file(f"once-{name_for(subject)}"))

    def first_folder(self, current: str) -> str:
        """Return the folder in which the session was first seen."""
        if not (known := self.get("home")):
            self.put("home", current)
        return known or current

    def remember_private_words(self, prompt: str) -> None:
        """Store digests of the names in a prompt's private parts, which a reply may repeat."""
        known = set(self.get("hidden").split())
        if new := set(map(name_for, private_words(prompt))) - known:
            self.put("hidden", " ".join(known | new))

    def redacted_reply(self, reply: str) -> str:
        """Redact a reply, and drop the lines that repeat a word from a private part of a prompt."""
        lines = without_private(reply).split("\n")
        if hidden := set(self.get("hidden").split()):
            words = (map(name_for, re.findall(r"\w+", line.lower())) for line in lines)
            lines = [line for line, its in zip(lines, words, strict=True) if hidden.isdisjoint(its)]
        return redacted("\n".join(lines))


class InjectionState:
    """What an agent has been given. A `with` block locks and loads it, and saves it at the end."""

    def __init__(self, session: Session, deadline: float) -> None:
        self._file, self._lock = session.file("told"), session.file("lock")
        self._deadline = deadline

    def __enter__(self) -> "InjectionState":
        while not state_files.claim(self._lock):
            if time.monotonic() > self._deadline:
                raise TimeoutError("another hook of this session took all the time")
            # No hook lives longer, so an older lock was left by one that died.
            if hook_timeout() < state_files.age(self._lock) < float("inf"):
                state_files.remove(self._lock)
            time.sleep(0.005)
        stored = state_files.read(self._file)
        self.briefed: bool = stored.get("briefed", False)
        self.delivered: list[str] = stored.get("delivered", [])
        self.asked_about: list[str] = stored.get("asked_about", [])
        self.last_event: tuple[str, float] = stored.get("last_event", ("", 0))
        self.window_tokens: int = stored.get("window_tokens", 0)
        return self

    def __exit__(self, *_: object) -> None:
        self.delivered = self.delivered[-limits.EXCLUDED_KEYS :]
        public = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        try:
            state_files.write(self._file, public)
        finally:
            state_files.remove(self._lock)

    def reset(self) -> None:
        self.briefed, self.delivered, self.asked_about = False, [], []
        self.last_event = ("", 0)
