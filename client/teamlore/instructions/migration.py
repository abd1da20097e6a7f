"""`teamlore migrate`: makes memories of existing instruction files, and can undo that."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import Struct

from teamlore.instructions.passage_manifest import Manifest
from teamlore.instructions.passages import (
    Passage,
    digest,
    read_passages,
    save_passage,
    split,
    text_key,
)
from teamlore.instructions.statements import Part, statements_of
from teamlore.instructions.tool_files import instruction_files
from teamlore.local.git import git_ignores, git_tracks, is_on_side_branch
from teamlore.local.textfiles import real_path
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Conflict, Forbidden, Gone, Invalid, NotFound
from teamlore_core.models.accounts import by_name, find_named
from teamlore_core.models.memories import Memory, Scope
from teamlore_core.names import GLOBAL, name_key

_PERSONAL_SUFFIXES = {".local", ".override"}


@dataclass(frozen=True)
class Source:
    """A file, and where its passages go. It `is_unmerged` if it is the team's, on a side branch.

    Its memories give `name` as their source, which says nothing of this machine's folders.
    """

    path: Path
    name: str
    namespace: str
    scope: Scope
    is_unmerged: bool = False


class Migrated(Struct):
    """The manifest's entry for a passage. It has an `id` only if migrating it made a memory.

    One that `awaits_merge` is saved again on the main branch; one that `is_undone`, by any run.
    `parts` has the keys of the passages that it was joined from.
    """

    file: str
    project: str
    id: str | None = None
    saved_as: str | None = None
    awaits_merge: bool = False
    is_undone: bool = False
    parts: list[str] = []


@dataclass
class FilePlan:
    source: Source
    new: list[Passage] = field(default_factory=list)
    known: list[Passage] = field(default_factory=list)
    forgotten: list[Passage] = field(default_factory=list)
    parts: dict[Passage, list[str]] = field(default_factory=dict)


@dataclass
class Plan:
    files: list[FilePlan] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(len(each.new) for each in self.files)


@dataclass
class UndoPlan:
    """The manifest's `keys` to drop. Of their memories, only the `unchanged` are forgotten."""

    keys: list[str] = field(default_factory=list)
    unchanged: list[Memory] = field(default_factory=list)
    edited: list[Memory] = field(default_factory=list)


@dataclass
class _SavedKeys:
    """Digests of the passages that are saved (`known`) or proposed, and of saved ones' `parts`."""

    known: set[str] = field(default_factory=set)
    proposed: set[str] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)

    def add(self, namespace: str, note: Memory) -> None:
        self.known.add(_key(namespace, note.scope, note.content))
        parts = split(note.content) if "\n" in note.content else [Passage(note.content)]
        titled = (replace(each, title=note.title) for each in parts)
        self.parts.update(_part_key(namespace, note.scope, each) for each in titled)

    def has(self, source: Source, passage: Passage) -> bool:
        key, shared = _key_of(source, passage), _key(source.namespace, "shared", passage.content)
        is_proposed = source.is_unmerged and key in self.proposed
        return key in self.known or shared in self.known or is_proposed

    def holds(self, source: Source, part: Passage) -> bool:
        scopes: tuple[Scope, ...] = (source.scope, "shared")
        return any(_part_key(source.namespace, scope, part) in self.parts for scope in scopes)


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
        plan, seen, stored = Plan(), _SavedKeys(), {note.id for _, note in notes}
        for namespace, note in notes:
            if note.status != "proposed" and not note.in_review:
                seen.add(namespace, note)
        for key, entry in self.manifest.entries.items():
            if not entry.is_undone and (entry.id in stored or not self.includes_forgotten):
                (seen.proposed if entry.awaits_merge else seen.known).add(key)
                seen.parts.update(() if entry.awaits_merge else entry.parts)
        for source in sources:
            try:
                plan.files.append(_plan_file(source, seen))
            except Invalid as error:
                plan.unreadable.append(str(error))
        return plan

    def check_allowed(self, plan: Plan) -> None:
        """Refuse before the first save, not halfway."""
        known = by_name(fetch_all(self.client.namespaces).items)
        for source in (each.source for each in plan.files if each.new):
            found = find_named(source.namespace, known)
            if source.scope != "personal" and found and found.role == "reader":
                raise Forbidden(
                    f"{source.path} would be shared in {source.namespace}, which you may only "
                    "read. Nothing was migrated. Ask its administrator, or name other files."
                )

    def apply(self, plan: Plan, on_saved: Callable[[], object]) -> None:
        """Save what is new. What the server finds to be a rewording moves to `known`."""
        for file in plan.files:
            planned, file.new = file.new, []
            for passage in planned:
                try:
                    (file.new if self._save(file, passage) else file.known).append(passage)
                except Gone:
                    file.forgotten.append(passage)
                    self.manifest.put(_key_of(file.source, passage), self._entry(file, passage))
                on_saved()
            # Noted too, so that a memory which the team forgets later is not brought back.
            for passage in file.known:
                entry = self.manifest.entries.get(key := _key_of(file.source, passage))
                if entry is None or entry.is_undone:
                    self.manifest.put(key, self._entry(file, passage))

    def plan_undo(self, only: Collection[Path]) -> UndoPlan:
        """Find what was migrated from the given files, or else by any run in this project."""
        plan = UndoPlan()
        for key, entry in self.manifest.entries.items():
            is_meant = Path(entry.file) in only if only else entry.project == name_key(self.project)
            if entry.is_undone or not is_meant:
                continue
            plan.keys.append(key)
            if entry.id:
                with suppress(NotFound):
                    memory = self.client.memory(entry.id)
                    is_same = _content_digest(memory) == entry.saved_as
                    (plan.unchanged if is_same else plan.edited).append(memory)
        return plan

    def undo(self, plan: UndoPlan, on_forgotten: Callable[[], object]) -> None:
        by_id: dict[str | None, Memory] = {memory.id: memory for memory in plan.unchanged}
        for key in plan.keys:
            entry = self.manifest.entries[key]
            if not (memory := by_id.get(entry.id)):
                self.manifest.remove(key)
                continue
            try:
                with suppress(NotFound):
                    self.client.forget(memory.id, if_version=memory.version)
            except Conflict:  # Someone edited it while the user was being asked.
                plan.unchanged.remove(memory)
                plan.edited.append(memory)
                self.manifest.remove(key)
            else:
                self.manifest.put(key, Migrated(entry.file, entry.project, is_undone=True))
                on_forgotten()

    def _save(self, file: FilePlan, passage: Passage) -> bool:
        """Save a passage, and say whether that made a memory of its own."""
        source, entry = file.source, self._entry(file, passage)
        key = _key_of(source, passage)
        earlier = self.manifest.entries.get(key, entry)
        saved = save_passage(
            self.client,
            source.namespace,
            passage,
            even_if_forgotten=self.includes_forgotten or earlier.is_undone,
            scope=source.scope,
            source=source.name,
            side_branch=source.is_unmerged,
        )
        is_new = not saved.duplicate or saved.id == earlier.id
        entry.awaits_merge = saved.status == "proposed"
        if is_new:
            entry.id, entry.saved_as = saved.id, _content_digest(saved)
        self.manifest.put(key, entry)
        return is_new

    def _entry(self, file: FilePlan, passage: Passage) -> Migrated:
        return Migrated(str(file.source.path), name_key(self.project), parts=file.parts[passage])

    def _notes(self, namespace: str) -> list[Memory]:
        try:
            notes = fetch_all(self.client.memories, namespace, kind="notes", lifetime="persistent")
        except NotFound:
            return []
        return notes.items


def find_sources(
    named: Sequence[Path], root: Path, namespace: str | None, *, share: bool
) -> list[Source]:
    """Return the named files, or else the tools' own. The team's files come first.

    Without a `namespace`, `root` is in no project, and everything goes to `global`.
    """
    global_files, found = instruction_files(None), instruction_files(root if namespace else None)
    sources, is_side_branch = [], bool(namespace) and is_on_side_branch(root)
    # A link is judged by the file that it leads to, which is thus read once.
    for file in dict.fromkeys(map(real_path, named or found)):
        if not namespace or file in global_files:
            target, is_personal = GLOBAL, True
        else:
            target, is_personal = namespace, found.get(file, False) or _is_personal(file, root)
        scope: Scope = "personal" if is_personal and not share else "shared"
        name = file.relative_to(root).as_posix() if file.is_relative_to(root) else file.name
        sources.append(Source(file, name, target, scope, is_side_branch and not is_personal))
    return sorted(sources, key=lambda source: source.scope == "personal")


def _is_personal(file: Path, root: Path) -> bool:
    if not file.is_relative_to(root) or ".git" in file.relative_to(root).parts:
        return True
    return not git_tracks(root, file) and (
        real_path(Path.home()).is_relative_to(root)
        or any(suffix.lower() in _PERSONAL_SUFFIXES for suffix in file.suffixes)
        or git_ignores(root, file)
    )


def _plan_file(source: Source, seen: _SavedKeys) -> FilePlan:
    """Tell the new from the known, and add the new to `seen` for the files that follow."""
    plan, found = FilePlan(source), list(_without_overlap(source, seen))
    distinct = _made_distinct([passage for passage, _ in found])
    for passage, (_, parts) in zip(distinct, found, strict=True):
        (plan.known if seen.has(source, passage) else plan.new).append(passage)
        plan.parts[passage] = [_part_key(source.namespace, source.scope, each) for each in parts]
        seen.known.add(_key_of(source, passage))
    return plan


def _without_overlap(source: Source, seen: _SavedKeys) -> Iterator[tuple[Passage, list[Passage]]]:
    """Yield the file's statements, each with its parts, so that no part is saved a second time.

    A part that has a memory of its own is yielded alone. One that is within another is left out.
    """
    passages = read_passages(source.path)
    alone = dict(zip(passages, _made_distinct(passages), strict=True))

    def is_saved(passage: Passage) -> bool:
        return seen.has(source, passage) or _key_of(source, passage) in seen.proposed

    def is_new(part: Part) -> bool:
        return not is_saved(alone[part.written]) and not seen.holds(source, part.passage)

    for statement in statements_of(passages):
        if not is_saved(statement.passage):
            written = (alone[part.written] for part in statement.parts)
            yield from ((each, []) for each in written if is_saved(each))
            statement = statement.only(is_new)
        if statement.parts:
            yield statement.passage, [part.passage for part in statement.parts]


def _made_distinct(passages: list[Passage]) -> Iterator[Passage]:
    """The server keeps a text once, so a repeat under another heading gets that as a prefix."""
    first_titles: dict[str, str | None] = {}
    for passage in passages:
        first_title = first_titles.setdefault(text_key(passage.content), passage.title)
        with_title = replace(passage, content=f"{passage.title}: {passage.content}")
        yield with_title if passage.title and passage.title != first_title else passage


def _key_of(source: Source, passage: Passage) -> str:
    return _key(source.namespace, source.scope, passage.content)


def _key(namespace: str, scope: Scope, content: str) -> str:
    return digest(name_key(namespace), scope == "personal", text_key(content))


def _part_key(namespace: str, scope: Scope, part: Passage) -> str:
    """Under another heading, the same words may be a step of something else."""
    return digest(_key(namespace, scope, part.content), part.title)


def _content_digest(memory: Memory) -> str:
    return digest(memory.content, memory.title, memory.scope)
