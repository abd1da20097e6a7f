"""Gets a diff ready to send: decoded, without secrets, and in parts that the server takes."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise
from operator import ne

from teamlore.local.file_kinds import is_for_secrets
from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.redaction.diffs import redact_diff

# JSON spends up to six bytes on a character, and a mask can be longer than its secret.
PART_CHARS = limits.REQUEST_BYTES // 8

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_GIT_FILE = re.compile(r"^diff --(?:git|cc|combined) ", re.MULTILINE)
_PLAIN_FILE = re.compile(r"^--- .*\n\+\+\+ .*\n@@ ", re.MULTILINE)
_NAME = re.compile(r"^(?:---|\+\+\+) ([^\t\n]+)", re.MULTILINE)
_LINES = re.compile(r"^(?:@@|GIT binary patch$)", re.MULTILINE)


@dataclass(frozen=True)
class PreparedDiff:
    """The lines of `by_name` files were left out for their size, and of `secret` for safety.

    `garbled` names the files with characters that could not be decoded.
    """

    parts: list[str]
    by_name: int
    secret: int
    garbled: list[str]


def decode_diff(data: bytes) -> str:
    """A diff mixes the encodings and line ends of its files, so no byte may stop the check."""
    text = data.decode(json.detect_encoding(data), "replace")
    lines = text.split("\n" if "\n" in text else "\r")
    tidied = (line.rstrip("\r").replace("\r", " ").replace("\0", " ") for line in lines)
    return _COLOUR.sub("", normal_text("\n".join(tidied)))


def prepare_diff(diff: str, part_chars: int = PART_CHARS) -> PreparedDiff:
    """Keep the lines of as many files as fit in one part, and the names of all."""
    whole = _files(diff)
    files = [(head, "" if _is_for_secrets(head) else lines) for head, lines in whole]
    kept, room = set(), part_chars - min(sum(len(head) for head, _ in files), part_chars // 2)
    for place in sorted(range(len(files)), key=lambda place: len(files[place][1])):
        room -= len(files[place][1])
        if room >= 0:
            kept.add(place)
    texts = [
        head + (redact_diff(lines) if place in kept else "")
        for place, (head, lines) in enumerate(files)
    ]
    garbled = [_name_in(head) for head, lines in files if "\ufffd" in lines]
    secret = sum(map(ne, whole, files))
    return PreparedDiff(_packed(texts, part_chars), len(files) - len(kept), secret, garbled)


def _files(diff: str) -> list[tuple[str, str]]:
    """Return each file's header and its lines, without any text before the first file."""
    pattern = _GIT_FILE if _GIT_FILE.search(diff) else _PLAIN_FILE
    starts = [match.start() for match in pattern.finditer(diff)]
    if not starts and diff.strip():
        raise Invalid("That is not a unified diff. Make one with `git diff` or `diff -u`.")
    files = []
    for start, end in pairwise([*starts, len(diff)]):
        lines = _LINES.search(diff, start, end)
        middle = lines.start() if lines else end
        files.append((diff[start:middle], diff[middle:end]))
    return files


def _name_in(head: str) -> str:
    names = [name.strip('"') for name in _NAME.findall(head) if name != "/dev/null"]
    return re.sub("^[ab]/", "", names[-1]) if names else "a file"


def _is_for_secrets(head: str) -> bool:
    """Redaction knows only some shapes of secret, and a file such as `.env` holds any."""
    return any(is_for_secrets(name.strip('"')) for name in _NAME.findall(head))


def _packed(texts: list[str], part_chars: int) -> list[str]:
    parts: list[list[str]] = [[]]
    size = 0
    for text in texts:
        if parts[-1] and size + len(text) > part_chars:
            parts.append([])
            size = 0
        parts[-1].append(text)
        size += len(text)
    return ["".join(part) for part in parts]
