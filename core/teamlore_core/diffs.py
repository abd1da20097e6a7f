"""Parses unified diffs in linear time: git's, plain ones, and mails that hold either."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from teamlore_core.errors import Invalid

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)", re.DOTALL)
_ESCAPED = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")
# `diff --new-file` dates a missing file at the epoch, in local time.
_MISSING = re.compile(r"/dev/null(?:\t|$)|.*\t(?:1970-01-01|1969-12-31) ")
_BINARY = re.compile(r"Binary files (.{1,4096}?) and (.{1,4096}) differ")
_GIT_FIELD = re.compile(
    r"(?:(?:old|new|deleted file|new file) mode|(?:rename|copy) (?:from|to)"
    r"|(?:dis)?similarity index|index|mode|Binary files|GIT binary)(?= )"
)


@dataclass(frozen=True)
class Hunk:
    """Each of `lines` starts with its sign: `+`, `-` or a space."""

    old_start: int
    new_start: int
    heading: str
    lines: list[str]

    @classmethod
    def adding(cls, text: str) -> "Hunk":
        """Return the hunk that adds a whole file."""
        return cls(0, 1, "", [f"+{line}" for line in text.split("\n")])

    @property
    def first_change(self) -> int | None:
        return next((number for sign, number, _ in self.numbered() if sign != " "), None)

    def numbered(self) -> Iterator[tuple[str, int, str]]:
        """Yield each line's sign, its place in the new text, and its text."""
        number = self.new_start
        for line in self.lines:
            yield line[0], max(number, 1), line[1:].removeprefix("\ufeff")
            number += line[0] != "-"


@dataclass
class FileDiff:
    """`old` is None for a new file or a copy, and `new` for a deleted file."""

    old: str | None
    new: str | None
    hunks: list[Hunk] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.new or self.old or ""

    @property
    def first_change(self) -> int | None:
        return self.hunks[0].first_change if self.hunks and self.new else None

    def shown(self, sign: str) -> str:
        """Return what the hunks show of the new text (`+`) or the old (`-`)."""
        lines = (line for hunk in self.hunks for line in hunk.lines)
        return "\n".join(line[1:] for line in lines if line[0] in (sign, " "))

    def signed(self, sign: str) -> list[str]:
        return [line[1:] for hunk in self.hunks for line in hunk.lines if line[0] == sign]


def parse_diff(text: str) -> list[FileDiff]:
    """Return the changed files in order. Blank text is the diff of no change."""
    text = text.lstrip("\ufeff")
    if text.startswith("\x1b["):
        text = _COLOUR.sub("", text)
    files = [file for file in _Reader(text).files() if file.path]
    if not files and text.strip():
        raise Invalid(
            "That is not a unified diff: it has no `diff --git` line, and no `---` and `+++` "
            "lines before a hunk. Send what `git diff` prints, or send the paths as `files`."
        )
    return files


class _Reader:
    def __init__(self, text: str) -> None:
        # Not `splitlines`: a form feed or a lone carriage return is part of its line.
        self._lines = [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")]
        self._at = 0

    def files(self) -> Iterator[FileDiff]:
        while self._at < len(self._lines):
            line = self._peek()
            if line.startswith(("diff --git ", "diff --cc ", "diff --combined ")):
                yield self._git_file()
            elif self._at_plain_file():
                yield self._with_hunks(FileDiff(*self._names()))
            elif binary := _BINARY.fullmatch(self._take()):
                yield FileDiff(*_plain_paths(binary[1], binary[2]))

    def _peek(self, ahead: int = 0) -> str:
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else ""

    def _take(self) -> str:
        self._at += 1
        return self._peek(-1)

    def _at_names(self) -> bool:
        return self._peek().startswith("--- ") and self._peek(1).startswith("+++ ")

    def _at_plain_file(self) -> bool:
        return self._at_names() and self._peek(2).startswith("@@")

    def _names(self) -> tuple[str | None, str | None]:
        return _plain_paths(self._take()[4:], self._take()[4:])

    def _git_file(self) -> FileDiff:
        _, form, names = self._take().split(" ", 2)
        old, new = _git_paths(names) if form == "--git" else (_unquoted(names),) * 2
        fields: dict[str, str] = {}
        while name := _GIT_FIELD.match(self._peek()):
            fields[name[0]] = _unquoted(self._take()[name.end() + 1 :])
        is_new, is_gone = "new file mode" in fields, "deleted file mode" in fields
        if self._at_names():
            before, after = self._names()
            is_new, is_gone = is_new or not before, is_gone or not after
            if before and after:
                old, new = before, after
        source = None if is_new or "copy from" in fields else fields.get("rename from", old)
        target = None if is_gone else fields.get("rename to") or fields.get("copy to", new)
        return self._with_hunks(FileDiff(source, target))

    def _with_hunks(self, file: FileDiff) -> FileDiff:
        while self._peek().startswith("@@") and not self._peek().startswith("@@@"):
            header = _HUNK.match(self._take())
            old, olds, new, news, heading = header.groups("1") if header else (*"1010", "")
            lines = self._hunk_lines(int(olds), int(news))
            file.hunks.append(Hunk(int(old), int(new), heading, lines))
        return file

    def _hunk_lines(self, olds: int, news: int) -> list[str]:
        """The line counts tell content from headers, but may be wrong in a hunk edited by hand."""
        found = []
        for at in range(self._at, len(self._lines)):
            line, is_counted = self._lines[at], olds > 0 or news > 0
            sign = line[:1]
            if sign not in " +-\\" or (not is_counted and line in ("", "-- ", "--")):
                break
            if line.startswith("--- ") and (olds, news) != (1, 1) and self._at_plain_file():
                break
            self._at = at + 1
            if sign != "\\":
                found.append(line or " ")  # Mailers strip the space of an empty line.
                olds -= sign != "+"
                news -= sign != "-"
        return found


def _git_paths(names: str) -> tuple[str, str]:
    """Split two names that may hold spaces. Unless the file moved, they are of one length."""
    middle = len(names) // 2
    if first := _QUOTED.match(names):
        middle = first.end()
    elif names[middle : middle + 1] != " ":
        middle = names.find(" b/") if " b/" in names else names.find(" ")
    return _without_prefixes(_unquoted(names[:middle]), _unquoted(names[middle + 1 :]))


def _plain_paths(before: str, after: str) -> tuple[str | None, str | None]:
    names = [_unquoted(each.partition("\t")[0]) for each in (before, after)]
    if names[0] == "/dev/null":
        return None, None if names[1] == "/dev/null" else names[1].removeprefix("b/")
    if names[1] == "/dev/null":
        return names[0].removeprefix("a/"), None
    old, new = _without_prefixes(*names)
    if old.removeprefix(new) in (".orig", ".bak", ".old", "~"):
        old = new
    return None if _MISSING.match(before) else old, None if _MISSING.match(after) else new


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    """Drop `a/` and `b/`, or whichever first folders are all that the two differ in."""
    (old_root, _, old_rest), (new_root, _, new_rest) = old.partition("/"), new.partition("/")
    is_prefixed = (old_root, new_root) == ("a", "b") or (old != new and old_rest == new_rest)
    if is_prefixed and old_rest and new_rest:
        old, new = old_rest, new_rest
    return old.removeprefix("./"), new.removeprefix("./")


def _unquoted(name: str) -> str:
    quoted = _QUOTED.fullmatch(name)
    if not quoted:
        return name
    return _ESCAPE.sub(_unescaped, quoted[1].encode(errors="replace")).decode(errors="replace")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 8)]) if len(code) == 3 else code.translate(_ESCAPED)
