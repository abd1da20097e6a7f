"""What distilling yields."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from teamlore_core.models.memories import Captured


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`said` is the sentence behind a finding that rests on words, and not on what a tool did.

    The same finding has the same `content` in every session, so that repeats reinforce one
    memory. `during`, the todo at hand, may differ, and so it becomes the title.
    """

    kind: Captured
    content: str
    files: tuple[str, ...] = ()
    said: str | None = None
    during: str | None = None
    is_personal: bool = False
    is_durable: bool = True
    session: str | None = None
    at: datetime | None = None

    def note(self, task: str | None) -> dict[str, Any]:
        is_for_task = task is not None and not self.is_durable
        note = {
            "content": self.content,
            "title": self.during and f"Dead end in: {self.during}",
            "captured": self.kind,
            "scope": "personal" if self.is_personal else "coding",
            "in_review": self.is_personal,
            "lifetime": "task" if is_for_task else "persistent",
            "task": task if is_for_task else None,
            "files": list(self.files),
            "session": self.session,
            "valid_from": self.at and self.at.isoformat(),
        }
        return {name: value for name, value in note.items() if value}
