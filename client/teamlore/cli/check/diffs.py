"""Sends a diff of any size to the check: decoded, without secrets, and in parts if need be."""

import json
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import ne

from msgspec.structs import replace

from teamlore.local.file_kinds import is_for_secrets
from teamlore.sdk.client import Client
from teamlore_core import limits
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Invalid
from teamlore_core.models.check import Checked, Finding
from teamlore_core.redaction.credentials import redact_diff
from teamlore_core.rules import is_found_in
from teamlore_core.text import clip

# JSON spends up to six bytes on a character, and a mask can be longer than its secret.
PART_CHARS = limits.REQUEST_BYTES // 8

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_GIT_FILE = re.compile(r"^diff --(?:git|cc|combined) ", re.MULTILINE)
_PLAIN_FILE = re.compile(r"^--- .*\n\+\+\+ .*\n@@ ", re.MULTILINE)
_NAME = re.compile(r"^(?:---|\+\+\+) ([^\t\n]+)", re.MULTILINE)
_LINES = re.compile(r"^(?:@@|GIT binary patch$)", re.MULTILINE)


def check_diff(
    client: Client,
    namespace: str,
    diff: str,
    read: Callable[[str], str | None] = lambda _: None,
    *,
    is_partial: bool = False,
    blocking_only: bool = False,
) -> Checked:
    """Return the findings, with a warning for whatever was not read whole.

    `read` gives a file's text after the change, to settle whether it lacks what a rule requires.
    """
    parts, warnings = prepare_diff(diff)
    options = {"partial": is_partial or len(parts) > 1, "blocking_only": blocking_only}
    checked = _merged([client.check(namespace, diff=part, files=None, **options) for part in parts])
    findings = filter(None, (_settled(each, read) for each in checked.findings))
    ordered = sorted(findings, key=lambda each: not each.blocking)
    return replace(checked, findings=ordered, warnings=checked.warnings + warnings)


def decode_diff(data: bytes) -> str:
    """Decode leniently, as a diff mixes the encodings and line ends of its files."""
    text = data.decode(json.detect_encoding(data), "replace")
    lines = text.split("\n" if "\n" in text else "\r")
    tidied = (line.rstrip("\r").replace("\r", " ").replace("\0", " ") for line in lines)
    return _COLOUR.sub("", normal_text("\n".join(tidied)))


def prepare_diff(diff: str, part_chars: int = PART_CHARS) -> tuple[list[str], list[str]]:
    """Return the parts to send, and warnings. Files that do not fit go by name only."""
    whole = _files(diff)
    files = [(head, "" if _is_for_secrets(head) else lines) for head, lines in whole]
    # The smallest files go first, so that one huge file costs no other its lines.
    kept, room = set(), part_chars - min(sum(len(head) for head, _ in files), part_chars // 2)
    for index in sorted(range(len(files)), key=lambda index: len(files[index][1])):
        room -= len(files[index][1])
        if room >= 0:
            kept.add(index)
    texts = [
        head + (redact_diff(lines) if index in kept else "")
        for index, (head, lines) in enumerate(files)
    ]
    parts, warnings = _packed(texts, part_chars), []
    if by_name := len(files) - len(kept):
        warnings.append(
            f"The change is too large to read whole, so its largest files ({by_name}) "
            "were checked by name only."
        )
    if secret := sum(map(ne, whole, files)):
        warnings.append(f"Files that may hold secrets ({secret}) were checked by name only.")
    if garbled := [_name_in(head) for head, lines in files if "\ufffd" in lines]:
        unread = "Some characters were not read, as the encoding of these files is not UTF-8"
        warnings.append(f"{unread}: {clip(', '.join(garbled), 300)}.")
    if len(parts) > 1:
        warnings.append(f"The change was checked in {len(parts)} parts.")
    return parts, warnings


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
    # Redaction knows only some shapes of secret, and a file such as `.env` may hold any.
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


def _settled(finding: Finding, read: Callable[[str], str | None]) -> Finding | None:
    if finding.blocking or not (rule := finding.rule):
        return finding
    texts = {path: read(path) for path in finding.files}
    lacking = [
        p for p, text in texts.items() if text is not None and not is_found_in(rule, p, text)
    ]
    if lacking:
        line = finding.line if lacking[0] == finding.file else None
        return replace(finding, blocking=True, file=lacking[0], files=lacking, line=line)
    return finding if None in texts.values() else None


def _merged(replies: Sequence[Checked]) -> Checked:
    if len(replies) == 1:
        return replies[0]
    findings: dict[object, Finding] = {}
    for finding in (finding for reply in replies for finding in reply.findings):
        key = (finding.memory.id, finding.kind, finding.blocking, str(finding.rule))
        first = findings.get(key, finding)
        findings[key] = replace(first, files=list(dict.fromkeys(first.files + finding.files)))
    best = sorted(findings.values(), key=lambda each: (not each.blocking, -each.score))
    return Checked(
        findings=best[: sum(each.blocking for each in best) + limits.ADVISORY_FINDINGS],
        files=sum(reply.files for reply in replies),
        dismissed=sum(reply.dismissed for reply in replies),
        warnings=list(dict.fromkeys(warning for reply in replies for warning in reply.warnings)),
    )
