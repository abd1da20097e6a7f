"""A hook's life: read the event, act on it, and exit 0 in time whatever happens."""

import json
import os
import sys
import time

_LARGEST_PAYLOAD = 64 * 1024 * 1024

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


def run_hook(arguments: list[str]) -> "NoReturn":
    try:
        if output := _output(arguments, time.monotonic()):
            sys.stdout.write(json.dumps(output) + "\n")
            sys.stdout.flush()
    finally:
        # Any other status can block a prompt, and a thread may still be waiting for something.
        os._exit(0)


def _output(arguments: list[str], started: float) -> "dict[str, Any]":
    from teamlore.agents.hooks.deadline import finish_by, in_all, patience
    from teamlore.agents.hooks.handling import handle
    from teamlore.agents.hooks.payloads import Answer, find_wire, read_event
    from teamlore.agents.hooks.server_state import record_error

    def act() -> None:
        if event := read_event(arguments[0], wire, _read_payload()):
            handle(event, answer, started + patience())

    answer, doing = Answer(), " ".join(["hook", *arguments[:2]])
    try:
        wire = find_wire(arguments)
    except Exception as error:
        record_error(doing, error)
        return {}
    try:
        finish_by(started + in_all(), act)
    except Exception as error:
        record_error(doing, error)
    return answer.for_tool(arguments[0], wire)


def _read_payload() -> "dict[str, Any]":
    """Read until the JSON is whole, as the pipe may stay open."""
    from teamlore.agents.hooks.payloads import parse_payload
    from teamlore_core.errors import Invalid

    data = bytearray()
    while len(data) < _LARGEST_PAYLOAD and (chunk := os.read(0, 1024 * 1024)):
        data += chunk
        could_be_whole = chunk.rstrip(b" \t\r\n\0").endswith(b"}")
        if could_be_whole and (payload := parse_payload(bytes(data))) is not None:
            return payload
    raise Invalid("Standard input did not hold a JSON object.")
