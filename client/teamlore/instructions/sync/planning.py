"""Works out every edit of a sync or an undo, and writes nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from teamlore.instructions.sync.aider import listed_files, read_entry
from teamlore.instructions.sync.block import checksum_in, holds_only, without_block
from teamlore.instructions.sync.edits import Edit, Ruler, removal, writing
from teamlore.instructions.sync.locations import Locations
from teamlore.instructions.sync.manifest import Manifest, Record
from teamlore.instructions.sync.markdown import keys_of
from teamlore.instructions.sync.rendering import Rendered, render
from teamlore.instructions.sync.routing import Router, Skipped, Target, is_tracked
from teamlore.instructions.sync.table import Layer, SyncTool
from teamlore.instructions.sync.tracking import is_led_astray, real
from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models.memories import Memory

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
