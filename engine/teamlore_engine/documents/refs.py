"""Takes apart a document's ref: a path, and for an entry of a log, `#` and the entry's name."""

import posixpath
import re

SUFFIXES = r"\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt)"
_ENTRY = re.compile(rf"(.*{SUFFIXES})#([^/]+)", re.IGNORECASE | re.DOTALL)
_FOLDER_PAGES = ("readme", "index", "_index")
_NUMBERED = re.compile(r"(?:[a-z]{1,12}[ _-]?)?\d{1,8}(?![a-z\d])")


def split_ref(ref: str) -> tuple[str, str | None]:
    """Return the file, and the entry if the ref is like `DECISIONS.md#adr-3`."""
    entry = _ENTRY.fullmatch(ref)
    return (entry[1], entry[2]) if entry else (ref, None)


def stem_of(ref: str) -> str:
    return posixpath.splitext(posixpath.basename(split_ref(ref)[0]))[0].lower()


def is_folder_page(ref: str) -> bool:
    return stem_of(ref) in _FOLDER_PAGES


def name_of(ref: str) -> str:
    """Return the file's stem or, for a README or an index page, its folder's name."""
    folder = posixpath.basename(posixpath.dirname(ref)).lower()
    return folder if folder and is_folder_page(ref) else stem_of(ref)


def is_numbered(ref: str) -> bool:
    return _NUMBERED.match(name_of(ref)) is not None
