"""The hand-written files of one commit, by which a candidate is known to hold still."""

import re
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from teamlore.local.file_kinds import is_for_secrets, is_generated, is_left_out, is_test
from teamlore.local.git import Blobs, git, git_entries
from teamlore_core import source_lines
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.privacy import without_private

_FILE_BYTES = 1_000_000
_PATH_CHARS = 500
_YEAR = 365 * 24 * 3600
_COPIED = re.compile(r"(?:^|/)(?:(?:deps|extern(?:al)?|3rd-?party|Pods)/|(?:gradlew|mvnw)\b)")
_SIDE_FOLDER = re.compile(
    r"(?:^|/)(?:\w*[-_])?(?:specs?|tests?|testing|try(?:outs)?|fixtures?|examples?|samples?|demos?"
    r"|tutorials?|bench\w*|docs?|fuzz\w*)(?:/|\.\w+$)|[a-z]Tests?[/.]"
    r"|(?<![a-z])test(?:s|ing)?[-_]?(?:support|util|helper|kit|lib|data)"
)
_WORD = re.compile(r"\w+")
_COMMENT_LINE = re.compile(r"^[ \t]*+(?:#|//|/?\*).*", re.MULTILINE)


def is_hand_written(path: str) -> bool:
    is_foreign = is_left_out(path) or source_lines.is_generated(path) or _COPIED.search(path)
    return not (is_foreign or is_for_secrets(path))


def is_product(path: str) -> bool:
    """Say whether it is code or configuration, and not a test, an example or documentation."""
    is_aside = is_test(path) or source_lines.is_prose(path) or _SIDE_FOLDER.search(path)
    return is_hand_written(path) and not is_aside


def squeezed(lines: Iterable[str]) -> set[str]:
    """Return the lines without their spacing, but for those so short that any file has them."""
    return {line for each in lines if len(line := "".join(each.split())) >= 10}


class Tree:
    def __init__(self, root: Path, tip: str) -> None:
        self.root, self.tip = root, tip
        self.texts: dict[str, str] = {}
        with closing(Blobs(root)) as blobs:
            for entry in git_entries(root, "ls-tree", "-r", "-z", "--long", "--full-tree", tip):
                facts, _, path = entry.partition("\t")
                mode, _, blob, size = facts.split()
                is_file = mode.startswith("100") and size.isdigit() and int(size) <= _FILE_BYTES
                is_nameable = (
                    path.isprintable() and "\ufffd" not in path and len(path) < _PATH_CHARS
                )
                if is_file and is_nameable and is_hand_written(path):
                    text = read_text(blobs, blob)
                    self.texts |= {} if is_generated(path, text) else {path: without_private(text)}
        self.product = {path: text for path, text in self.texts.items() if is_product(path)}
        self._time = int((git(root, "rev-list", "-1", "--timestamp", tip, "--") or "0").split()[0])

    def years_since(self, time: float | str) -> float:
        """Count up to the tip and not to today, so that one commit always gives one list."""
        then = datetime.fromisoformat(time).timestamp() if isinstance(time, str) else time
        return max(0.0, self._time - then) / _YEAR

    @cached_property
    def lines(self) -> set[str]:
        """Those of all files together, since code that has moved still holds."""
        return squeezed(line for text in self.product.values() for line in text.split("\n"))

    @cached_property
    def names(self) -> set[str]:
        """Every word of the product's paths and code, outside comments."""
        names = set(_WORD.findall(" ".join(self.product)))
        for text in self.product.values():
            names.update(_WORD.findall(_COMMENT_LINE.sub("", text)))
        return names


def read_text(blobs: Blobs, name: str) -> str:
    """Return nothing for a file that is missing or is no text."""
    with suppress(Invalid):
        return decode_text(blobs.read(name))
    return ""
