"""Writes an export as a folder of Markdown: a page for each memory, for people to read."""

import gzip
import json
import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from teamlore_core import limits
from teamlore_core.errors import Invalid
from teamlore_core.markdown import escaped, fenced
from teamlore_core.models import archives
from teamlore_core.sentences import clip


def write_file(file: Path, lines: Iterable[bytes]) -> None:
    """Compress it if its name ends in `.gz`."""
    if file.exists() and not file.is_file():
        raise Invalid(f"{file} is not a file. Name one, or `-` for standard output.")
    with _drafting(file) as draft:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            if file.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream) as compressed:
                    compressed.writelines(lines)
            else:
                stream.writelines(lines)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file.resolve())


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Invalid(f"{folder} is in use. Name a new or an empty folder.")
    with _drafting(folder) as draft:
        draft.mkdir(mode=0o700)
        yield draft
        # One that exists may be somebody's working folder, so it is filled rather than replaced.
        if folder.exists():
            for each in draft.iterdir():
                each.chmod(0o700 if each.is_dir() else 0o600)
                shutil.move(each, folder)
        else:
            draft.rename(folder.resolve())


@contextmanager
def _drafting(target: Path) -> Iterator[Path]:
    beside = target.resolve().parent
    try:
        beside.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".partial", ".teamlore-", beside) as scratch:
            yield Path(scratch, "draft")
    except OSError as error:
        raise Invalid(f"{target} cannot be written: {error.strerror}.") from None


_FRONT_MATTER = """id namespace kind status scope lifetime task tags files author source thread ref
    valid_from valid_to recorded_at""".split()  # noqa: SIM905
_NAME_BYTES = 80
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\w")
# YAML takes these neither bare nor as part of one line.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")

_decode = msgspec.json.Decoder(archives.Header | archives.Record | archives.End).decode


class _Page(NamedTuple):
    path: str
    label: str


def write_pages(folder: Path, lines: Iterable[bytes]) -> None:
    book = _Book(folder)
    for record in map(_decode, lines):
        if isinstance(record, archives.Namespace):
            book.add_namespace(record)
        elif isinstance(record, archives.Memory) and record.kind != "code":
            book.add_memory(record)
        elif isinstance(record, archives.Edit):
            book.add_edit(record)
        elif isinstance(record, archives.Relation):
            book.add_relation(record)


def safe_name(text: str) -> str:
    """Return a name of letters, digits and hyphens that every file system takes."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    name = "-".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
    return f"{name}-0".lstrip("-") if not name or _WINDOWS_DEVICE.fullmatch(name) else name


class _Book:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._folders: dict[str, str] = {}
        self._pages: dict[str, _Page] = {}

    def add_namespace(self, namespace: archives.Namespace) -> None:
        name = safe_name(namespace.name)
        is_taken = name in self._folders.values()
        self._folders[namespace.name] = f"{name}-{namespace.id}" if is_taken else name

    def add_memory(self, memory: archives.Memory) -> None:
        label = " ".join((memory.title or clip(memory.content, limits.LABEL_CHARS)).split())
        shelf = "personal" if memory.owner else memory.kind
        path = f"{self._folders[memory.namespace]}/{shelf}/{safe_name(label)}-{memory.id}.md"
        self._pages[memory.id] = _Page(path, label)
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        self._append(memory.id, f"---\n{_front_matter(memory)}---\n\n{_body(memory)}\n")

    def add_edit(self, edit: archives.Edit) -> None:
        heading = f"Until {edit.at:%Y-%m-%d}, when {escaped(edit.by)} changed it:"
        self._append(edit.memory, f"\n{heading}\n\n{fenced(edit.content)}\n")

    def add_relation(self, relation: archives.Relation) -> None:
        if (target := self._pages.get(relation.target)) and relation.basis != "similarity":
            verb = relation.type.replace("_", " ").capitalize()
            evidence = escaped(" ".join(relation.evidence.split()))
            link = f"[{escaped(target.label)}](../../{target.path})"
            self._append(relation.source, f"\n- {verb} {link}: {evidence}\n")

    def _append(self, memory_id: str, text: str) -> None:
        if page := self._pages.get(memory_id):
            with (self._folder / page.path).open("ab") as stream:
                stream.write(text.encode())


def _front_matter(memory: archives.Memory) -> str:
    values = msgspec.to_builtins({name: getattr(memory, name) for name in _FRONT_MATTER})
    lines = (f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in values.items() if v)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", "".join(lines))


def _body(memory: archives.Memory) -> str:
    """Only a Markdown document is Markdown. Any other text is fenced, so that it stays as typed."""
    if memory.text and (memory.ref or "").lower().endswith((".md", ".markdown")):
        return memory.text.rstrip("\n")
    heading = f"# {escaped(memory.title)}\n\n" if memory.title else ""
    return heading + fenced((memory.text or memory.content).rstrip("\n"))
