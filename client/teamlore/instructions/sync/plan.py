"""Works out every edit of a sync or an undo, and writes nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import unified_diff
from math import inf
from pathlib import Path

from msgspec.structs import replace

from teamlore.instructions.block import (
    check_unedited,
    checksum,
    checksum_in,
    holds_only,
    with_block,
    without_block,
)
from teamlore.instructions.sync.git_status import InRepository, is_led_astray, real
from teamlore.instructions.sync.manifest import Manifest, Record
from teamlore.instructions.sync.render import Rendered, Size, keys_of, render
from teamlore.instructions.sync.targets import Router, Skipped, Target, is_tracked
from teamlore.instructions.tool_files import Layer, Locations, SyncTool, listed_files, read_entry
from teamlore.local.textfiles import LINE_END, Action, TextFile, usual_line_end
from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models.memories import Memory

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


Layers = Mapping[Layer, list[Memory]]


class Plan:
    """A file with a problem is left alone, and does not hold up the others."""

    def __init__(
        self,
        where: Locations,
        manifest: Manifest,
        chosen: list[SyncTool],
        present: list[SyncTool],
        *,
        tracked: bool,
    ) -> None:
        self._where, self._manifest, self._chosen, self._tracked = where, manifest, chosen, tracked
        self._router = Router(where, present, manifest, tracked=tracked)
        self._untouchable: set[Path] = set()
        self.edits: dict[Path, Edit] = {}
        self.rendered: dict[Path, Rendered] = {}
        self.notes: list[str] = []
        self.problems: list[str] = []

    def sync(self, layers: Layers) -> None:
        for tool in self._chosen:
            self._route(tool, layers)
        targets = self._router.targets
        # Global files come first, since the lines in them need not be in a project's.
        for target in sorted(targets.values(), key=lambda each: each.root is not None):
            with self._guarding(target.path):
                self._fill(target, layers)
        for tool in self._chosen:
            self._list_files(tool)
        self._clear_the_rest(undo=False)

    def undo(self) -> None:
        self._clear_the_rest(undo=True)

    def _route(self, tool: SyncTool, layers: Layers) -> None:
        for slot in tool.files:
            if not (paths := self._where.paths(slot.paths)):
                continue
            try:
                with self._guarding(*paths):
                    self._router.route(tool, slot)
            except Skipped as reason:
                if any(layers.get(layer) for layer in slot.holds):
                    self.notes.append(f"{tool.name} gets no {slot.holds[0]} memory: {reason}")

    def _fill(self, target: Target, layers: Layers) -> None:
        file = TextFile.read(target.path)
        allowed = {
            layer: [each for each in layers.get(layer, ()) if each.scope in target.scopes]
            for layer in target.layers
        }
        ruler = Ruler(file, target)
        room = ruler.room(self._bytes_elsewhere(target))
        rendered = render(allowed, self._known(target, file), room, ruler.size)
        if rendered.body:
            record = self._record(file, target, rendered.delivered)
            self.edits[file.target] = writing(file, target, rendered.body, record)
            if target.exposure == "visible":
                self.notes.append(f"{file.path} is yours, and a commit of it would take the block.")
        elif checksum_in(file.text) or str(file.target) in self._manifest.files:
            self.edits[file.target] = removal(file, self._created_with(file, target.preamble))
        if rendered.left_out and not rendered.body:
            self.notes.append(f"{file.path} has no room for any note within its limit.")
        self.rendered[file.target] = rendered

    def _known(self, target: Target, file: TextFile) -> set[str]:
        """Return the keys of the lines that all who get this file read anyway."""
        own = keys_of(without_block(file.text))
        if target.exposure != "private":  # It must not depend on this machine's other files.
            return own
        readers = (tool for tool in self._chosen if tool.name in target.tools)
        return own | set.intersection(*map(self._keys_read_by, readers))

    def _keys_read_by(self, tool: SyncTool) -> set[str]:
        keys: set[str] = set()
        for path in self._router.loaded_by(tool):
            with suppress(Invalid):
                text = TextFile.read(path).text
                stays = checksum_in(text) and not self._tracked and self._is_teams(path)
                keys |= keys_of(text if stays else without_block(text))
        for path, rendered in self.rendered.items():
            if tool.name in self._router.targets[path].tools:
                keys |= rendered.keys
        return keys

    def _is_teams(self, path: Path) -> bool:
        """Say whether the file's block was put there with --tracked, by anyone."""
        record = self._manifest.files.get(str(real(path)))
        was_private = record and not record.tracked
        is_that_block = record and record.checksum == checksum_in(TextFile.read(path).text)
        return is_tracked(path) and not (was_private and is_that_block)

    def _bytes_elsewhere(self, target: Target) -> int:
        """Return the size of the global files that count towards this file's limit."""
        if target.exposure != "private":
            return 0
        total = 0
        for path, other in self._router.targets.items():
            shares_a_limit = any(
                tool.name in other.tools and slot.max_total_bytes and slot in target.slots
                for tool in self._chosen
                for slot in tool.files
            )
            if shares_a_limit and path in self.rendered:
                text = self.edits[path].text if path in self.edits else TextFile.read(path).text
                total += len((text or "").encode())
        return total

    def _list_files(self, tool: SyncTool) -> None:
        """Name the tool's files in its settings, if it reads only what is named there."""
        files: list[Path] = []
        for slot in tool.files:
            if not (slot.listed_in and (config := self._where.path(slot.listed_in))):
                continue
            edits = (self.edits.get(real(path)) for path in self._where.paths(slot.paths))
            if not (written := [edit.file.path for edit in edits if edit and edit.record]):
                continue
            files += written
            with self._guarding(config):
                if self._router.may_list_files_in(tool, config):
                    root = self._router.targets[real(written[0])].root
                    target = Target(config, root, "private", "", set(), [], tools=[tool.name])
                    file = TextFile.read(config)
                    record = self._record(file, target, [])
                    edit = writing(file, target, read_entry(files), record, comment="# ")
                    self.edits[file.target] = edit
                elif real(written[0]) not in map(real, listed_files(config)):
                    self.notes.append(
                        f"{tool.name} reads {written[0]} only once you add it to `read:` in "
                        f"{config}, or pass it with --read."
                    )

    def _clear_the_rest(self, *, undo: bool) -> None:
        """Take out the chosen tools' blocks that this plan does not write."""
        for path, preamble in self._possible_files().items():
            if path not in self.edits and path not in self._untouchable:
                with self._guarding(path):
                    self._clear(TextFile.read(path), preamble, undo=undo)

    def _clear(self, file: TextFile, preamble: str, *, undo: bool) -> None:
        record = self._manifest.files.get(str(file.target))
        if not (record or checksum_in(file.text)):
            return
        if self._is_teams(file.path) and not (
            self._tracked or (undo and record and record.tracked)
        ):
            if record and not record.tracked:  # A checkout has put the team's file in its place.
                self.edits[file.target] = Edit(file, file.text if file.exists else None)
        elif record and file.exists and (others := self._other_tools(record)):
            self.edits[file.target] = Edit(file, file.text, replace(record, tools=others))
            if undo:
                self.notes.append(f"{file.path} keeps its block, for {', '.join(others)}.")
        else:
            self.edits[file.target] = removal(file, self._created_with(file, preamble))

    def _possible_files(self) -> dict[Path, str]:
        """Return each with its preamble. The table finds a block that the manifest has lost."""
        names, root = {tool.name for tool in self._chosen}, self._where.root
        found = {
            Path(path): ""
            for path, record in self._manifest.files.items()
            if names & set(record.tools) and record.root in (None, str(root))
        }
        for slot in (slot for tool in self._chosen for slot in tool.files):
            for path in self._where.paths(filter(None, [*slot.paths, slot.listed_in])):
                if str(real(path)) in self._manifest.files or (root and is_led_astray(root, path)):
                    continue
                with suppress(Invalid):
                    if checksum_in(TextFile.read(path).text):
                        found[real(path)] = slot.preamble
        return found

    def _record(self, file: TextFile, target: Target, delivered: list[str]) -> Record:
        earlier = self._manifest.files.get(str(file.target))
        return Record(
            root=str(target.root) if target.root else None,
            tools=sorted({*target.tools, *(self._other_tools(earlier) if earlier else ())}),
            checksum="",
            delivered=delivered,
            tracked=target.exposure == "tracked",
            created_with=self._created_with(file, target.preamble),
        )

    def _created_with(self, file: TextFile, preamble: str) -> str | None:
        if not file.exists:
            return preamble
        if record := self._manifest.files.get(str(file.target)):
            is_untouched = holds_only(file.text, record.created_with or "")
            return record.created_with if is_untouched and not is_tracked(file.path) else None
        return preamble if self._router.is_ours(file.path, preamble) else None

    def _other_tools(self, record: Record) -> list[str]:
        return sorted(set(record.tools) - {tool.name for tool in self._chosen})

    @contextmanager
    def _guarding(self, *paths: Path) -> Iterator[None]:
        try:
            yield
        except (Conflict, Invalid) as error:
            self._untouchable.update(map(real, paths))
            problem = f"{paths[0]}: {error}" if isinstance(error, Conflict) else str(error)
            if problem not in self.problems:
                self.problems.append(problem)
