"""Separates what people and agents wrote from what their tools wrapped around it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from teamlore.agents.transcripts.events import Boilerplate, Event, EventFields, Prompt, Reply
from teamlore_core.privacy import private_words, without_private
from teamlore_core.quoting import framed_parts, without_frames

_BETWEEN_BLOCKS = "\n\0\n"
_TAG = re.compile(r"(^[ \t]*)?(?<!`)<(/?)([a-z][\w:.-]*+)(?:\s[^<>]{0,500})?(?<!/)>", re.I | re.M)
# These hold what the user typed.
_USERS_TAG = re.compile(r"</?(?:command-args|user_query)>")
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_WRITTEN_BY_TOOL = re.compile(
    r"\s*(?:<[\w-]*notification\b|\[(?:Request interrupted|SYSTEM\b)|System: "
    r"|[A-Z]\w+(?::\S+)? (?:\[.{0,200}\] )?hook (?:feedback|success|additional|blocking|error)"
    r"|# AGENTS\.md instructions|Caveat: The messages below|Base directory for this skill:"
    r"|This session is being continued from|Another (?:language model started|Claude session sent)"
    r"|Implement the following plan:|I ran this command:|# Fix any errors below)"
)
# What an editor puts before a request, and the files that Gemini CLI puts after one.
_ATTACHED = re.compile(
    r"\A\s*# (?:Context from my IDE|Files mentioned by the user).*?^## My request for \w+:"
    r"|^--- Content from referenced files ---.*",
    re.DOTALL | re.MULTILINE,
)


def from_user(
    written: str | Sequence[str], fields: EventFields, *, is_generated: bool = False
) -> Iterator[Event]:
    """Read a turn in the user's name. It `is_generated` if the log says that nobody typed it."""
    whole = written if isinstance(written, str) else _BETWEEN_BLOCKS.join(written)
    text = without_private(whole)
    yield from _injected_notes(text, fields)
    said = []
    for block in without_frames(text).split(_BETWEEN_BLOCKS):
        is_tools = is_generated or _WRITTEN_BY_TOOL.match(block)
        own, added = ("", [block.strip()]) if is_tools else _split_own_text(block)
        said.append(own)
        yield from (Boilerplate(text=each, **fields) for each in added if each)
    prompt, hidden = "\n".join(said).strip(), private_words(whole)
    if prompt or hidden:
        yield Prompt(text=prompt, private_words=hidden, **fields)


def from_agent(written: str, fields: EventFields, *, is_thought: bool = False) -> Iterator[Event]:
    text = without_private(written)
    yield from _injected_notes(text, fields)
    if own := without_frames(text).strip():
        yield Reply(text=own, is_thought=is_thought, **fields)


def boilerplate(written: str, fields: EventFields) -> Iterator[Event]:
    text = without_private(written)
    yield from _injected_notes(text, fields)
    if rest := without_frames(text).strip():
        yield Boilerplate(text=rest, **fields)


def split_output(written: str, fields: EventFields) -> tuple[str, list[Event]]:
    """Return a tool's output, and the reminders that were appended to it."""
    text = without_private(written)
    added: list[Event] = []
    for reminder in _REMINDER.findall(text):
        added += _injected_notes(reminder, fields)
        added.append(Boilerplate(text=without_frames(reminder), **fields))
    return _REMINDER.sub("", text), added


def _split_own_text(block: str) -> tuple[str, list[str]]:
    """Return the user's own words, and what was put around them."""
    text, added = _USERS_TAG.sub("", _ATTACHED.sub("", block)), _ATTACHED.findall(block)
    own, position = [], 0
    for start, end in sorted(_elements(text)):
        if start >= position:
            own.append(text[position:start])
            added.append(text[start:end].strip())
            position = end
    return "".join(own) + text[position:], added


def _elements(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of markup. Tools wrap what they add in tags, and keep inventing new ones.

    An element counts if it starts a line or has a name such as `bash-stdout`, which `<b>` in a
    sentence has not. One that does both need not be closed, as it may have been cut short.
    """
    opened: dict[str, list[tuple[int, bool, bool]]] = defaultdict(list)
    for tag in _TAG.finditer(text):
        name = tag[3].lower()
        if not tag[2]:
            opened[name].append((tag.start(), tag[1] is not None, "-" in name or "_" in name))
        elif opened[name]:
            start, *signs = opened[name].pop()
            if any(signs):
                yield start, tag.end()
    yield from ((start, len(text)) for tags in opened.values() for start, *s in tags if all(s))


def _injected_notes(text: str, fields: EventFields) -> list[Event]:
    return [Boilerplate(text=part, kind="notes", **fields) for part in framed_parts(text)]
