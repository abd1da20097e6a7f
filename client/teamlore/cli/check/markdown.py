"""A report as a pull-request comment."""

import hashlib
import re

from teamlore.cli.check.report import MEANINGS, Citation, Entry, Report
from teamlore_core.names import name_key
from teamlore_core.quoting import inert
from teamlore_core.text import clip

COMMENT_BYTES = 65_536

_ROOM_FOR_LAST_LINE = 200
_MOST_WARNINGS = 5
_WARNING_CHARS = 300
_OPENING, _CLOSING = "(\"'“‘", ".,;:!?)\"'”’"
# Markup, and what GitHub turns into a link, a mention, an emoji or a formula.
_ACTIVE = re.compile(r"[\\`*_\[\]<>&@#$~|:]|\.\D|www\.|gh-\d|[0-9a-f]{7}", re.IGNORECASE)


def marker(namespace: str) -> str:
    """Return a comment's hidden first line. Each namespace has a comment of its own."""
    key = hashlib.sha256(name_key(namespace).encode(errors="replace")).hexdigest()[:8]
    return f"<!-- teamlore-check {key} -->"


def as_markdown(report: Report) -> str:
    blocks = [f"{marker(report.namespace)}\n### Teamlore", report.summary()]
    blocks += [
        f"> Warning: {as_text(clip(warning, _WARNING_CHARS))}"
        for warning in report.warnings[:_MOST_WARNINGS]
    ]
    room = COMMENT_BYTES - _ROOM_FOR_LAST_LINE - sum(map(_size, blocks))
    for shown, block in enumerate(map(_block, report.entries)):
        room -= _size(block)
        if room < 0:
            left = len(report.entries) - shown
            blocks.append(f"And {left} more, for which there is no room. Run `teamlore check`.")
            break
        blocks.append(block)
    return "\n\n".join(blocks)


def as_text(text: str) -> str:
    """Return text that renders as itself, anywhere but at the start of a line.

    A backslash does not stop a mention or a link on GitHub. Only a code span does.
    """
    return " ".join(map(_word, inert(text).split()))


def _word(word: str) -> str:
    rest = word.lstrip(_OPENING)
    core = rest.rstrip(_CLOSING)
    if not _ACTIVE.search(core):
        return word
    if core.count("(") > core.count(")") and rest[len(core) :].startswith(")"):
        core += ")"
    return word.removesuffix(rest) + _code(core.strip("`") or core) + rest[len(core) :]


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _block(entry: Entry) -> str:
    places, more = entry.places()
    where = ", ".join(_code(inert(place)) for place in places)
    facts = {
        "In": where + (f" and {more} more" if more else ""),
        "It says": as_text(entry.memory.gist or ""),
        "Evidence": as_text(entry.evidence or ""),
        "What holds now": entry.successor and _cited(entry.successor),
        "To dismiss": _code(entry.dismissal()),
    }
    lines = [f"- {label}: {fact}" for label, fact in facts.items() if fact]
    return "\n".join([f"**{MEANINGS[entry.kind]}:** {_cited(entry.memory)}", *lines])


def _cited(memory: Citation) -> str:
    origin = f" ({as_text(memory.origin)})" if memory.origin else ""
    return f"[{as_text(memory.title)}]({memory.link}){origin}"


def _size(block: str) -> int:
    return len(block.encode()) + len("\n\n")
