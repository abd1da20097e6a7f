"""Writes a note as the next decision record of a folder, in the style of those that it has."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path
from textwrap import indent
from typing import Self

from markdown_it import MarkdownIt

from teamlore.local.sources.documents import SUFFIXES
from teamlore.local.textfiles import usual_line_end
from teamlore_core.decoding import normal_text
from teamlore_core.errors import Conflict, Invalid
from teamlore_core.models.candidates import Evidence
from teamlore_core.models.memories import Memory
from teamlore_core.models.rules import CheckRule
from teamlore_core.origins import origin_mark, origin_of
from teamlore_core.text import clip, fenced, split_sentences

_MARKDOWN = (".md", ".markdown")
_DEFAULT = "# Title\n\nDate: today\n\n## Status\n\n## Context\n\n## Decision\n\n## Consequences\n"
_TITLE_CHARS = 100
_SLUG_CHARS = 60
_RECORDS_COMPARED = 3

_FOLDER_PAGES = ("readme", "index", "_index")
_TEMPLATE = re.compile(
    r"(?i)(?:[a-z]*[-_ ]?(?:0+|n{3,}|x{3,}|9{3,})[-_ ].*|[._]?(?:[a-z]+[-_ ])?)template.*"
)
_DATED = re.compile(r"(?:19|20)\d\d(-?)[01]\d\1[0-3]\d([-_ ])(.*)")
_NUMBERED = re.compile(r"([A-Za-z]{1,12}[-_ ]?|)(\d+|(?i:n{3,}|x{3,}))(?:([-_ .]+)(.*))?")
_TITLE_NUMBER = re.compile(r"(\W?(?:[A-Za-z]+[-# ]{0,2})??)(\d+|NUMBER|N{3,}|X{3,})(\W*\s)")
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(.*?)^\1 *$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FIELD = re.compile(r"(?im)^((?:[-*] +)?[*_]*(status|date)[*_]*:[*_]*)")
_BEFORE_DECISION = re.compile(r"(?i)status|date|context|problem|background|motivation")
# Headings, by what goes under them. The server must know those of the decision.
_PARTS = {
    "decision": r"(?:the |our )?decisions?(?: outcome| taken| made)?|outcome|resolution"
    r"|decisión|décision|decisão|decisione|entscheidung|решение|決定|决策|决定|결정",
    "status": "status|estado|statut|stato|статус",
    "date": "date|fecha|datum|дата",
    "evidence": "evidence|references|links|more information",
}


@dataclass(frozen=True)
class _File:
    """A document of the folder. `name` is its stem, or its own folder's name if it has one."""

    path: Path
    name: str

    @classmethod
    def within(cls, folder: Path, path: Path) -> Self:
        has_own_folder = path.stem.lower() in _FOLDER_PAGES and path.parent != folder
        return cls(path, path.parent.name if has_own_folder else path.stem)

    @cached_property
    def text(self) -> str:
        data = self.path.read_bytes()
        return data.decode(json.detect_encoding(data), errors="replace")

    @cached_property
    def series(self) -> str | None:
        """What the names of one numbering share, such as `ADR-`."""
        if _DATED.fullmatch(self.name):
            return "by date"
        return named[1].lower() if (named := _NUMBERED.fullmatch(self.name)) else None

    @cached_property
    def number(self) -> int:
        named = _NUMBERED.fullmatch(self.name)
        return int(named[2]) if named and named[2].isdecimal() else 0


@dataclass(frozen=True)
class _Layout:
    """How a record is laid out. `header` is what stands above its first section."""

    front_matter: list[str]
    title: str | None
    header: str
    headings: list[str]
    level: int

    @classmethod
    def of(cls, source: str) -> Self:
        source = normal_text(source)
        front = _FRONT_MATTER.match(source)
        keys = re.findall(r"(?m)^(\w+) *[:=]", front[2].lower()) if front else []
        body = _COMMENT.sub("", source[front.end() :] if front else source)
        found = _headings(body)
        has_title = found and not _part(found[0][2]) and (found[0][1] == 1 or "title" not in keys)
        title = found.pop(0)[2] if has_title else None
        level = min((depth for _, depth, _ in found), default=2)
        header = "\n".join(body.split("\n")[: found[0][0] if found else None])
        # A heading with a placeholder or a value, as in "Status: Accepted", is one record's own.
        names = [
            name for _, depth, name in found if depth == level and not re.search("[{<:]", name)
        ]
        return cls(keys, title, header, names, level)


def write_record(folder: Path, note: Memory) -> Path:
    """Write the note as a new file, and return its path."""
    _require_exportable(note)
    if folder.exists() and not folder.is_dir():
        raise Invalid(f"{folder} is not a folder.")
    paths = (each for each in sorted(folder.rglob("*")) if each.suffix.lower() in SUFFIXES)
    files = [_File.within(folder, path) for path in paths if path.is_file()]
    if earlier := next((each for each in files if origin_of(each.text) == note.id), None):
        raise Conflict(f"That note has been written already, as {earlier.path}.")
    templates = [each for each in files if _TEMPLATE.fullmatch(each.name)]
    records = _latest_first([each for each in files if each not in templates])
    model = next(iter(records + templates), _File(Path("0000-x.md"), "0000-x"))
    if model.path.suffix.lower() not in _MARKDOWN:
        raise Invalid(f"Only Markdown records can be written, and {folder} has {model.path.name}.")

    day = (datetime.now(UTC) if note.undated else note.valid_from).date()
    title = note.title or clip(split_sentences(note.content)[0], _TITLE_CHARS).strip("#.: ")
    number = records[0].number + 1 if records else 1
    name = _name(model, title, number, day, is_numbered=not records)
    path = folder / (name + model.path.suffix)
    if model.name != model.path.stem:
        path = folder / name / model.path.name
    layout = _layout(records[:_RECORDS_COMPARED], templates)
    text = _text(note, layout, title, _title_prefix(layout, model, number), day)
    line_end = usual_line_end(model.text) if records or templates else "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline=line_end) as file:
            file.write(text)
    except FileExistsError:
        raise Conflict(f"{path} exists, so nothing was written.") from None
    return path


def _require_exportable(note: Memory) -> None:
    if note.kind != "notes":
        reason = f"it is not a note, but one of the imported {note.kind}"
    elif note.candidate:
        reason = "it is a candidate. Accept it first, in `teamlore inbox`"
    elif note.scope == "personal":
        reason = f"it is personal. Share it first: teamlore edit {note.id} --scope shared"
    elif note.lifetime != "persistent":
        reason = f"it lasts only for a {note.lifetime}. Keep it first: teamlore promote {note.id}"
    elif note.status in ("superseded", "rejected"):
        reason = f"it is {note.status}, and the record would say that it is accepted"
    elif not note.content.strip():
        reason = "it is blank"
    else:
        return
    raise Invalid(f"{note.id} cannot become a record: {reason}.")


def _latest_first(files: list[_File]) -> list[_File]:
    """Return the records of the folder's main numbering, or its documents if it has none."""
    if numberings := Counter(each.series for each in files if each.series is not None):
        files = [each for each in files if each.series == numberings.most_common(1)[0][0]]
    records = (each for each in files if each.name.lower() not in _FOLDER_PAGES)
    return sorted(records, key=lambda each: (each.number, each.name), reverse=True)


def _name(model: _File, title: str, number: int, day: date, *, is_numbered: bool) -> str:
    if dated := _DATED.fullmatch(model.name):
        return day.isoformat().replace("-", dated[1]) + dated[2] + _slug(title, dated[3], dated[2])
    if not (named := _NUMBERED.fullmatch(model.name)):
        return f"{number:04}-{_slug(title)}" if is_numbered else _slug(title, model.name)
    prefix, digits, gap, words = named.groups()
    return f"{prefix}{number:0{len(digits)}}" + (gap + _slug(title, words, gap) if words else "")


def _slug(title: str, example: str = "", gap: str = "") -> str:
    separator = max("-_ ", key=(example + gap).count)
    words = re.findall(r"[^\W_]+", clip(re.sub("['’]", "", title), _SLUG_CHARS))
    slug = separator.join(words) or "decision"
    return slug if example[:1].isupper() else slug.lower()


def _layout(records: list[_File], templates: list[_File]) -> _Layout:
    """Follow the latest record, with the template's headings or those that records share."""
    blank = [_Layout.of(each.text) for each in templates if each.path.suffix.lower() in _MARKDOWN]
    layouts = [_Layout.of(each.text) for each in records]
    latest, default = next(iter(layouts + blank), None), _Layout.of(_DEFAULT)
    if latest is None:
        return default
    uses = Counter(name for each in layouts for name in set(each.headings))
    shared = [name for name in latest.headings if _part(name) or 2 * uses[name] > len(layouts)]
    headings = (blank[0].headings if blank else shared) or default.headings
    return _Layout(latest.front_matter, latest.title, latest.header, headings, latest.level)


def _headings(markdown: str) -> list[tuple[int, int, str]]:
    """Return the line, the level and the text of each."""
    return [
        (token.map[0], int(token.tag[1]), text.content.strip())
        for token, text in pairwise(MarkdownIt().parse(markdown))
        if token.type == "heading_open" and token.map and not token.level
    ]


def _part(heading: str) -> str | None:
    name = re.sub(r"^[\W\d_]+|[\W_]+$", "", heading.lower())
    return next((part for part, names in _PARTS.items() if re.fullmatch(names, name)), None)


def _title_prefix(layout: _Layout, model: _File, number: int) -> str:
    """Return the `12. ` or `ADR-012: ` that titles start with here."""
    start = _TITLE_NUMBER.match(layout.title or "")
    if not start or (start[2].isdecimal() and int(start[2]) != model.number):
        return ""
    return f"{start[1]}{number:0{1 if start[2] == 'NUMBER' else len(start[2])}}{start[3]}"


def _text(note: Memory, layout: _Layout, title: str, prefix: str, day: date) -> str:
    values = {"status": "Accepted", "date": day.isoformat()}
    labels = {name.lower(): label for label, name in _FIELD.findall(layout.header)}
    parts = values | {"decision": _nested(note.content, layout.level)}
    parts["evidence"] = "\n\n".join(map(_quotation, note.evidence))
    headings = list(layout.headings)
    if "decision" not in map(_part, headings):
        headings.insert(len(list(takewhile(_BEFORE_DECISION.match, headings))), "Decision")
    if note.evidence and "evidence" not in map(_part, headings):
        headings.append("Evidence")

    placed = {*labels, *map(_part, headings)} - {*layout.front_matter}
    front = [f"title: {_quoted(title)}"] if "title" in layout.front_matter else []
    front += (f"{name}: {value.lower()}" for name, value in values.items() if name not in placed)
    front += _enforcement(note)
    fields = [f"{label} {values[name]}" for name, label in labels.items()]
    blocks = [
        "\n".join(["---", *front, "---"]) if front else "",
        f"# {prefix}{title}" if layout.title or "title" not in layout.front_matter else "",
        # Above the note's text, as only the first mark counts.
        f"<!-- {origin_mark(note.id)} -->",
        ("\n" if all(each.startswith(("- ", "* ")) for each in fields) else "\n\n").join(fields),
    ]
    for heading in headings:
        blocks += (f"{'#' * layout.level} {heading}", parts.pop(_part(heading) or "", ""))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _nested(content: str, level: int) -> str:
    """Put a note's own headings below that of its section."""
    lines = normal_text(content).strip().split("\n")
    for at, depth, _ in _headings("\n".join(lines)):
        lines[at] = re.sub(r"^ *#+", "#" * min(depth + level, 6), lines[at])
    return "\n".join(lines)


def _quotation(evidence: Evidence) -> str:
    """Set it as code, so that a "supersedes" or a status in it is not read as the record's own."""
    ref = clip(evidence.ref, len(evidence.ref))
    place = f"<{ref}>" if re.fullmatch(r"https?://[^\s<>]+", ref) else f"`{ref}`"
    line = f"- {evidence.kind.capitalize()} {place}" + (
        f", {evidence.at[:10]}" if evidence.at else ""
    )
    text = normal_text(evidence.text).strip()
    return f"{line}\n\n{indent(fenced(text), '  ')}" if text else line


def _enforcement(note: Memory) -> list[str]:
    # The server takes a bare word, such as Makefile, for prose.
    files = [path if re.search(r"[/*]|\.\w", path) else f"./{path}" for path in note.files]
    lines = [f"applies_to: {_quoted(files)}"] if files else []
    return lines + (["rules:", *map(_rule, note.rules)] if note.rules else [])


def _rule(rule: CheckRule) -> str:
    # Even no `paths` are written, or the rule would hold only where the record applies.
    fields: dict[str, object] = {rule.kind: rule.value, "paths": rule.paths}
    optional = {"except": rule.except_paths, "message": rule.message}
    fields |= {name: value for name, value in optional.items() if value}
    return "  - " + "\n    ".join(f"{name}: {_quoted(value)}" for name, value in fields.items())


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML too.
