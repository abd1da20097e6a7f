"""Makes memories of a memory folder's passages, and follows their edits and deletions."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import platformdirs
from msgspec import Struct, structs

from teamlore.instructions.manifest import Manifest, open_manifest
from teamlore.instructions.passages import EVER, Passage, digest, read_passages, text_key
from teamlore.local.git import current_branch, git, is_on_side_branch, repository_root
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Conflict, Forbidden, Gone, Invalid, NotFound, TooLarge
from teamlore_core.models.memories import Memory, MemoryDetail, Scope
from teamlore_core.names import GLOBAL, name_key

PROJECT_FOLDER = ".teamlore/memory"

_COMMITTED = "git"
_SCOPES: dict[str, Scope] = {scope: scope for scope in get_args(Scope)}
_SUFFIXES = (".md", ".markdown")


@dataclass(frozen=True)
class MemoryFolder:
    path: Path
    namespace: str
    in_project: bool

    def files(self) -> tuple[list[Path], list[OSError]]:
        """Return the Markdown files, and the errors of the folders that could not be listed."""
        files, errors = [], list[OSError]()
        for top in self.scope_folders():
            for parent, folders, names in os.walk(top, onerror=errors.append):
                folders[:] = [name for name in folders if not name.startswith(".")]
                shown = (name for name in names if not name.startswith("."))
                files += [Path(parent, name) for name in shown if name.lower().endswith(_SUFFIXES)]
        return sorted(files), errors

    def scope_folders(self) -> list[Path]:
        try:
            named = [each for each in self.path.iterdir() if each.name.lower() in _SCOPES]
            return [each for each in named if each.is_dir()]
        except OSError:
            return []

    def name_of(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()


@dataclass
class Reading:
    """The passages by their `ref`, each with its file's name."""

    passages: dict[str, tuple[str, Passage]] = field(default_factory=dict)
    unread: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def memory_folders(namespace: str | None) -> list[MemoryFolder]:
    """Return the user's own folder and, in a project, the project's."""
    usual = platformdirs.user_config_path("teamlore", appauthor=False) / "memory"
    own = Path(os.environ.get("TEAMLORE_MEMORY_DIR") or usual).expanduser().resolve()
    project = (repository_root(Path.cwd()) or Path.cwd().resolve()) / PROJECT_FOLDER
    folders = [MemoryFolder(own, GLOBAL, in_project=False)]
    if namespace and project != own:
        folders.append(MemoryFolder(project, namespace, in_project=True))
    return folders


def read_folder(folder: MemoryFolder, user_id: str) -> Reading:
    reading, tracked = Reading(), set[str]()
    if folder.in_project:
        tracked = set((git(folder.path, "ls-files", "-z") or "").split("\0"))
    files, errors = folder.files()
    for error in errors:
        reading.unread.append(Path(error.filename))
        reading.warnings.append(f"{error.filename} cannot be read: {error.strerror}.")
    for file in files:
        name = folder.name_of(file)
        try:
            if folder.in_project:
                _check_trusted(file, scope_of(name), name in tracked)
            pieces = read_passages(file)
        except Invalid as error:
            reading.unread.append(file)
            reading.warnings.append(str(error))
            continue
        # Refs are stored. All clones agree on a committed passage's, and any other is its user's.
        prefix = f"memory/{_COMMITTED if name in tracked else user_id}/{name}"
        for piece in pieces:
            key = digest(piece.content, piece.title, piece.files)
            reading.passages[f"{prefix}#{key}"] = (name, piece)
    return reading


def is_committed(ref: str) -> bool:
    return ref.split("/")[1] == _COMMITTED


def passage_of(ref: str) -> str:
    """Return the part of a ref that stays the same when its file is committed."""
    return ref.split("/", 2)[2]


def scope_of(name: str) -> Scope:
    return _SCOPES[name.partition("/")[0].lower()]


def _check_trusted(file: Path, scope: Scope, is_tracked: bool) -> None:
    """A repository may neither link to a file to have it sent, nor plant a personal memory."""
    if Path(os.path.realpath(file)) != file:
        raise Invalid(f"{file} was left out: links in a project's memory folder are not followed.")
    if scope == "personal" and is_tracked:
        raise Invalid(
            f"{file} was left out: git tracks it, so it is not personal. "
            "Move it to shared/, or take it out of git with `git rm --cached`."
        )


def hide_personal(folder: MemoryFolder) -> Iterator[str]:
    for top in folder.scope_folders():
        if top.name.lower() == "personal" and top.resolve() == top:
            try:
                with suppress(FileExistsError), (top / ".gitignore").open("x") as stream:
                    stream.write("*\n")
            except OSError as error:
                yield f"{top} cannot be hidden from git: {error.strerror}."


_EDITABLE = ("content", "title", "tags", "files", "status")


def edited_fields(client: Client, memory: Memory) -> dict[str, Any]:
    """Return the fields that were changed on the server, with their present values."""
    changed = {
        name
        for edit in client.history(memory.id).edits
        for name in edit.changed
        if (name, edit.status) != ("status", "proposed")  # That is what a merge does.
    }
    return {name: getattr(memory, name) for name in _EDITABLE if name in changed}


def pass_edits_on(client: Client, edited: dict[str, Any], heir: Memory) -> None:
    """Raise Conflict if someone changes the heir meanwhile."""
    if changes := {name: value for name, value in edited.items() if getattr(heir, name) != value}:
        if "title" in changes:
            changes["title"] = changes["title"] or ""
        client.edit(heir.id, if_version=heir.version, **changes)


def pass_relations_on(client: Client, old: MemoryDetail, heir: str) -> None:
    for relation in old.relations:
        ends = (heir if end.id == old.id else end.id for end in (relation.source, relation.target))
        source, target = ends
        if source != target and (relation.origin == "stated" or relation.confirmed_by):
            with suppress(Conflict, Forbidden, Invalid, NotFound):
                client.link(source, relation.type, target, partial=relation.partial)


@dataclass
class Followed:
    """How many passages were saved and forgotten, or in a dry run would be."""

    saved: int = 0
    forgotten: int = 0
    warnings: list[str] = field(default_factory=list)


class _Sent(Struct):
    """`branches` are those on which the passage was seen: missing on another is not deleted.

    It has no `id` if the team had forgotten it. `text` is a digest, which a move leaves as it is.
    """

    id: str | None
    file: str
    branches: frozenset[str]
    text: str | None = None
    awaits_merge: bool = False


def import_memory_folders(
    client: Client, namespace: str | None, *, dry_run: bool = False
) -> Followed:
    """Bring the server in line with the memory folders."""
    followed = Followed()
    for folder in memory_folders(namespace):
        if folder.scope_folders():
            subject = (name_key(folder.namespace), str(folder.path))
            with (
                open_manifest(client, "folders", _Sent, *subject) as manifest,
                open_manifest(client, "folders", bool, *subject, "deleted") as deleted,
            ):
                follower = _Follower(client, folder, manifest, deleted, followed)
                follower.preview() if dry_run else follower.follow()
        elif os.path.lexists(folder.path) and not os.access(folder.path, os.R_OK | os.X_OK):
            followed.warnings.append(f"{folder.path} cannot be read.")
    followed.warnings = list(dict.fromkeys(followed.warnings))
    return followed


class _Follower:
    """`deleted` has the texts that left this copy of the folder. Only those may come back."""

    def __init__(
        self,
        client: Client,
        folder: MemoryFolder,
        manifest: Manifest[_Sent],
        deleted: Manifest[bool],
        outcome: Followed,
    ) -> None:
        self._client, self._folder, self._manifest = client, folder, manifest
        self._deleted, self._outcome = deleted, outcome
        self._reading = read_folder(folder, client.health().user.id)
        outcome.warnings += self._reading.warnings
        in_repository = folder.in_project and repository_root(folder.path) is not None
        self._branch = (in_repository and current_branch(folder.path)) or ""
        self._is_aside = in_repository and is_on_side_branch(folder.path)
        # Under a bisect or a rebase, committed passages come and go without anyone meaning it.
        self._is_detached = in_repository and not self._branch
        if self._is_detached and any(map(is_committed, self._reading.passages)):
            outcome.warnings.append(
                f"No branch is checked out, so the committed files of {folder.path} were left out."
            )

    def preview(self) -> None:
        self._outcome.saved += len(self._unsent())
        self._outcome.forgotten += len(self._gone())

    def follow(self) -> None:
        if self._folder.in_project:
            self._outcome.warnings += hide_personal(self._folder)
        self._send()
        self._withdraw()

    @cached_property
    def _stored(self) -> dict[str | None, Memory]:
        """The memories of all copies of the folder, by their refs."""
        listed = fetch_all(self._client.memories, self._folder.namespace, ref="memory/")
        return {each.ref: each for each in listed.items if each.kind == "notes" and not each.source}

    def _present(self) -> dict[str, tuple[str, Passage]]:
        return {ref: each for ref, each in self._reading.passages.items() if self._heeds(ref)}

    def _unsent(self) -> dict[str, tuple[str, Passage]]:
        entries = self._manifest.entries
        known = set(map(passage_of, entries))
        return {
            ref: (name, piece)
            for ref, (name, piece) in self._present().items()
            if (
                passage_of(ref) not in known
                if self._is_unmerged(name)
                else ref not in entries or entries[ref].awaits_merge
            )
        }

    def _gone(self) -> dict[str, _Sent]:
        """Return the passages that this folder has had, and that are certainly gone from it."""
        scopes = {top.name.lower() for top in self._folder.scope_folders()}
        left_out = {passage_of(ref) for ref in self._reading.passages if not self._heeds(ref)}
        committed = {passage_of(ref) for ref in self._present() if is_committed(ref)}
        return {
            ref: sent
            for ref, sent in self._manifest.entries.items()
            if ref not in self._reading.passages
            if self._branch in sent.branches or passage_of(ref) in committed
            if self._heeds(ref) and passage_of(ref) not in left_out
            if scope_of(sent.file) in scopes and not self._is_unmerged(sent.file)
            if not any(map((self._folder.path / sent.file).is_relative_to, self._reading.unread))
        }

    def _heeds(self, ref: str) -> bool:
        return not (self._is_detached and is_committed(ref))

    def _is_unmerged(self, name: str) -> bool:
        return self._is_aside and scope_of(name) != "personal"

    def _send(self) -> None:
        refused: set[Scope] = set()
        unsent = self._unsent()
        for ref, (name, piece) in self._present().items():
            file = self._folder.path / name
            if ref not in unsent:
                self._note_seen(ref, name, piece)
            elif scope_of(name) in refused:
                self._reading.unread.append(file)
            else:
                try:
                    self._take_in(ref, name, piece)
                except (Conflict, Forbidden, NotFound, Invalid, TooLarge) as error:
                    if isinstance(error, Forbidden | NotFound):
                        refused.add(scope_of(name))
                    self._reading.unread.append(file)
                    self._warn(f"{file} was not saved to {self._folder.namespace}: {error}")

    def _note_seen(self, ref: str, name: str, piece: Passage) -> None:
        if sent := self._manifest.entries.get(ref):
            branches, text = (
                sent.branches | {self._branch},
                _text_key(scope_of(name), piece.content),
            )
            self._manifest.put(ref, structs.replace(sent, file=name, branches=branches, text=text))

    def _take_in(self, ref: str, name: str, piece: Passage) -> None:
        text, is_unmerged = _text_key(scope_of(name), piece.content), self._is_unmerged(name)
        memory = self._stored.get(ref)
        if memory is None or (memory.status == "proposed" and not is_unmerged):
            try:
                memory = self._save(ref, name, piece, memory)
            except Gone:
                memory = None
                self._warn(
                    f"A passage of {self._folder.path / name} was not saved, as its text has been "
                    "forgotten. To bring it back, delete it, sync, and put it back."
                )
        sent = _Sent(
            memory.id if memory else None, name, frozenset({self._branch}), text, is_unmerged
        )
        self._manifest.put(ref, sent)
        if text in self._deleted.entries and not is_unmerged:
            self._deleted.remove(text)

    def _save(self, ref: str, name: str, piece: Passage, proposal: Memory | None) -> Memory:
        edited = edited_fields(self._client, proposal) if proposal else {}
        # Not a job, which would skip a line that was deleted and then put back.
        saved = self._client.save(
            self._folder.namespace,
            piece.content,
            ref=ref,
            title=piece.title,
            files=piece.files or None,
            scope=scope_of(name),
            side_branch=self._is_unmerged(name),
            unless_forgotten_since=None if self._is_wanted(name, piece) else EVER,
            if_version=proposal.version if proposal else None,
        )
        pass_edits_on(self._client, edited, saved)
        self._outcome.saved += 1
        if self._is_unmerged(name):
            self._warn(
                f"This is a side branch, so what is new in {self._folder.path} is only proposed, "
                "and nothing is deleted. Sync on the main branch after merging."
            )
        return saved

    def _is_wanted(self, name: str, piece: Passage) -> bool:
        """Sync's own forgets leave tombstones too: of a text that was deleted, or only moved."""
        text = _text_key(scope_of(name), piece.content)
        return text in self._deleted.entries or text in self._living_texts

    @cached_property
    def _living_texts(self) -> set[str]:
        return {_text_key(memory.scope, memory.content) for memory in self._stored.values()}

    def _withdraw(self) -> None:
        entries = self._manifest.entries
        present = {passage_of(ref): entries[ref] for ref in self._present() if ref in entries}
        texts = {sent.text for sent in present.values()}
        for ref, sent in self._gone().items():
            heir = present.get(passage_of(ref))
            try:
                with suppress(NotFound):
                    if sent.id:
                        self._forget(sent.id, sent.file, heir.id if heir else None)
            except (Conflict, Forbidden) as error:
                self._warn_of_staying(sent.file, str(error))
                continue
            if sent.text and sent.text not in texts:
                self._deleted.put(sent.text, True)
            self._manifest.remove(ref)

    def _forget(self, memory_id: str, name: str, heir_id: str | None) -> None:
        """A commit gives a passage a new memory, its heir, which is edited and linked alike."""
        memory = self._client.memory(memory_id)
        edited = edited_fields(self._client, memory)
        heir = self._client.memory(heir_id) if heir_id else None
        if edited.keys() & {"content", "title"} and (
            heir is None or edited_fields(self._client, heir) not in ({}, edited)
        ):
            reason = f"It has been edited since. If it should go: teamlore forget {memory_id}"
            self._warn_of_staying(name, reason)
            return
        if heir:
            pass_edits_on(self._client, edited, heir)
            pass_relations_on(self._client, memory, heir.id)
        self._client.forget(memory_id, if_version=memory.version)
        self._outcome.forgotten += 1

    def _warn_of_staying(self, name: str, reason: str) -> None:
        file = self._folder.path / name
        self._warn(f"What was deleted from {file} stays in {self._folder.namespace}: {reason}")

    def _warn(self, warning: str) -> None:
        self._outcome.warnings.append(warning)


def _text_key(scope: Scope, content: str) -> str:
    return digest(scope == "personal", text_key(content))
