"""Claude Code's logs: `~/.claude/projects/PROJECT/SESSION.jsonl`."""

import re
from collections.abc import Iterable, Iterator

from teamlore.agents.transcripts.events import Event, EventFields, Usage
from teamlore.agents.transcripts.paths import slashed
from teamlore.agents.transcripts.readers import messages
from teamlore.agents.transcripts.readers.records import Record, parsed, records, timestamp
from teamlore.agents.transcripts.readers.tool_calls import PendingCalls

_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation", "permission-mode")
_GENERATED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "sourceToolUseID")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_REFUSAL = re.compile(r"The user doesn't want to proceed.{0,300}? the user said:(.+)", re.DOTALL)


def recognises(line: str) -> bool:
    record = parsed(line)
    is_message = record.get("type") in ("user", "assistant") and "message" in record
    return is_message or "sessionId" in record or record.get("type") in _BOOKKEEPING


def read(lines: Iterable[str]) -> Iterator[Event]:
    calls = PendingCalls()
    # One reply spans several records, and only the last has its whole count.
    usages: dict[str, Usage] = {}
    for line, record in records(lines):
        fields, message = _fields(line, record), record.child("message")
        match record.get("type"):
            case "assistant" if not record.get("isApiErrorMessage"):
                yield from _from_agent(message, calls, fields)
                if counts := message.child("usage"):
                    sent = sum(map(counts.number, _INPUT_COUNTS))
                    written, key = counts.number("output_tokens"), message.string("id") or str(line)
                    usages[key] = Usage(input_tokens=sent, output_tokens=written, **fields)
            case "user":
                yield from _from_user(record, calls, fields)
            case "system" | "attachment" if record.get("subtype") != "compact_boundary":
                yield from _attached(record.child("attachment") or record, fields)
    yield from calls.unanswered()
    yield from usages.values()


def _from_agent(message: Record, calls: PendingCalls, fields: EventFields) -> Iterator[Event]:
    yield from messages.from_agent(message.text("content"), fields)
    for block in message.children("content"):
        if block.get("type") == "thinking":
            yield from messages.from_agent(block.string("thinking"), fields, is_thought=True)
        elif block.get("type") == "tool_use":
            calls.begin(block.string("id"), block.string("name"), block.child("input"), fields)


def _from_user(record: Record, calls: PendingCalls, fields: EventFields) -> Iterator[Event]:
    message, result = record.child("message"), record.child("toolUseResult")
    is_unfinished = result.get("interrupted") or result.get("backgroundTaskId")
    for block in message.children("content"):
        if block.get("type") == "tool_result":
            key, output = block.string("tool_use_id"), block.text("content")
            succeeded = None if is_unfinished else not block.get("is_error")
            yield from calls.finish(key, output, succeeded, fields)
            if succeeded is False and (refusal := _REFUSAL.match(output)):
                yield from messages.from_user(refusal[1], fields)
    typed = message.texts("content")
    yield from messages.from_user(typed, fields, is_generated=_is_generated(record))


def _attached(attachment: Record, fields: EventFields) -> Iterator[Event]:
    """A queued command is what the user typed while the agent worked, or else a notification."""
    if attachment.get("type") != "queued_command":
        return messages.boilerplate(attachment.text("content"), fields)
    is_generated = _is_generated(attachment) or attachment.get("commandMode", "prompt") != "prompt"
    return messages.from_user(attachment.texts("prompt"), fields, is_generated=is_generated)


def _is_generated(record: Record) -> bool:
    """Whether the record says that no person typed it. Older releases often do not."""
    blocks = record.child("message").children("content")
    return (
        any(map(record.get, _GENERATED))
        or record.child("origin").get("kind", "human") != "human"
        or record.get("promptSource") == "system"
        or any(block.get("type") == "tool_result" for block in blocks)
    )


def _fields(line: int, record: Record) -> EventFields:
    return EventFields(
        line=line,
        at=timestamp(record.string("timestamp")),
        cwd=slashed(record.string("cwd")) or None,
        session=record.string("sessionId") or None,
        in_subagent=bool(record.get("isSidechain")),
    )
