"""Codex's logs: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from teamlore.agents.transcripts import outcome
from teamlore.agents.transcripts.events import Event, EventFields, Usage
from teamlore.agents.transcripts.paths import slashed
from teamlore.agents.transcripts.readers import messages
from teamlore.agents.transcripts.readers.records import (
    Record,
    mapping,
    number,
    parsed,
    records,
    string,
    text_of,
    texts_of,
    timestamp,
)
from teamlore.agents.transcripts.readers.tool_calls import PendingCalls

_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original|Total)\b.*\n)+Output:\n?"
)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_REFUSED = re.compile(r"apply_patch verification failed|failed (?:in|to) |.{0,30}rejected by user")
_LINES_TO_META = 20


@dataclass(frozen=True)
class Thread:
    """A sub-agent has a rollout of its own. Not every kind of them names its `parent`."""

    id: str = ""
    parent: str = ""
    is_sub_agent: bool = False


def recognises(line: str) -> bool:
    record = parsed(line)
    return record.get("type") in _TYPES and "payload" in record


def thread_of(lines: Iterable[str]) -> Thread:
    start = (record for _, record in records(islice(lines, _LINES_TO_META)))
    meta = next((record for record in start if record.get("type") == "session_meta"), {})
    return _thread(mapping(meta.get("payload")))


def read(lines: Iterable[str]) -> Iterator[Event]:
    """Read the response items. The `event_msg` records add the counts, and what was typed."""
    calls, turn, fields = PendingCalls(), _UsersTurn(), EventFields()
    counted: object = None
    for line, record in records(lines):
        payload = mapping(record.get("payload"))
        fields |= EventFields(line=line, at=timestamp(record.get("timestamp")))
        match record.get("type"):
            case "session_meta":
                # A forked sub-agent's rollout goes on with a copy of its parent's, this record too.
                fields.setdefault("in_subagent", _thread(payload).is_sub_agent)
                fields["session"] = string(payload.get("id")) or None
                fields["cwd"] = slashed(string(payload.get("cwd"))) or None
                yield from messages.boilerplate(text_of(payload.get("base_instructions")), fields)
            case "turn_context":
                fields["cwd"] = slashed(string(payload.get("cwd"))) or fields.get("cwd")
            case "response_item" if payload.get("role") == "user":
                turn.add(texts_of(payload.get("content")), fields)
            case "event_msg" if payload.get("type") == "user_message":
                turn.typed(string(payload.get("message")))
            case "response_item":
                yield from turn.end() if payload.get("role") != "developer" else ()
                yield from _item(payload, calls, fields)
            case "compacted":
                yield from turn.end()
                yield from messages.boilerplate(string(payload.get("message")), fields)
            case "event_msg" if payload.get("type") == "token_count":
                if (info := mapping(payload.get("info"))) and info != counted:
                    counted = info
                    yield _usage(mapping(info.get("last_token_usage")), fields)
    yield from turn.end()
    yield from calls.unanswered()


class _UsersTurn:
    """Codex adds messages in the user's name, but logs an event only for those that were typed."""

    def __init__(self) -> None:
        self._messages: list[tuple[list[str], EventFields]] = []
        self._typed: list[str] = []
        self._has_events = False

    def add(self, blocks: list[str], fields: EventFields) -> None:
        self._messages.append((blocks, fields.copy()))

    def typed(self, text: str) -> None:
        self._typed += filter(None, ["".join(text.split())])
        self._has_events = True

    def end(self) -> Iterator[Event]:
        for blocks, fields in self._messages:
            text = "".join("".join(blocks).split())
            is_typed = not self._has_events or any(typed in text for typed in self._typed)
            yield from messages.from_user(blocks, fields, is_generated=not is_typed)
        self._messages, self._typed = [], []


def _thread(meta: Record) -> Thread:
    source = mapping(meta.get("source"))
    spawn = mapping(mapping(source.get("subagent")).get("thread_spawn"))
    parent = string(meta.get("parent_thread_id")) or string(spawn.get("parent_thread_id"))
    return Thread(string(meta.get("id")), parent, bool(parent) or "subagent" in source)


def _item(item: Record, calls: PendingCalls, fields: EventFields) -> Iterator[Event]:
    key = string(item.get("call_id"))
    tool = string(item.get("namespace")) + string(item.get("name"))
    match item.get("type"):
        case "message" if item.get("role") == "assistant":
            yield from messages.from_agent(text_of(item.get("content")), fields)
        case "message":
            yield from messages.boilerplate(text_of(item.get("content")), fields)
        case "reasoning":
            yield from messages.from_agent(text_of(item.get("summary")), fields, is_thought=True)
        case "function_call":
            calls.begin(key, tool, parsed(string(item.get("arguments"))), fields)
        case "custom_tool_call":
            calls.begin(key, tool, {"input": item.get("input")}, fields)
        case "local_shell_call":
            calls.begin(key, "local_shell", mapping(item.get("action")), fields)
        case "function_call_output" | "custom_tool_call_output":
            result = _result(text_of(item.get("output")), is_command=calls.is_command(key))
            yield from calls.finish(key, *result, fields)


def _result(output: str, *, is_command: bool) -> tuple[str, bool | None]:
    """Separate the output from its exit code, which comes in JSON or in a header, by release."""
    if (code := mapping(parsed(output).get("metadata")).get("exit_code")) is not None:
        return string(parsed(output).get("output")), code == 0
    if header := _HEADER.match(output):
        exited = _EXIT_CODE.search(header[0])
        return output[header.end() :], exited[1] == "0" if exited else None
    return output, outcome.verdict(output) if is_command else not _REFUSED.match(output)


def _usage(counts: Record, fields: EventFields) -> Usage:
    read, written = number(counts.get("input_tokens")), number(counts.get("output_tokens"))
    return Usage(input_tokens=read, output_tokens=written, **fields)
