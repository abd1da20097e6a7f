"""A folder of decision records and design documents."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from teamlore.git import git, repository_name, repository_root
from teamlore.sources.checkout import dates_added, revision
from teamlore_core import limits
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".txt")
_SKIPPED_FOLDERS = ("node_modules", "site-packages", "__pycache__")


@dataclass
class Documents:
    """`manifest` lists unreadable files too, so that they are not taken for removed."""

    source: str
    manifest: list[str] | None
    revision: dict[str, Any] | None
    items: list[dict[str, Any]] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)


def read_documents(path: Path) -> Documents:
    if not path.exists():
        raise Invalid(f"There is no file or folder {path}.")
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    files = sorted(_document_files(folder)) if path.is_dir() else [path]
    if not files:
        raise Invalid(f"{path} holds no documents ({', '.join(SUFFIXES)}).")
    refs = [_printable(file.relative_to(folder).as_posix()) for file in files]
    documents = Documents(source_name(folder), refs if path.is_dir() else None, revision(folder))
    added = dates_added(folder)
    for file, ref in zip(files, refs, strict=True):
        try:
            if (text := _text_of(file)).strip():
                documents.items.append({"ref": ref, "text": text, "at": added.get(ref)})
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
    if root and (repository := repository_name(root)):
        return _printable(f"{repository}/{folder.relative_to(root).as_posix()}".removesuffix("/."))
    return f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}/{_printable(folder.name)}"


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
            # A link out of the folder could hand the team any file on this machine.
            is_inside = (
                file.resolve().is_relative_to(repository_root(folder) or folder)
                if file.is_symlink()
                else True
            )
            if file.suffix.lower() in SUFFIXES and file not in ignored and is_inside:
                yield file


def _refuse_partial_listing(error: OSError) -> None:
    # Going on would report the folder's documents as removed.
    raise Invalid(f"Cannot list {error.filename}: {error.strerror}.")


def _text_of(file: Path) -> str:
    if file.stat().st_size > limits.DOCUMENT_CHARS:
        raise Invalid(f"It is over the limit of {limits.DOCUMENT_CHARS // 10**6} MB.")
    return decode_text(file.read_bytes())


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
