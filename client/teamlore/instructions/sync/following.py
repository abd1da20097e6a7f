"""Makes memories of a memory folder's passages, and follows their edits and deletions."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct, structs

from teamlore.instructions.migrate.manifest import Manifest, open_manifest
from teamlore.instructions.migrate.splitting import EVER, Piece, digest, text_key
from teamlore.instructions.sync.folder import (
    MemoryFolder,
    hide_personal,
    is_committed,
    memory_folders,
    passage_of,
    read_folder,
    scope_of,
)
from teamlore.instructions.sync.heirs import edited_fields, pass_edits_on, pass_relations_on
from teamlore.local.branches import is_on_side_branch
from teamlore.local.git import current_branch, repository_root
from teamlore.sdk.client import Client
from teamlore.sdk.pagination import fetch_all
from teamlore_core.errors import Conflict, Forbidden, Gone, Invalid, NotFound, TooLarge
from teamlore_core.models.memories import Memory, Scope
from teamlore_core.names import name_key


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


def follow_folders(client: Client, namespace: str | None, *, dry_run: bool = False) -> Followed:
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

    def _present(self) -> dict[str, tuple[str, Piece]]:
        return {ref: each for ref, each in self._reading.passages.items() if self._heeds(ref)}

    def _unsent(self) -> dict[str, tuple[str, Piece]]:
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

    def _note_seen(self, ref: str, name: str, piece: Piece) -> None:
        if sent := self._manifest.entries.get(ref):
            branches, text = (
                sent.branches | {self._branch},
                _text_key(scope_of(name), piece.content),
            )
            self._manifest.put(ref, structs.replace(sent, file=name, branches=branches, text=text))

    def _take_in(self, ref: str, name: str, piece: Piece) -> None:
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

    def _save(self, ref: str, name: str, piece: Piece, proposal: Memory | None) -> Memory:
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

    def _is_wanted(self, name: str, piece: Piece) -> bool:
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
