"""A report as text for a terminal, as Markdown, and as SARIF."""

import hashlib
import re
import sys
from typing import Any, Literal
from urllib.parse import quote

from teamlore.cli.check.report import MEANINGS, Citation, Entry, Report
from teamlore.cli.output import say, say_indented, text, warn, write_json
from teamlore_core import __version__
from teamlore_core.names import name_key
from teamlore_core.quoting import inert
from teamlore_core.text import clip

Format = Literal["text", "json", "markdown", "sarif"]

COMMENT_BYTES = 65_536

_ROOM_FOR_LAST_LINE = 200
_MOST_WARNINGS = 5
_WARNING_CHARS = 300
_OPENING, _CLOSING = "(\"'“‘", ".,;:!?)\"'”’"
# Markup, and what GitHub turns into a link, a mention, an emoji or a formula.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&@#$~|:]|\.\D|www\.|gh-\d|[0-9a-f]{7}", re.IGNORECASE)
_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_MOST_RELATED_FILES = 50
# GitHub reads only the second, and would otherwise identify an alert by its line's text.
_FINGERPRINTS = ("teamloreFinding/v1", "primaryLocationLineHash")


def print_report(report: Report, format_: Format) -> None:
    for warning in report.warnings:
        warn(warning)
    if format_ == "text":
        for entry in report.entries:
            _print_entry(entry)
        say(report.summary())
    elif format_ == "markdown":  # As UTF-8, whatever the console's code page.
        sys.stdout.buffer.write(as_markdown(report).encode() + b"\n")
    else:
        write_json(report.as_json() if format_ == "json" else as_sarif(report))


def _print_entry(entry: Entry) -> None:
    memory, successor = entry.memory, entry.successor
    colour = "red" if entry.blocking else "cyan" if entry.kind == "governed" else "yellow"
    kind = f"{entry.kind} (blocking) " if entry.blocking else f"{entry.kind} "
    say(text(kind, colour) + text(entry.places(), "bold"))
    facts = {
        MEANINGS[entry.kind]: memory.title + (f" ({memory.origin})" if memory.origin else ""),
        "It says": entry.gist,
        "Rule": entry.rule,
        "Evidence": entry.evidence,
        "What holds now": successor and f"{successor.title} ({successor.link})",
        "To waive": entry.waiver(),
    }
    for label, fact in facts.items():
        if fact:
            say_indented(f"{label}: {fact}")
    say(f"    {memory.link}", f"    To dismiss: {entry.dismissal()}", "")


def marker(namespace: str) -> str:
    """Return a comment's hidden first line. Each namespace has a comment of its own."""
    key = hashlib.sha256(name_key(namespace).encode(errors="replace")).hexdigest()[:8]
    return f"<!-- teamlore-check {key} -->"


def as_markdown(report: Report) -> str:
    """Return a pull-request comment, cut to the size that GitHub accepts."""
    blocks = [f"{marker(report.namespace)}\n### Teamlore", report.summary()]
    blocks += [
        f"> Warning: {as_text(clip(warning, _WARNING_CHARS))}"
        for warning in report.warnings[:_MOST_WARNINGS]
    ]
    room = COMMENT_BYTES - _ROOM_FOR_LAST_LINE - sum(map(_block_bytes, blocks))
    for shown, block in enumerate(map(_markdown_entry, report.entries)):
        room -= _block_bytes(block)
        if room < 0:
            left = len(report.entries) - shown
            blocks.append(f"And {left} more, for which there is no room. Run `teamlore check`.")
            break
        blocks.append(block)
    return "\n\n".join(blocks)


def as_text(stored: str) -> str:
    """Return text that renders as itself, anywhere but at the start of a line.

    A backslash does not stop a mention or a link on GitHub. Only a code span does.
    """
    return " ".join(map(_literal_word, inert(stored).split()))


def _literal_word(word: str) -> str:
    rest = word.lstrip(_OPENING)
    core = rest.rstrip(_CLOSING)
    if not _ACTIVE.search(core):
        return word
    if core.count("(") > core.count(")") and rest[len(core) :].startswith(")"):
        core += ")"
    return word.removesuffix(rest) + _code(core.strip("`") or core) + rest[len(core) :]


def _code(span: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", span)), default=0))
    return f"{fence} {span} {fence}" if "`" in span else f"{fence}{span}{fence}"


def _markdown_entry(entry: Entry) -> str:
    facts = {
        "In": entry.places(lambda place: _code(inert(place))),
        "It says": as_text(entry.gist or ""),
        "Rule": as_text(entry.rule or ""),
        "Evidence": as_text(entry.evidence or ""),
        "What holds now": entry.successor and _markdown_link(entry.successor),
        "To waive": as_text(entry.waiver() or ""),
        "To dismiss": _code(inert(entry.dismissal())),
    }
    lines = [f"- {label}: {fact}" for label, fact in facts.items() if fact]
    meaning = MEANINGS[entry.kind] + " (blocking)" * entry.blocking
    return "\n".join([f"**{meaning}:** {_markdown_link(entry.memory)}", *lines])


def _markdown_link(memory: Citation) -> str:
    origin = f" ({as_text(memory.origin)})" if memory.origin else ""
    return f"[{as_text(memory.title)}]({memory.link}){origin}"


def _block_bytes(block: str) -> int:
    return len(block.encode()) + len("\n\n")


def as_sarif(report: Report) -> dict[str, Any]:
    """Return SARIF 2.1.0, which code-scanning tools read."""
    rules = [
        {
            "id": kind,
            "shortDescription": {"text": meaning},
            "fullDescription": {"text": f"{meaning}."},
            "help": {"text": f"Read the memory. If it does not apply: teamlore dismiss ID {kind}"},
            "defaultConfiguration": {"level": _sarif_level(kind)},
        }
        for kind, meaning in MEANINGS.items()
    ]
    notes = [
        {"level": "warning", "message": {"text": _sarif_text(each)}} for each in report.warnings
    ]
    run = {
        "tool": {"driver": {"name": "Teamlore", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_sarif_result(entry) for entry in report.entries],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_result(entry: Entry) -> dict[str, Any]:
    first, *others = entry.files
    sentences = [
        f"{MEANINGS[entry.kind]}: {_sarif_link(entry.memory)}.",
        entry.rule and f"Rule: {_sarif_text(entry.rule)}",
        entry.evidence and f"Evidence: {_sarif_text(entry.evidence)}",
        f"What holds now: {_sarif_link(entry.successor)}." if entry.successor else None,
        f"To dismiss: {_sarif_text(entry.dismissal())}",
    ]
    return {
        "ruleId": entry.kind,
        "ruleIndex": list(MEANINGS).index(entry.kind),
        "level": "error" if entry.blocking else _sarif_level(entry.kind),
        "message": {"text": "\n".join(filter(None, sentences))},
        "locations": [_sarif_location(first, entry.line)],
        "relatedLocations": [
            {"id": number, **_sarif_location(file, None)}
            for number, file in enumerate(others[:_MOST_RELATED_FILES], start=1)
        ],
        "partialFingerprints": dict.fromkeys(_FINGERPRINTS, f"{entry.memory.id}:{entry.kind}"),
    }


def _sarif_location(file: str, line: int | None) -> dict[str, Any]:
    artifact = {"uri": quote(file), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}


def _sarif_level(kind: str) -> str:
    return "note" if kind == "governed" else "warning"


def _sarif_link(memory: Citation) -> str:
    return f"[{_sarif_text(memory.title)}]({memory.link})"


def _sarif_text(stored: str) -> str:
    """In a SARIF message, square brackets make links and braces make placeholders."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", stored).replace("{", "{{").replace("}", "}}")
