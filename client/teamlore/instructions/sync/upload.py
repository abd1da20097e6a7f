"""Saves a memory folder's new passages as memories, and forgets those that were deleted.

An edit is a deletion and an addition. So is a commit, which gives the passage a new ref.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from teamlore.instructions.passage_manifest import Manifest, open_manifest
from teamlore.instructions.passages import digest, save_passage, text_key
from teamlore.instructions.sync.memory_folder import (
    COMMITTED,
    MemoryFolder,
    memory_folders,
    scope_of,
)
from teamlore.local.git import current_branch, is_on_side_branch, repository_root
from teamlore.sdk.client import Client, fetch_all
from teamlore_core.errors import Conflict, Forbidden, Gone, Invalid, NotFound, TooLarge
from teamlore_core.models.memories import Memory, MemoryDetail, Scope
from teamlore_core.names import name_key

_EDITABLE = ("content", "title", "tags", "files", "status")


@dataclass
class Uploaded:
    """How many passages were saved and forgotten, or in a dry run would be."""

    saved: int = 0
    forgotten: int = 0
    warnings: list[str] = field(default_factory=list)


class _Sent(Struct):
    """The manifest's entry for a passage. This format is stored."""

    id: str | None  # None if the team had forgotten the text.
    file: str
    branches: set[str]  # Where it was seen. Missing on another branch, it is not deleted.
    text: str | None = None  # A digest, which stays the same if the passage moves.
    awaits_merge: bool = False


def upload_memory_folders(
    client: Client, namespace: str | None, *, dry_run: bool = False
) -> Uploaded:
    """Bring the server in line with the memory folders."""
    result = Uploaded()
    for folder in memory_folders(namespace):
        if folder.scope_folders():
            subject = (name_key(folder.namespace), str(folder.path))
            with (
                open_manifest(client, "folders", _Sent, *subject) as manifest,
                open_manifest(client, "folders", bool, *subject, "deleted") as deleted,
            ):
                _Upload(client, folder, manifest, deleted, result).run(dry_run=dry_run)
        elif os.path.lexists(folder.path) and not os.access(folder.path, os.R_OK | os.X_OK):
            result.warnings.append(f"{folder.path} cannot be read.")
    result.warnings = list(dict.fromkeys(result.warnings))
    return result


@dataclass
class _Upload:
    """`deleted` has the texts deleted from this folder: the only forgotten ones that may return."""

    client: Client
    folder: MemoryFolder
    manifest: Manifest[_Sent]
    deleted: Manifest[bool]
    result: Uploaded

    def __post_init__(self) -> None:
        self._contents = self.folder.read(self.client.health().user.id)
        self._failed = set(self._contents.unread)  # Nothing under these paths counts as deleted.
        self._warn = self.result.warnings.append
        in_repository = self.folder.in_project and repository_root(self.folder.path) is not None
        self._branch = (in_repository and current_branch(self.folder.path)) or ""
        self._is_side_branch = in_repository and is_on_side_branch(self.folder.path)
        # Under a bisect or a rebase, committed passages come and go without anyone meaning it.
        self._is_detached = in_repository and not self._branch
        passages = self._contents.passages
        self._present = {ref: each for ref, each in passages.items() if not self._is_skipped(ref)}

    def run(self, *, dry_run: bool) -> None:
        self.result.warnings += self._contents.unread.values()
        if any(map(self._is_skipped, self._contents.passages)):
            files = f"the committed files of {self.folder.path}"
            self._warn(f"No branch is checked out, so {files} were left out.")
        if dry_run:
            self.result.saved += len(self._unsent())
            self.result.forgotten += len(self._gone())
        else:
            self.result.warnings += self.folder.hide_personal()
            self._save_new()
            self._forget_gone()

    def _unsent(self) -> set[str]:
        """Return the refs to save. One that was saved on a side branch is saved again on main."""
        entries = self.manifest.entries
        known = set(map(_passage_of, entries))

        def is_unsent(ref: str, name: str) -> bool:
            if self._is_unmerged(name):
                return _passage_of(ref) not in known
            return ref not in entries or entries[ref].awaits_merge

        return {ref for ref, (name, _) in self._present.items() if is_unsent(ref, name)}

    def _gone(self) -> dict[str, _Sent]:
        """Return the passages that this folder has had, and that are certainly gone from it."""
        scopes = {top.name.lower() for top in self.folder.scope_folders()}
        skipped = {_passage_of(ref) for ref in self._contents.passages if self._is_skipped(ref)}
        committed = {_passage_of(ref) for ref in self._present if _is_committed(ref)}
        return {
            ref: sent
            for ref, sent in self.manifest.entries.items()
            if ref not in self._contents.passages
            if self._branch in sent.branches or _passage_of(ref) in committed
            if not self._is_skipped(ref) and _passage_of(ref) not in skipped
            if scope_of(sent.file) in scopes and not self._is_unmerged(sent.file)
            if not any(map((self.folder.path / sent.file).is_relative_to, self._failed))
        }

    def _is_skipped(self, ref: str) -> bool:
        return self._is_detached and _is_committed(ref)

    def _is_unmerged(self, name: str) -> bool:
        return self._is_side_branch and scope_of(name) != "personal"

    @cached_property
    def _stored(self) -> dict[str | None, Memory]:
        """The memories that any clone of the folder has saved, by their refs."""
        listed = fetch_all(self.client.memories, self.folder.namespace, ref="memory/")
        return {each.ref: each for each in listed.items if each.kind == "notes" and not each.source}

    @cached_property
    def _stored_texts(self) -> set[str]:
        return {_text_key(memory.scope, memory.content) for memory in self._stored.values()}

    def _save_new(self) -> None:
        unsent, refused = self._unsent(), set[Scope]()
        for ref, (name, passage) in self._present.items():
            file, text = self.folder.path / name, _text_key(scope_of(name), passage.content)
            if ref not in unsent:
                if sent := self.manifest.entries.get(ref):
                    seen = sent.branches | {self._branch}
                    self.manifest.put(ref, replace(sent, file=name, branches=seen, text=text))
            elif scope_of(name) in refused:
                self._failed.add(file)
            else:
                try:
                    self._send(ref, name, text)
                except (Conflict, Forbidden, NotFound, Invalid, TooLarge) as error:
                    if isinstance(error, Forbidden | NotFound):
                        refused.add(scope_of(name))
                    # Or an edit that could not be saved would still delete the old wording.
                    self._failed.add(file)
                    self._warn(f"{file} was not saved to {self.folder.namespace}: {error}")

    def _send(self, ref: str, name: str, text: str) -> None:
        """Save the passage unless a colleague has, and note it in the manifest."""
        memory, is_unmerged = self._stored.get(ref), self._is_unmerged(name)
        if memory is None or (memory.status == "proposed" and not is_unmerged):
            try:
                memory = self._save(ref, text, proposal=memory)
            except Gone:
                memory = None
                self._warn(
                    f"A passage of {self.folder.path / name} was not saved, as its text has been "
                    "forgotten. To bring it back, delete it, sync, and put it back."
                )
        sent = _Sent(memory.id if memory else None, name, {self._branch}, text, is_unmerged)
        self.manifest.put(ref, sent)
        if text in self.deleted.entries and not is_unmerged:
            self.deleted.remove(text)

    def _save(self, ref: str, text: str, proposal: Memory | None) -> Memory:
        name, passage = self._present[ref]
        edits = _edited_fields(self.client, proposal) if proposal else {}
        saved = save_passage(
            self.client,
            self.folder.namespace,
            passage,
            # Sync's own forgetting, of a text that was deleted or only moved, must not block it.
            even_if_forgotten=text in self.deleted.entries or text in self._stored_texts,
            ref=ref,
            scope=scope_of(name),
            side_branch=self._is_unmerged(name),
            if_version=proposal.version if proposal else None,
        )
        _copy_edits(self.client, edits, saved)
        self.result.saved += 1
        if self._is_unmerged(name):
            self._warn(
                f"This is a side branch, so what is new in {self.folder.path} is only proposed, "
                "and nothing is deleted. Sync on the main branch after merging."
            )
        return saved

    def _forget_gone(self) -> None:
        entries = self.manifest.entries
        present = {_passage_of(ref): entries[ref] for ref in self._present if ref in entries}
        texts = {sent.text for sent in present.values()}
        for ref, sent in self._gone().items():
            successor = present.get(_passage_of(ref))
            try:
                with suppress(NotFound):
                    if sent.id:
                        self._forget(sent.id, sent.file, successor.id if successor else None)
            except (Conflict, Forbidden) as error:
                self._warn_kept(sent.file, str(error))
                continue
            if sent.text and sent.text not in texts:
                self.deleted.put(sent.text, True)
            self.manifest.remove(ref)

    def _forget(self, memory_id: str, name: str, successor_id: str | None) -> None:
        """A committed passage has a new memory, which takes over the old one's edits and links."""
        memory = self.client.memory(memory_id)
        edits = _edited_fields(self.client, memory)
        successor = self.client.memory(successor_id) if successor_id else None
        if edits.keys() & {"content", "title"} and (
            successor is None or _edited_fields(self.client, successor) not in ({}, edits)
        ):
            reason = f"It has been edited since. If it should go: teamlore forget {memory_id}"
            self._warn_kept(name, reason)
            return
        if successor:
            _copy_edits(self.client, edits, successor)
            _copy_relations(self.client, memory, successor.id)
        self.client.forget(memory_id, if_version=memory.version)
        self.result.forgotten += 1

    def _warn_kept(self, name: str, reason: str) -> None:
        file = self.folder.path / name
        self._warn(f"What was deleted from {file} stays in {self.folder.namespace}: {reason}")


def _is_committed(ref: str) -> bool:
    return ref.split("/")[1] == COMMITTED


def _passage_of(ref: str) -> str:
    """Return the part of a ref that stays the same when its file is committed."""
    return ref.split("/", 2)[2]


def _text_key(scope: Scope, content: str) -> str:
    return digest(scope == "personal", text_key(content))


def _edited_fields(client: Client, memory: Memory) -> dict[str, Any]:
    """Return the fields that people changed on the server, with their present values."""
    changed = {
        name
        for edit in client.history(memory.id).edits
        for name in edit.changed
        if (name, edit.status) != ("status", "proposed")  # A merge does that, not a person.
    }
    return {name: getattr(memory, name) for name in _EDITABLE if name in changed}


def _copy_edits(client: Client, edits: dict[str, Any], to: Memory) -> None:
    """Raise Conflict if someone changes that memory meanwhile."""
    if changes := {name: value for name, value in edits.items() if getattr(to, name) != value}:
        if "title" in changes:
            changes["title"] = changes["title"] or ""
        client.edit(to.id, if_version=to.version, **changes)


def _copy_relations(client: Client, old: MemoryDetail, to: str) -> None:
    for relation in old.relations:
        ends = (relation.source.id, relation.target.id)
        source, target = (to if end == old.id else end for end in ends)
        if source != target and (relation.origin == "stated" or relation.confirmed_by):
            with suppress(Conflict, Forbidden, Invalid, NotFound):
                client.link(source, relation.type, target, partial=relation.partial)
