"""Plans a migration, carries it out, and takes it back."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import Struct

from teamlore.instructions.manifest import Manifest
from teamlore.instructions.passages import EVER, Passage, digest, read_passages, text_key
from teamlore.instructions.tool_files import instruction_files
from teamlore.local.git import git, is_on_side_branch
from teamlore.local.textfiles import real_path
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Conflict, Forbidden, Gone, Invalid, NotFound
from teamlore_core.models.memories import Memory, Scope
from teamlore_core.names import GLOBAL, name_key

_PERSONAL_MARKS = frozenset({".local", ".override"})


@dataclass(frozen=True)
class Source:
    """It `is_unmerged` if it is the team's, but read on a side branch."""

    path: Path
    namespace: str
    scope: Scope
    is_unmerged: bool = False


@dataclass(frozen=True)
class Project:
    root: Path
    namespace: str


def find_sources(named: Sequence[Path], project: Project | None, *, share: bool) -> list[Source]:
    """Return the named files, or else the tools' own. The team's files come first."""
    global_files = {real_path(each.path) for each in instruction_files(None)}
    found = instruction_files(project.root if project else None)
    in_home = {real_path(each.path) for each in found if each.in_home}
    paths = named or [each.path for each in found]
    sources, is_aside = [], project is not None and is_on_side_branch(project.root)
    for file in dict.fromkeys(map(real_path, paths)):
        if project is None or file in global_files:
            namespace, is_personal = GLOBAL, True
        else:
            namespace = project.namespace
            is_personal = file in in_home or _is_personal(file, project.root)
        scope: Scope = "personal" if is_personal and not share else "shared"
        sources.append(Source(file, namespace, scope, is_unmerged=is_aside and not is_personal))
    return sorted(sources, key=lambda source: source.scope == "personal")


def _is_personal(file: Path, root: Path) -> bool:
    if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
        return True
    if git(root, "--literal-pathspecs", "ls-files", "--", str(file)):
        return False
    return (
        real_path(Path.home()).is_relative_to(root)
        or any(suffix.lower() in _PERSONAL_MARKS for suffix in file.suffixes)
        or git(root, "check-ignore", "--", str(file)) is not None
    )


class Migrated(Struct, kw_only=True):
    """A passage that has been dealt with. It has an `id` only if migrating it made a memory.

    One that `awaits_merge` or `is_undone` is saved again, on the main branch or by the next run.
    """

    file: str
    project: str
    id: str | None = None
    saved_as: str | None = None
    awaits_merge: bool = False
    is_undone: bool = False


@dataclass
class FilePlan:
    source: Source
    new: list[Passage] = field(default_factory=list)
    known: list[Passage] = field(default_factory=list)
    forgotten: list[Passage] = field(default_factory=list)


@dataclass
class Plan:
    files: list[FilePlan] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(len(each.new) for each in self.files)


@dataclass
class Undoing:
    """The manifest's `keys` to drop, and of their memories those to forget and to leave."""

    keys: list[str] = field(default_factory=list)
    unchanged: list[Memory] = field(default_factory=list)
    edited: list[Memory] = field(default_factory=list)


@dataclass(frozen=True)
class Migration:
    """`project` is the namespace that the command runs in, or `global` outside a project."""

    client: Client
    manifest: Manifest[Migrated]
    project: str
    includes_forgotten: bool = False

    def plan(self, sources: Sequence[Source]) -> Plan:
        namespaces = {source.namespace for source in sources}
        notes = [(name, note) for name in namespaces for note in self._notes(name)]
        # Superseded notes count too, or an old file would bring back what no longer holds.
        known = {
            _key(namespace, note.scope, note.content)
            for namespace, note in notes
            if note.status != "proposed" and not note.in_review
        }
        plan, living, proposed = Plan(), {note.id for _, note in notes}, set[str]()
        for key, entry in self.manifest.entries.items():
            if not entry.is_undone and (entry.id in living or not self.includes_forgotten):
                (proposed if entry.awaits_merge else known).add(key)
        for source in sources:
            try:
                pieces = read_passages(source.path)
            except Invalid as error:
                plan.unreadable.append(str(error))
                continue
            plan.files.append(_sorted_out(source, pieces, known, proposed))
        return plan

    def check_allowed(self, plan: Plan) -> None:
        """Refuse before the first save, not halfway."""
        namespaces = fetch_all(self.client.namespaces).items
        read_only = {name_key(each.name) for each in namespaces if each.role == "reader"}
        for source in (each.source for each in plan.files if each.new):
            if source.scope != "personal" and name_key(source.namespace) in read_only:
                raise Forbidden(
                    f"{source.path} would be shared in {source.namespace}, which you may only "
                    "read. Nothing was migrated. Ask its administrator, or name other files."
                )

    def apply(self, plan: Plan, on_saved: Callable[[], object]) -> None:
        """Save what is new. What the server finds to be a rewording moves to `known`."""
        for file in plan.files:
            for piece in list(file.new):
                try:
                    other_list = None if self._save(file.source, piece) else file.known
                except Gone:
                    other_list = file.forgotten
                    self.manifest.put(_key_of(file.source, piece), self._entry(file.source))
                if other_list is not None:
                    file.new.remove(piece)
                    other_list.append(piece)
                on_saved()
            # Noted too, so that a memory which the team forgets later is not brought back.
            for piece in file.known:
                entry = self.manifest.entries.get(key := _key_of(file.source, piece))
                if entry is None or entry.is_undone:
                    self.manifest.put(key, self._entry(file.source))

    def plan_undo(self, only: Collection[Path]) -> Undoing:
        """Find what was migrated from the given files, or else by any run in this project."""
        undoing = Undoing()
        for key, entry in self.manifest.entries.items():
            if not (Path(entry.file) in only if only else entry.project == name_key(self.project)):
                continue
            if entry.is_undone:
                continue
            undoing.keys.append(key)
            if entry.id:
                with suppress(NotFound):
                    memory = self.client.memory(entry.id)
                    is_same = _essence(memory) == entry.saved_as
                    (undoing.unchanged if is_same else undoing.edited).append(memory)
        return undoing

    def undo(self, undoing: Undoing, on_forgotten: Callable[[], object]) -> None:
        doomed: dict[str | None, Memory] = {memory.id: memory for memory in undoing.unchanged}
        for key in undoing.keys:
            entry = self.manifest.entries[key]
            if (memory := doomed.get(entry.id)) and self._forget(memory, undoing):
                undone = Migrated(file=entry.file, project=entry.project, is_undone=True)
                self.manifest.put(key, undone)
                on_forgotten()
            else:
                self.manifest.remove(key)

    def _forget(self, memory: Memory, undoing: Undoing) -> bool:
        """Someone may have edited it while the user was being asked."""
        try:
            with suppress(NotFound):
                self.client.forget(memory.id, if_version=memory.version)
        except Conflict:
            undoing.unchanged.remove(memory)
            undoing.edited.append(memory)
            return False
        return True

    def _save(self, source: Source, piece: Passage) -> bool:
        key = _key_of(source, piece)
        earlier = self.manifest.entries.get(key) or self._entry(source)
        # Not a job, which after an undo would skip the text as forgotten.
        saved = self.client.save(
            source.namespace,
            piece.content,
            title=piece.title,
            files=piece.files or None,
            scope=source.scope,
            side_branch=source.is_unmerged,
            unless_forgotten_since=None if self.includes_forgotten or earlier.is_undone else EVER,
        )
        entry, is_new = self._entry(source), not saved.duplicate or saved.id == earlier.id
        entry.awaits_merge = saved.status == "proposed"
        if is_new:
            entry.id, entry.saved_as = saved.id, _essence(saved)
        self.manifest.put(key, entry)
        return is_new

    def _entry(self, source: Source) -> Migrated:
        return Migrated(file=str(source.path), project=name_key(self.project))

    def _notes(self, namespace: str) -> list[Memory]:
        try:
            notes = fetch_all(self.client.memories, namespace, kind="notes", lifetime="persistent")
        except NotFound:
            return []
        return notes.items


def _sorted_out(
    source: Source, pieces: list[Passage], known: set[str], proposed: set[str]
) -> FilePlan:
    """Tell the new from the known, and add the new to `known` for the files that follow."""
    plan = FilePlan(source)
    for piece in _told_apart(pieces):
        key = _key_of(source, piece)
        is_known = key in known or _key(source.namespace, "shared", piece.content) in known
        is_known |= source.is_unmerged and key in proposed
        (plan.known if is_known else plan.new).append(piece)
        known.add(key)
    return plan


def _told_apart(pieces: list[Passage]) -> Iterator[Passage]:
    """The server keeps a text once, so one that returns under another heading takes that in."""
    first_titles: dict[str, str | None] = {}
    for piece in pieces:
        is_first = first_titles.setdefault(text_key(piece.content), piece.title) == piece.title
        with_title = replace(piece, content=f"{piece.title}: {piece.content}")
        yield with_title if piece.title and not is_first else piece


def _key_of(source: Source, piece: Passage) -> str:
    return _key(source.namespace, source.scope, piece.content)


def _key(namespace: str, scope: Scope, content: str) -> str:
    return digest(name_key(namespace), scope == "personal", text_key(content))


def _essence(memory: Memory) -> str:
    return digest(memory.content, memory.title, memory.scope)
