"""A note that the distiller found in a log."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from teamlore_core.models.memories import Captured


@dataclass(frozen=True, kw_only=True)
class Note:
    """`said` is the sentence behind a note that comes from prose, and not from what a tool did.

    The same note has the same `content` in every session, so that repeats reinforce one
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

    def as_item(self, task: str | None) -> dict[str, Any]:
        """Return the note as an item of an import."""
        is_for_task = task is not None and not self.is_durable
        item = {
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
        return {name: value for name, value in item.items() if value}
