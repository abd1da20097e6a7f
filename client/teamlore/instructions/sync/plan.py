"""Works out all the edits of a sync or an undo, before any of them is made."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from msgspec.structs import replace

from teamlore.instructions import block
from teamlore.instructions.sync.manifest import Manifest, Record
from teamlore.instructions.sync.render import Layers, Rendered, SizeLimit, keys_of, render
from teamlore.instructions.sync.targets import (
    RepositoryFile,
    Skipped,
    Target,
    TargetFinder,
    is_tracked,
)
from teamlore.instructions.tool_files import SyncTool, listed_files, read_entry
from teamlore.local.textfiles import Action, TextFile, real_path
from teamlore_core.errors import Conflict, Invalid


@dataclass(frozen=True)
class Edit:
    """One file's change. `text` is None to delete it, and `record` is None if it has no block."""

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
        target, record = self.file.target, self.record
        in_repository = RepositoryFile.of(target)
        is_ours = record is not None and record.created_with is not None
        if self.action != "keep":
            self.file.check_writable(self.text or "")
        if record:
            if in_repository and is_ours and not record.tracked:
                in_repository.exclude()
            manifest.note_folders_for(target)
        if self.action != "keep":
            self.file.write(self.text)
        # Git overwrites an ignored file without a word, so the user's text is never hidden.
        if in_repository and not is_ours:
            in_repository.stop_excluding()
        if record:
            manifest.files[str(target)] = record
        else:
            manifest.files.pop(str(target), None)
            manifest.remove_folders_of(target)


class Plan:
    """The `edits` for the `chosen` tools, by each file's real path."""

    def __init__(self, finder: TargetFinder, chosen: list[SyncTool]) -> None:
        self._finder, self._chosen = finder, chosen
        self._where, self._manifest = finder.where, finder.manifest
        self._failed: set[Path] = set()
        self.edits: dict[Path, Edit] = {}
        self.rendered: dict[Path, Rendered] = {}
        self.notes: list[str] = []
        self.problems: list[str] = []

    def sync(self, layers: Layers) -> None:
        for tool in self._chosen:
            self._find_targets(tool, layers)
        # Global files come first, since the lines in them need not be in a project's.
        for target in sorted(self._finder.targets.values(), key=lambda each: each.root is not None):
            with self._reporting(target.path):
                self._render(target, layers)
        for tool in self._chosen:
            self._list_files(tool)
        self.clear_the_rest(undo=False)

    def clear_the_rest(self, *, undo: bool) -> None:
        """Take out the chosen tools' blocks that this plan does not write."""
        for path, preamble in self._possible_files().items():
            if path not in self.edits and path not in self._failed:
                with self._reporting(path):
                    self._clear(TextFile.read(path), preamble, undo=undo)

    def _find_targets(self, tool: SyncTool, layers: Layers) -> None:
        for slot in self._finder.slots_of(tool):
            if not (paths := self._where.paths(slot.paths)):
                continue
            try:
                with self._reporting(*paths):
                    self._finder.add_target(tool, slot)
            except Skipped as reason:
                if any(layers.get(layer) for layer in slot.holds):
                    self.notes.append(f"{tool.name} gets no {slot.holds[0]} memory: {reason}")

    def _render(self, target: Target, layers: Layers) -> None:
        file = TextFile.read(target.path)
        allowed = {
            layer: [each for each in layers.get(layer, ()) if each.scope in target.scopes]
            for layer in target.layers
        }
        room = SizeLimit(file, target, self._bytes_elsewhere(target))
        rendered = render(allowed, self._known(target, file), room)
        if rendered.body:
            self._write_block(file, target, rendered.body, rendered.delivered)
            if target.exposure == "visible":
                self.notes.append(f"{file.path} is yours, and a commit of it would take the block.")
        elif block.checksum_in(file.text) or self._manifest.record_of(file.path):
            self._remove_block(file, target.preamble)
        if rendered.left_out and not rendered.body:
            self.notes.append(f"{file.path} has no room for any note within its limit.")
        self.rendered[file.target] = rendered

    def _known(self, target: Target, file: TextFile) -> set[str]:
        """Return the keys of the lines that all who get this file read anyway."""
        own = keys_of(block.without_block(file.text))
        if target.exposure != "private":  # It must not depend on this machine's other files.
            return own
        readers = (tool for tool in self._chosen if tool.name in target.tools)
        return own | set.intersection(*map(self._keys_read_by, readers))

    def _keys_read_by(self, tool: SyncTool) -> set[str]:
        keys: set[str] = set()
        for path in self._finder.loaded_by(tool):
            with suppress(Invalid):
                text = TextFile.read(path).text
                stays = block.checksum_in(text) and self._keeps_team_block(path)
                keys |= keys_of(text if stays else block.without_block(text))
        for path, rendered in self.rendered.items():
            if tool.name in self._finder.targets[path].tools:
                keys |= rendered.keys
        return keys

    def _keeps_team_block(self, path: Path) -> bool:
        """A block that anyone wrote with --tracked stays, unless this run has that option too."""
        record = self._manifest.record_of(path)
        was_private = record and not record.tracked
        is_that_block = record and record.checksum == block.checksum_in(TextFile.read(path).text)
        is_teams = is_tracked(path) and not (was_private and is_that_block)
        return is_teams and not self._finder.may_write_tracked

    def _bytes_elsewhere(self, target: Target) -> int:
        """Return the size of the global files that count towards this file's limit."""
        if target.exposure != "private":
            return 0
        total = 0
        for path, other in self._finder.targets.items():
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
            edits = (self.edits.get(real_path(path)) for path in self._where.paths(slot.paths))
            if not (written := [edit.file.path for edit in edits if edit and edit.record]):
                continue
            files += written
            with self._reporting(config):
                if self._finder.may_list_files_in(tool, config):
                    root = self._finder.targets[real_path(written[0])].root
                    target = Target(config, root, "private", "", set(), [], tools=[tool.name])
                    self._write_block(TextFile.read(config), target, read_entry(files), [], "# ")
                elif real_path(written[0]) not in map(real_path, listed_files(config)):
                    self.notes.append(
                        f"{tool.name} reads {written[0]} only once you add it to `read:` in "
                        f"{config}, or pass it with --read."
                    )

    def _clear(self, file: TextFile, preamble: str, *, undo: bool) -> None:
        record = self._manifest.record_of(file.path)
        if not (record or block.checksum_in(file.text)):
            return
        undoes_own = undo and record and record.tracked
        if not undoes_own and self._keeps_team_block(file.path):
            if record and not record.tracked:  # A checkout has put the team's file in its place.
                self.edits[file.target] = Edit(file, file.text if file.exists else None)
        elif record and file.exists and (others := self._other_tools(record)):
            self.edits[file.target] = Edit(file, file.text, replace(record, tools=others))
            if undo:
                self.notes.append(f"{file.path} keeps its block, for {', '.join(others)}.")
        else:
            self._remove_block(file, preamble)

    def _possible_files(self) -> dict[Path, str]:
        """Return the files that may have a block, even if the manifest is lost, with preambles."""
        names = {tool.name for tool in self._chosen}
        records = self._manifest.records(self._where.root)
        found = {Path(path): "" for path, record in records.items() if names & set(record.tools)}
        for slot in (slot for tool in self._chosen for slot in tool.files):
            spare = slot.fallback.create if slot.fallback else ()
            for path in self._where.paths(filter(None, [*slot.paths, *spare, slot.listed_in])):
                if self._manifest.record_of(path) or self._finder.links_outside(path):
                    continue
                with suppress(Invalid):
                    if block.checksum_in(TextFile.read(path).text):
                        found[real_path(path)] = slot.preamble
        return found

    def _write_block(
        self, file: TextFile, target: Target, body: str, delivered: list[str], comment: str = ""
    ) -> None:
        block.check_unedited(file.text)
        earlier = self._manifest.record_of(file.path)
        record = Record(
            root=str(target.root) if target.root else None,
            tools=sorted({*target.tools, *(self._other_tools(earlier) if earlier else ())}),
            checksum=block.checksum(body),
            delivered=delivered,
            tracked=target.exposure == "tracked",
            created_with=self._created_with(file, target.preamble),
        )
        text = file.text if file.exists else target.preamble
        self.edits[file.target] = Edit(file, block.with_block(text, body, comment=comment), record)

    def _remove_block(self, file: TextFile, preamble: str) -> None:
        """A file that sync created goes too, unless the user has written in it since."""
        block.check_unedited(file.text)
        stays = file.exists and self._created_with(file, preamble) is None
        self.edits[file.target] = Edit(file, block.without_block(file.text) if stays else None)

    def _created_with(self, file: TextFile, preamble: str) -> str | None:
        """Return what sync began the file with, or None if the user has written in it."""
        if not file.exists:
            return preamble
        if record := self._manifest.record_of(file.path):
            is_untouched = block.holds_only(file.text, record.created_with or "")
            return record.created_with if is_untouched and not is_tracked(file.path) else None
        return preamble if self._finder.is_ours(file.path, preamble) else None

    def _other_tools(self, record: Record) -> list[str]:
        return sorted(set(record.tools) - {tool.name for tool in self._chosen})

    @contextmanager
    def _reporting(self, *paths: Path) -> Iterator[None]:
        """Turn an error into one of `problems`, and leave only these files alone."""
        try:
            yield
        except (Conflict, Invalid) as error:
            self._failed.update(map(real_path, paths))
            problem = f"{paths[0]}: {error}" if isinstance(error, Conflict) else str(error)
            if problem not in self.problems:
                self.problems.append(problem)
