"""A folder of decision records and design documents."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from teamlore.codemap.kinds import is_for_secrets
from teamlore.git import git, repository_name, repository_root
from teamlore.sources.checkout import Addition, additions, first_commits, revision
from teamlore_core import limits
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".txt")
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")
_LOCK_FILE = re.compile(
    r"(?:\.lock(?:b|file|\.json|\.hcl)?|-lock\.\w+|shrinkwrap\.json|go(?:\.work)?\.sum"
    r"|Package\.resolved)$"
)
# A commit that touches more files than this does more than carry out one decision.
_SWEEPING_FILES = 20


@dataclass
class Documents:
    """`manifest` lists unreadable files too, so that they are not taken for removed."""

    source: str
    manifest: list[str] | None
    revision: dict[str, Any] | None
    items: list[dict[str, Any]] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_documents(path: Path) -> Documents:
    if not path.exists():
        raise Invalid(f"There is no file or folder {path}.")
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    source = source_name(folder)
    files = sorted(_document_files(folder)) if path.is_dir() else [path]
    if not files:
        raise Invalid(f"{path} holds no documents ({', '.join(SUFFIXES)}).")
    refs = [_printable(file.relative_to(folder).as_posix()) for file in files]
    documents = Documents(source, refs if path.is_dir() else None, revision(folder))
    if documents.manifest and (missing := next(_not_checked_out(folder), None)):
        documents.manifest = None
        documents.warnings.append(f"{missing} is not checked out, so this import removes nothing.")
    added, companions = first_commits(folder), _companions(folder, refs)
    for file, ref in zip(files, refs, strict=True):
        try:
            if (text := _text_of(file)).strip():
                from_git = {**added.get(ref, {}), "files": companions.get(ref)}
                documents.items.append({"ref": ref, "text": text, **from_git})
            elif documents.manifest:
                documents.manifest = [each for each in documents.manifest if each != ref]
        except OSError as error:
            documents.unreadable[ref] = error.strerror or str(error)
        except Invalid as error:
            documents.unreadable[ref] = str(error)
    return documents


def source_name(folder: Path) -> str:
    """Name a folder the same in every clone. Outside git, two folders must never share a name."""
    root = repository_root(folder)
    if root is None and any((each / ".git").exists() for each in (folder, *folder.parents)):
        # Going on would send what git ignores, as another source and past the guards on branches.
        remedy = "`git status` says why" if shutil.which("git") else "Install git"
        raise Invalid(f"{folder} is in a repository that git cannot read here. {remedy}.")
    if root and (repository := repository_name(root)):
        return _printable(f"{repository}/{folder.relative_to(root).as_posix()}".removesuffix("/."))
    return f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}/{_printable(folder.name)}"


def _not_checked_out(folder: Path) -> Iterator[str]:
    """Yield the documents that a sparse checkout lacks, and the submodules that are empty."""
    for entry in (git(folder, "ls-files", "-z", "-t", "--stage") or "").split("\0"):
        facts, _, name = entry.partition("\t")
        is_submodule = " 160000 " in facts
        may_be_left_out = facts.startswith("S ") and name.lower().endswith(SUFFIXES)
        sign = folder / name / ".git" if is_submodule else folder / name
        if (is_submodule or may_be_left_out) and not sign.exists():
            yield name


def _companions(folder: Path, refs: list[str]) -> dict[str, list[str]]:
    """Return, for each document, the files that were committed together with it."""
    root = repository_root(folder)
    if root is None:
        return {}
    prefix = "" if folder == root else _printable(f"{folder.relative_to(root).as_posix()}/")
    found = additions(root, [prefix + ref for ref in refs])
    return {
        path.removeprefix(prefix): files
        for path, addition in found.items()
        if (files := _code_of(addition, prefix))
    }


def _code_of(addition: Addition, folder: str) -> list[str]:
    """Return nothing for a sweeping commit, whose files say little about any one record."""
    records = [p for p in addition.added if p.startswith(folder) and _is_document(p, folder)]
    if addition.is_first or len(records) > 1:
        return []
    code = [p for p in addition.changed if not (_is_document(p, folder) or _LOCK_FILE.search(p))]
    return sorted(code) if len(code) + addition.deleted <= _SWEEPING_FILES else []


def _is_document(path: str, folder: str) -> bool:
    # Among the code, a .txt file is more often a list of requirements or a build script.
    is_code = path.lower().endswith(".txt") and not (folder and path.startswith(folder))
    return path.lower().endswith(SUFFIXES) and not is_code


def _document_files(folder: Path) -> Iterator[Path]:
    listed = git(
        folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    ignored = {folder / name for name in (listed or "").split("\0") if name} - {folder}
    for parent, folders, names in os.walk(folder, onerror=_refuse_partial_listing):
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".")
            and name not in _SKIPPED_FOLDERS
            and Path(parent, name) not in ignored
        ]
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            is_document = file.suffix.lower() in SUFFIXES and file not in ignored
            if is_document and (not file.is_symlink() or _may_follow(file, folder)):
                yield file


def _may_follow(link: Path, folder: Path) -> bool:
    """A link could hand the team any file on this machine, or the `.env` beside the folder."""
    root, target = repository_root(folder) or folder, Path(os.path.realpath(link))
    if not target.is_relative_to(root):
        return False
    name = target.relative_to(root).as_posix()
    is_ignored = git(root, "check-ignore", "--quiet", "--", name) is not None
    return not (is_ignored or name.startswith(".git/") or is_for_secrets(name))


def _refuse_partial_listing(error: OSError) -> None:
    # Going on would report the folder's documents as removed.
    raise Invalid(f"Cannot list {error.filename}: {error.strerror}.")


def _text_of(file: Path) -> str:
    if file.stat().st_size > limits.DOCUMENT_CHARS:
        raise Invalid(f"It is over the limit of {limits.DOCUMENT_CHARS // 10**6} MB.")
    return decode_text(file.read_bytes())


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
