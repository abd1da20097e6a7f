"""Writes an archive as a file, or an export as a folder of Markdown pages for people to read.

Either appears only once it is whole, and only its owner can read it.
"""

import gzip
import json
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from teamlore_core import limits
from teamlore_core.atomic import DRAFT_SUFFIX, atomic_open
from teamlore_core.errors import Invalid
from teamlore_core.models import archives
from teamlore_core.text import clip, escaped, fenced

_FRONT_MATTER = """id namespace kind status scope lifetime task tags files author source thread ref
    valid_from valid_to recorded_at""".split()  # noqa: SIM905
_NAME_BYTES = 80
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\w")
# YAML refuses these characters, or takes them for line ends, so they are escaped.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")

_decode = msgspec.json.Decoder(archives.Header | archives.Record | archives.End).decode


def write_file(file: Path, lines: Iterable[bytes]) -> None:
    """Write an archive, compressed if the name ends in `.gz`."""
    if file.exists() and not file.is_file():
        raise Invalid(f"{file} is not a file. Name one, or `-` for standard output.")
    with _writing_to(file), atomic_open(file, durable=True) as stream:
        if file.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream) as compressed:
                compressed.writelines(lines)
        else:
            stream.writelines(lines)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a draft folder, which takes the place of a new or empty one when the block ends."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Invalid(f"{folder} is in use. Name a new or an empty folder.")
    with _writing_to(folder) as parent, TemporaryDirectory(DRAFT_SUFFIX, ".", parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir(mode=0o700)
        yield draft
        # One that exists may be somebody's working folder, so it is filled rather than replaced.
        if folder.exists():
            for each in draft.iterdir():
                each.chmod(0o700 if each.is_dir() else 0o600)
                shutil.move(each, folder)
        else:
            draft.rename(folder.resolve())


def write_pages(folder: Path, lines: Iterable[bytes]) -> None:
    """Write a page for each memory of an export, with its edits and relations."""
    pages = _Pages(folder)
    for record in map(_decode, lines):
        if isinstance(record, archives.Namespace):
            pages.add_namespace(record)
        elif isinstance(record, archives.Memory) and record.kind != "code":
            pages.add_memory(record)
        elif isinstance(record, archives.Edit):
            pages.add_edit(record)
        elif isinstance(record, archives.Relation):
            pages.add_relation(record)


@contextmanager
def _writing_to(target: Path) -> Iterator[Path]:
    """Create and yield the target's parent folder, and turn any OSError into a plain message."""
    parent = target.resolve().parent
    try:
        parent.mkdir(parents=True, exist_ok=True)
        yield parent
    except OSError as error:
        raise Invalid(f"{target} cannot be written: {error.strerror}.") from None


def _safe_name(text: str) -> str:
    """Return a name of letters, digits and hyphens that every file system takes."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
    name = "-".join(words).encode()[:_NAME_BYTES].decode(errors="ignore").strip("-")
    return f"{name}-0".lstrip("-") if not name or _WINDOWS_DEVICE.fullmatch(name) else name


class _Pages:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._folders: dict[str, str] = {}  # By namespace.
        self._paths: dict[str, str] = {}  # By memory id.
        self._labels: dict[str, str] = {}

    def add_namespace(self, namespace: archives.Namespace) -> None:
        name = _safe_name(namespace.name)
        is_taken = name in self._folders.values()
        self._folders[namespace.name] = f"{name}-{namespace.id}" if is_taken else name

    def add_memory(self, memory: archives.Memory) -> None:
        label = " ".join((memory.title or clip(memory.content, limits.LABEL_CHARS)).split())
        group = "personal" if memory.owner else memory.kind
        path = f"{self._folders[memory.namespace]}/{group}/{_safe_name(label)}-{memory.id}.md"
        self._paths[memory.id], self._labels[memory.id] = path, label
        (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
        self._append(memory.id, f"---\n{_front_matter(memory)}---\n\n{_body(memory)}\n")

    def add_edit(self, edit: archives.Edit) -> None:
        heading = f"Until {edit.at:%Y-%m-%d}, when {escaped(edit.by)} changed it:"
        self._append(edit.memory, f"\n{heading}\n\n{fenced(edit.content)}\n")

    def add_relation(self, relation: archives.Relation) -> None:
        if (path := self._paths.get(relation.target)) and relation.basis != "similarity":
            verb = relation.type.replace("_", " ").capitalize()
            evidence = escaped(" ".join(relation.evidence.split()))
            link = f"[{escaped(self._labels[relation.target])}](../../{path})"
            self._append(relation.source, f"\n- {verb} {link}: {evidence}\n")

    def _append(self, memory_id: str, text: str) -> None:
        if path := self._paths.get(memory_id):
            with (self._folder / path).open("ab") as stream:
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
