"""Makes memories of a memory folder's passages, and follows their edits and deletions."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec import Struct

from teamlore.client import Client
from teamlore.git import current_branch, repository_root
from teamlore.migrating.manifest import Manifest, open_manifest
from teamlore.migrating.splitting import Piece
from teamlore.syncing.folder import (
    MemoryFolder,
    hide_personal,
    is_committed,
    memory_folders,
    passage_of,
    read_folder,
    scope_of,
)
from teamlore_core.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge
from teamlore_core.models.memories import Scope
from teamlore_core.names import name_key


@dataclass
class Followed:
    """How many passages were saved and forgotten, or in a dry run would be."""

    saved: int = 0
    forgotten: int = 0
    warnings: list[str] = field(default_factory=list)


class _Sent(Struct):
    """`branches` are those on which the passage was seen: missing on another is not deleted."""

    id: str
    file: str
    branches: frozenset[str]


def follow_folders(client: Client, namespace: str | None, *, dry_run: bool = False) -> Followed:
    """Bring the server in line with the memory folders."""
    followed = Followed()
    for folder in memory_folders(namespace):
        if folder.scope_folders():
            subject = (name_key(folder.namespace), str(folder.path))
            with open_manifest(client, "folders", _Sent, *subject) as manifest:
                follower = _Follower(client, folder, manifest, followed)
                follower.preview() if dry_run else follower.follow()
        elif os.path.lexists(folder.path) and not os.access(folder.path, os.R_OK | os.X_OK):
            followed.warnings.append(f"{folder.path} cannot be read.")
    followed.warnings = list(dict.fromkeys(followed.warnings))
    return followed


class _Follower:
    def __init__(
        self, client: Client, folder: MemoryFolder, manifest: Manifest[_Sent], outcome: Followed
    ) -> None:
        self._client, self._folder, self._manifest = client, folder, manifest
        self._outcome = outcome
        self._reading = read_folder(folder, client.health().user.id)
        outcome.warnings += self._reading.warnings
        in_repository = folder.in_project and repository_root(folder.path) is not None
        self._branch = (in_repository and current_branch(folder.path)) or ""
        # Under a bisect or a rebase, committed passages come and go without anyone meaning it.
        self._is_detached = in_repository and not self._branch
        if self._is_detached and any(map(is_committed, self._reading.passages)):
            outcome.warnings.append(
                f"No branch is checked out, so the committed files of {folder.path} were left out."
            )

    def preview(self) -> None:
        self._outcome.saved += len(self._present().keys() - self._manifest.entries.keys())
        self._outcome.forgotten += len(self._gone())

    def follow(self) -> None:
        if self._folder.in_project:
            self._outcome.warnings += hide_personal(self._folder)
        self._send()
        self._withdraw()

    def _present(self) -> dict[str, tuple[str, Piece]]:
        return {ref: each for ref, each in self._reading.passages.items() if self._heeds(ref)}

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
            if scope_of(sent.file) in scopes
            if not any(map((self._folder.path / sent.file).is_relative_to, self._reading.unread))
        }

    def _heeds(self, ref: str) -> bool:
        return not (self._is_detached and is_committed(ref))

    def _send(self) -> None:
        refused: set[Scope] = set()
        for ref, (name, piece) in self._present().items():
            file = self._folder.path / name
            if sent := self._manifest.entries.get(ref):
                self._manifest.put(ref, _Sent(sent.id, name, sent.branches | {self._branch}))
            elif scope_of(name) in refused:
                self._reading.unread.append(file)
            else:
                try:
                    self._save(ref, name, piece)
                except (Forbidden, NotFound, Invalid, TooLarge) as error:
                    if isinstance(error, Forbidden | NotFound):
                        refused.add(scope_of(name))
                    self._reading.unread.append(file)
                    self._warn(f"{file} was not saved to {self._folder.namespace}: {error}")

    def _save(self, ref: str, name: str, piece: Piece) -> None:
        # Not a job, which would skip a line that was deleted and then put back.
        saved = self._client.save(
            self._folder.namespace,
            piece.content,
            ref=ref,
            title=piece.title,
            files=piece.files or None,
            scope=scope_of(name),
        )
        self._manifest.put(ref, _Sent(saved.id, name, frozenset({self._branch})))
        self._outcome.saved += 1

    def _withdraw(self) -> None:
        entries = self._manifest.entries
        heirs = {passage_of(ref): entries[ref].id for ref in self._present() if ref in entries}
        for ref, sent in self._gone().items():
            try:
                with suppress(NotFound):
                    if heir := heirs.get(passage_of(ref)):
                        self._pass_relations_on(sent.id, heir)
                    self._client.forget(sent.id)
                    self._outcome.forgotten += 1
            except Forbidden as error:
                file = self._folder.path / sent.file
                self._warn(
                    f"What was deleted from {file} stays in {self._folder.namespace}: {error}"
                )
            else:
                self._manifest.remove(ref)

    def _pass_relations_on(self, old: str, new: str) -> None:
        """A commit gives a passage a new memory, which is superseded and linked as the old was."""
        for relation in self._client.memory(old).relations:
            ends = (new if end.id == old else end.id for end in (relation.source, relation.target))
            source, target = ends
            if source != target and (relation.origin == "stated" or relation.confirmed_by):
                with suppress(Conflict, Forbidden, Invalid, NotFound):
                    self._client.link(source, relation.type, target, partial=relation.partial)

    def _warn(self, warning: str) -> None:
        self._outcome.warnings.append(warning)
