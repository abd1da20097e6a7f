"""Codex's logs: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from urllib.parse import unquote

from teamlore.agents.transcripts import outcome
from teamlore.agents.transcripts.events import Event, EventFields, Usage
from teamlore.agents.transcripts.paths import slashed
from teamlore.agents.transcripts.readers import messages
from teamlore.agents.transcripts.readers.records import Record, parsed, records, timestamp
from teamlore.agents.transcripts.readers.tool_calls import PendingCalls

_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original|Total)\b.*\n)+Output:\n?"
)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
_REFUSED = re.compile(
    r"(?:Script|apply_patch verification) failed|failed (?:in|to) |.{0,30}rejected by user"
)
_LINES_TO_META = 20

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_FIELD = rf"""\s*+["']?(step|status)["']?\s*+:\s*+({_STRING})\s*+,?"""
_STEP = re.compile(rf"\s*+\{{{_FIELD}{_FIELD}\s*+\}}\s*+,?\s*+")
_PLAN_START = re.compile(r"""\bplan["']?\s*+:\s*+\[""")


def recognises(line: str) -> bool:
    record = parsed(line)
    return record.get("type") in _TYPES and "payload" in record


def thread_of(lines: Iterable[str]) -> tuple[str, str]:
    """Return a rollout's id, and its parent's if it is a sub-agent's and names one."""
    start = (record for _, record in records(islice(lines, _LINES_TO_META)))
    meta = next((record for record in start if record.get("type") == "session_meta"), Record())
    return meta.child("payload").string("id"), _parent(meta.child("payload"))


def read(lines: Iterable[str]) -> Iterator[Event]:
    """Read the response items. The `event_msg` records add counts, typing and scripts' calls."""
    calls, turn, fields = PendingCalls(), _UsersTurn(), EventFields()
    counted: object = None
    direct: set[str] = set()
    for line, record in records(lines):
        payload = record.child("payload")
        fields |= EventFields(line=line, at=timestamp(record.string("timestamp")))
        match record.get("type"):
            case "session_meta":
                # A forked sub-agent's rollout goes on with a copy of its parent's, this record too.
                is_sub_agent = bool(_parent(payload)) or "subagent" in payload.child("source")
                fields.setdefault("in_subagent", is_sub_agent)
                fields["session"] = payload.string("id") or None
                fields["cwd"] = slashed(payload.string("cwd")) or None
                yield from messages.boilerplate(payload.text("base_instructions"), fields)
            case "turn_context":
                fields["cwd"] = slashed(payload.string("cwd")) or fields.get("cwd")
            case "response_item" if payload.get("role") == "user":
                turn.add(payload.texts("content"), fields)
            case "event_msg" if payload.get("type") in ("user_message", "item_completed"):
                turn.note_event(payload)
                yield from _from_script(payload.child("item"), direct, fields)
            case "response_item":
                direct.add(payload.string("call_id"))
                yield from turn.end() if payload.get("role") != "developer" else ()
                yield from _item(payload, calls, fields)
            case "compacted":
                yield from turn.end()
                yield from messages.boilerplate(payload.string("message"), fields)
            case "event_msg" if payload.get("type") == "token_count":
                if (info := payload.child("info")) and info != counted:
                    counted = info
                    yield _usage(info.child("last_token_usage"), fields)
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

    def note_event(self, event: Record) -> None:
        item = event.child("item")
        if event.get("type") != "user_message" and item.get("type") != "UserMessage":
            return
        text = event.string("message") or item.text("content")
        self._typed += filter(None, ["".join(text.split())])
        self._has_events = True

    def end(self) -> Iterator[Event]:
        for blocks, fields in self._messages:
            text = "".join("".join(blocks).split())
            is_typed = not self._has_events or any(typed in text for typed in self._typed)
            yield from messages.from_user(blocks, fields, is_generated=not is_typed)
        self._messages, self._typed = [], []


def _parent(meta: Record) -> str:
    spawn = meta.child("source").child("subagent").child("thread_spawn")
    return meta.string("parent_thread_id") or spawn.string("parent_thread_id")


def _item(item: Record, calls: PendingCalls, fields: EventFields) -> Iterator[Event]:
    key = item.string("call_id")
    tool = item.string("namespace") + item.string("name")
    match item.get("type"):
        case "message" if item.get("role") == "assistant":
            yield from messages.from_agent(item.text("content"), fields)
        case "message":
            yield from messages.boilerplate(item.text("content"), fields)
        case "reasoning":
            yield from messages.from_agent(item.text("summary"), fields, is_thought=True)
        case "function_call":
            calls.begin(key, tool, parsed(item.string("arguments")), fields)
        case "custom_tool_call":
            calls.begin(key, tool, Record(input=item.get("input")), fields)
            if tool == "exec" and (plan := _plan_in(item.string("input"))):
                calls.begin(f"{key} plan", "update_plan", plan, fields)
        case "local_shell_call":
            calls.begin(key, "local_shell", item.child("action"), fields)
        case "function_call_output" | "custom_tool_call_output":
            result = _result(item.text("output"), is_command=calls.is_command(key))
            yield from calls.finish(key, *result, fields)
            yield from calls.finish(f"{key} plan", "", result[1], fields)


def _from_script(item: Record, direct: set[str], fields: EventFields) -> Iterator[Event]:
    """Newer models call tools from a script, and such a call has no response item of its own."""
    if item.string("id") in direct:
        return
    succeeded = {"completed": True, "failed": False}.get(item.string("status"))
    match item.get("type"):
        case "CommandExecution":
            folder = _path_of(item.string("cwd"))
            tool, arguments = "exec_command", Record(command=item.get("command"), workdir=folder)
            output = item.string("aggregated_output")
            succeeded = None if item.get("exit_code") is None else item["exit_code"] == 0
        case "FileChange":
            patch = "".join(f"*** Update File: {path}\n" for path in item.child("changes"))
            tool, arguments = "apply_patch", Record(input=patch)
            output, succeeded = item.string("stdout", "stderr"), bool(succeeded)
        case "McpToolCall":
            tool = f"mcp__{item.string('server')}__{item.string('tool')}"
            arguments, output = item.child("arguments"), item.child("result").text("content")
        case _:
            return
    calls = PendingCalls()
    calls.begin("", tool, arguments, fields)
    yield from calls.finish("", output, succeeded, fields)


def _path_of(location: str) -> str:
    """A folder is given as a path or as a `file:` URL, by release."""
    if not location.startswith("file://"):
        return location
    return re.sub(r"^/(?=[A-Za-z]:/)", "", unquote(location.removeprefix("file://")))


def _result(output: str, *, is_command: bool) -> tuple[str, bool | None]:
    """Separate the output from its exit code, which comes in JSON or in a header, by release."""
    if (code := parsed(output).child("metadata").get("exit_code")) is not None:
        return parsed(output).string("output"), code == 0
    if header := _HEADER.match(output):
        exited = _EXIT_CODE.search(header[0])
        return output[header.end() :], exited[1] == "0" if exited else None
    return output, outcome.verdict(output) if is_command else not _REFUSED.match(output)


def _usage(counts: Record, fields: EventFields) -> Usage:
    read, written = counts.number("input_tokens"), counts.number("output_tokens")
    return Usage(input_tokens=read, output_tokens=written, **fields)


def _plan_in(script: str) -> Record | None:
    """Return the arguments of the last `update_plan`, which the log records only in the script."""
    _, called, rest = script.rpartition("tools.update_plan(")
    if not (called and (start := _PLAN_START.search(rest))):
        return None
    steps, at = [], start.end()
    while found := _STEP.match(rest, at):
        steps.append({found[1]: _unquoted(found[2]), found[3]: _unquoted(found[4])})
        at = found.end()
    return Record(plan=steps) if steps and rest.startswith("]", at) else None


def _unquoted(literal: str) -> str:
    return parsed(f'{{"text": {literal}}}').string("text") or literal[1:-1].replace("\\'", "'")
