"""Reads a folder of decision records and design documents into the items of an import."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from teamlore.local.file_kinds import is_for_secrets
from teamlore.local.git import Blobs, git, is_shallow, repository_name, repository_root, revision
from teamlore.local.sources import side_files
from teamlore.local.sources.history import Addition, histories, retired_at, says_retired
from teamlore.local.sources.trees import CommittedTree, Tree, WorkingTree
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.origins import origin_of
from teamlore_core.remotes import same_repository
from teamlore_core.text import clip

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".txt")
_LOCK_FILE = re.compile(
    r"(?:\.lock(?:b|file|\.json|\.hcl)?|-lock\.\w+|shrinkwrap\.json|go(?:\.work)?\.sum"
    r"|Package\.resolved)$"
)
# A commit that touches more files than this does more than carry out one decision.
_MOST_CHANGED_FILES = 20


@dataclass
class Documents:
    """`unreadable` and `skipped` give a reason for each file.

    The server removes what is not in `manifest`, so that lists the unreadable files too.
    """

    folder: Path
    source: str
    revision: dict[str, Any] | None
    manifest: list[str] | None = None
    items: list[dict[str, Any]] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def join(self, sources: Iterable[str]) -> None:
        """Move a single file into the imported folder that holds it, or it is stored twice."""
        above = (name for name in sources if f"{self.source}/".startswith(f"{name}/"))
        source = max(above, key=len, default=self.source)
        folders = f"{self.source}/".removeprefix(f"{source}/")
        self.source = source
        self.items = [item | {"ref": folders + item["ref"]} for item in self.items]


@dataclass(frozen=True)
class _Document:
    """`text` starts with the fields of the side file, if there is one."""

    ref: str
    text: str
    side_file: str | None


def read_documents(path: Path, *, working_tree: bool = False) -> Documents:
    """Read a folder or one file. In git that is what HEAD holds, unless `working_tree` is set."""
    if not path.exists():
        raise Invalid(f"There is no file or folder {path}.")
    path = path.resolve()
    folder, only = (path, None) if path.is_dir() else (path.parent, path.name)
    found, root = Documents(folder, source_name(folder), revision(folder)), repository_root(folder)
    tree: Tree
    if root and not working_tree:
        with closing(CommittedTree(folder, root, deep=not only)) as tree:
            documents = _read_all(tree, only, found)
        _note_uncommitted(tree, only, documents, found)
    else:
        tree = WorkingTree(folder, root, deep=not only)
        documents = _read_all(tree, only, found)
        documents = [each for each in documents if not _awaits_commit(root, each, found)]
    missing = [ref for ref in tree.absent() if ref.lower().endswith((*SUFFIXES, "/"))]
    if not (documents or found.unreadable):
        raise Invalid(_explain_empty(path, tree, found.skipped))
    documents = [each for each in documents if each.text.strip()]
    if missing and not only:
        found.warnings.append(f"{missing[0]} is not checked out, so this import removes nothing.")
    elif not only:
        found.manifest = sorted([*(each.ref for each in documents), *found.unreadable])
    facts = _facts_from_git(root, tree.prefix, documents) if root else {}
    if root and is_shallow(root) and any("at" not in each for each in facts.values()):
        found.warnings.append(
            "This clone is shallow, so git cannot date the older records or name their authors. "
            "Run `git fetch --unshallow` to have it do so."
        )
    found.items = [{"ref": d.ref, "text": d.text, **facts.get(d.ref, {})} for d in documents]
    return found


def source_name(
    folder: Path, known: Collection[str] = (), namespace_names: Sequence[str] = ()
) -> str:
    """Name a folder the same in every clone. Outside git, two folders must never share a name.

    The `known` sources may have come through another address of the repository, which is kept.
    If the namespace is named after the repository, its other names count as addresses too.
    """
    root = repository_root(folder)
    if root is None and any((each / ".git").exists() for each in (folder, *folder.parents)):
        # Going on would send what git ignores, as another source and past the guards on branches.
        remedy = "`git status` says why" if git(Path(folder.anchor), "--version") else "Install git"
        raise Invalid(f"{folder} is in a repository that git cannot read here. {remedy}.")
    if root and (repository := repository_name(root)):
        inside = folder.relative_to(root)
        tails = [
            _printable(f"/{e.as_posix()}".removesuffix("/.")) for e in (inside, *inside.parents)
        ]
        names = [_printable(repository_name(root, keep_alias=True) or ""), _printable(repository)]
        if same_repository(names[-1], namespace_names):
            names += namespace_names
        for tail in tails:  # The folder's own source counts before those of the folders above.
            addresses = {each.removesuffix(tail) for each in known if each.endswith(tail)}
            if address := next(filter(None, (same_repository(n, addresses) for n in names)), None):
                return address + tails[0]
        return _printable(repository) + tails[0]
    return f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}/{_printable(folder.name)}"


def _read_all(tree: Tree, only: str | None, found: Documents) -> list[_Document]:
    """Read the documents, and note in `found` those that are left out."""
    files = tree.refs()
    refs = [ref for ref in files if ref.lower().endswith(SUFFIXES)]
    beside = side_files.candidates(refs, files)
    if only:  # A file that is named is read whatever its name, if the tree has it.
        refs = [only] if tree.has(only) else []
    documents = []
    for ref in refs:
        try:
            if reason := _reason_to_withhold(tree, ref):
                found.skipped[_printable(ref)] = reason
            else:
                documents.append(_read(tree, ref, beside.get(ref, []), found.warnings))
        except Invalid as error:
            found.unreadable[_printable(ref)] = str(error)
    return documents


def _read(tree: Tree, ref: str, beside: list[str], warnings: list[str]) -> _Document:
    text, ref = decode_text(tree.read(ref)), _printable(ref)
    blocks: dict[str, str] = {}
    for file in beside if text.strip() else ():
        name = _printable(file)
        try:
            data = b"" if _reason_to_withhold(tree, file) else tree.read(file)
        except Invalid as error:
            warnings.append(f"{ref}: {name} beside it was not searched for a status. {error}")
        else:
            blocks |= {name: block} if (block := side_files.front_matter(name, data)) else {}
    if side_file := side_files.choose(blocks):
        return _Document(ref, blocks[side_file] + text, side_file)
    if blocks:
        warnings.append(
            f"{ref}: several files beside it hold a status, so none was used: "
            f"{clip(', '.join(blocks), 200)}. Name its side file like the document."
        )
    return _Document(ref, text, None)


def _reason_to_withhold(tree: Tree, ref: str) -> str | None:
    """A link could hand the team any file on this machine, or the `.env` beside the folder."""
    target = tree.target(ref)
    if target is None:
        return "It is a link that leads out of the project, or to a file that git ignores."
    if any(map(is_for_secrets, (target, (tree.prefix or f"{tree.folder.name}/") + ref))):
        return "By its name, it may hold secrets."
    return None


def _awaits_commit(root: Path | None, document: _Document, found: Documents) -> bool:
    """An exported record takes its note's place, so discarding a draft would remove the note."""
    if not (root and origin_of(document.text)):
        return False
    if git(found.folder, "rev-parse", "--verify", "--quiet", f"HEAD:./{document.ref}"):
        return False
    found.skipped[document.ref] = "It takes the place of a note, so commit it first."
    return True


def _note_uncommitted(
    tree: CommittedTree, only: str | None, documents: list[_Document], found: Documents
) -> None:
    in_use = {only, *(each.side_file for each in documents)}
    for ref in sorted(set(tree.uncommitted()) - found.skipped.keys()):
        if ref not in in_use and (only or not ref.lower().endswith(SUFFIXES)):
            continue
        if tree.has(ref):
            found.warnings.append(f"{ref} was read as committed, without your changes to it.")
        else:
            found.skipped[ref] = "It is not committed; see --working-tree."


def _explain_empty(path: Path, tree: Tree, skipped: dict[str, str]) -> str:
    if withheld := [ref for ref in skipped if tree.has(ref)]:
        reasons = " ".join(f"{ref} was left out. {skipped[ref]}" for ref in withheld)
        return f"Nothing was imported. {clip(reasons, 1000)}"
    if isinstance(tree, WorkingTree):
        return f"{path} holds no documents ({', '.join(SUFFIXES)})."
    fault = f"holds no committed documents ({', '.join(SUFFIXES)})"
    return (
        f"{path} {fault if path.is_dir() else 'is not committed'}. "
        "Commit first, or pass --working-tree to import what is on disk."
    )


def _facts_from_git(
    root: Path, prefix: str, documents: list[_Document]
) -> dict[str, dict[str, Any]]:
    """Return the fields of each committed document that its history gives."""
    refs = (ref for each in documents for ref in (each.ref, each.side_file) if ref)
    past = histories(root, (prefix + ref for ref in refs))
    facts: dict[str, dict[str, Any]] = {}
    with closing(Blobs(root)) as blobs:
        for document in (each for each in documents if prefix + each.ref in past):
            known: dict[str, Any] = {}
            if first := past[prefix + document.ref].addition:
                at, author = first.commit.at, first.commit.author
                known = {"at": at, "author": author, "files": _code_of(first, prefix)}
            if says_retired(document.ref, document.text):
                paths = (prefix + ref for ref in (document.side_file, document.ref) if ref)
                times = (retired_at(past[path], blobs, prefix) for path in paths if path in past)
                known["retired_at"] = next(filter(None, times), None)
            facts[document.ref] = {name: value for name, value in known.items() if value}
    return facts


def _code_of(addition: Addition, folder: str) -> list[str]:
    """Return the code that came with a record. A large commit says little about any one file."""
    added = [path for status, path in addition.files if path and status == "A"]
    records = [path for path in added if path.startswith(folder) and _is_document(path, folder)]
    if not addition.commit.parents or len(records) > 1:
        return []
    kept = [path for status, path in addition.files if path and status != "D"]
    code = [path for path in kept if not (_is_document(path, folder) or _LOCK_FILE.search(path))]
    deleted = len(addition.files) - len(kept)
    return sorted(code) if len(code) + deleted <= _MOST_CHANGED_FILES else []


def _is_document(path: str, folder: str) -> bool:
    # Among the code, a .txt file is more often a list of requirements or a build script.
    is_code = path.lower().endswith(".txt") and not (folder and path.startswith(folder))
    return path.lower().endswith(SUFFIXES) and not is_code


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
