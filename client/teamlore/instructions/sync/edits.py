"""One file's change: worked out first, then shown or made."""

from dataclasses import dataclass
from difflib import unified_diff
from math import inf

from teamlore.instructions.sync.block import (
    check_unedited,
    checksum,
    holds_only,
    with_block,
    without_block,
)
from teamlore.instructions.sync.manifest import Manifest, Record
from teamlore.instructions.sync.rendering import Size
from teamlore.instructions.sync.routing import Target
from teamlore.instructions.sync.tracking import InRepository
from teamlore.local.textfiles import LINE_END, Action, TextFile, usual_line_end

# Every session pays for the block, even with a tool that sets no limit.
_BLOCK_CHARS = 24_000


@dataclass(frozen=True)
class Edit:
    """`text` is None for no file, and `record` for no block."""

    file: TextFile
    text: str | None
    record: Record | None = None

    @property
    def action(self) -> Action:
        return self.file.action_for(self.text)

    def diff(self) -> str:
        old, new = self.file.text.splitlines(), (self.text or "").splitlines()
        name = str(self.file.path)
        return "\n".join(unified_diff(old, new, name, name, n=0, lineterm=""))

    def apply(self, manifest: Manifest) -> None:
        target = self.file.target
        in_repository = InRepository.of(target)
        if self.action != "keep":
            self.file.check_writable(self.text or "")
        if self.record and self.text is not None:
            if in_repository and self.record.created_with is not None and not self.record.tracked:
                in_repository.exclude()
            manifest.note_folders_for(target)
            if self.action != "keep":
                self.file.write(self.text)
            # Git overwrites an ignored file without a word, so the user's text is never hidden.
            if in_repository and self.record.created_with is None:
                in_repository.stop_excluding()
            manifest.files[str(target)] = self.record
            return
        if self.action == "delete":
            self.file.delete()
        elif self.action == "update":
            self.file.write(self.text or "")
        if in_repository:
            in_repository.stop_excluding()
        manifest.files.pop(str(target), None)
        manifest.remove_folders_of(target)


def writing(
    file: TextFile, target: Target, body: str, record: Record, *, comment: str = ""
) -> Edit:
    check_unedited(file.text)
    record.checksum = checksum(body)
    text = with_block(file.text if file.exists else target.preamble, body, comment=comment)
    return Edit(file, text, record)


def removal(file: TextFile, created_with: str | None) -> Edit:
    """A file that sync created goes too, unless the user has written in it since."""
    check_unedited(file.text)
    is_spent = created_with is not None and holds_only(file.text, created_with)
    return Edit(file, without_block(file.text) if file.exists and not is_spent else None)


class Ruler:
    """Measures text as it would be in one file."""

    def __init__(self, file: TextFile, target: Target) -> None:
        self._file, self._target = file, target
        self._own = without_block(file.text) if file.exists else target.preamble
        self._eol = usual_line_end(file.text)

    def size(self, lines: str) -> Size:
        return self._measure(f"{lines}\n".replace("\n", self._eol))

    def room(self, bytes_elsewhere: int) -> Size:
        """Return what the limits leave, after the user's text and the markers."""
        used, slots = self._measure(with_block(self._own, "")), self._target.slots
        in_all = min((slot.max_total_bytes or inf for slot in slots), default=inf)
        limit = Size(
            min([inf, *(slot.max_lines or inf for slot in slots)]),
            min([used.chars + _BLOCK_CHARS, *(slot.max_chars or inf for slot in slots)]),
            min([in_all - bytes_elsewhere, *(slot.max_bytes or inf for slot in slots)]),
        )
        return limit - used

    def _measure(self, text: str) -> Size:
        return Size(len(LINE_END.findall(text)), len(text), len(text.encode(self._file.encoding)))
