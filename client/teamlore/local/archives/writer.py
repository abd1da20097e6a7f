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

_FRONT_MATTER = """id namespace kind status scope lifetime task tags files when pinned author
    source thread ref valid_from valid_to recorded_at""".split()  # noqa: SIM905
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
    folders: dict[str, str] = {}  # By namespace.
    paths: dict[str, str] = {}  # By memory id, as are the labels.
    labels: dict[str, str] = {}

    def append(memory_id: str, text: str) -> None:
        if path := paths.get(memory_id):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("ab") as stream:
                stream.write(text.encode())

    for record in map(_decode, lines):
        match record:
            case archives.Namespace():
                name = _safe_name(record.name)
                folders[record.name] = f"{name}-{record.id}" if name in folders.values() else name
            case archives.Memory() if record.kind != "code" and not record.candidate:
                label = " ".join((record.title or clip(record.content, limits.LABEL_CHARS)).split())
                group = f"{folders[record.namespace]}/{'personal' if record.owner else record.kind}"
                paths[record.id] = f"{group}/{_safe_name(label)}-{record.id}.md"
                labels[record.id] = label
                append(record.id, f"---\n{_front_matter(record)}---\n\n{_body(record)}\n")
            case archives.Edit():
                heading = f"Until {record.at:%Y-%m-%d}, when {escaped(record.by)} changed it:"
                append(record.memory, f"\n{heading}\n\n{fenced(record.content)}\n")
            case archives.Relation() if record.target in paths and record.basis != "similarity":
                verb = record.type.replace("_", " ").capitalize()
                link = f"[{escaped(labels[record.target])}](../../{paths[record.target]})"
                evidence = escaped(" ".join(record.evidence.split()))
                append(record.source, f"\n- {verb} {link}: {evidence}\n")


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
