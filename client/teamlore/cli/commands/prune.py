"""`prune`: `teamlore.prune` for messages in a file."""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from typer import Argument, Exit, Option

from teamlore.cli import output
from teamlore.cli.options import read_file, text_or_stdin
from teamlore.cli.output import warn
from teamlore.sdk.pruning import Pruned, prune
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

_LIST_FIELDS = ("messages", "input")


@dataclass(frozen=True)
class MessageFile:
    """`body` is the request around the messages, if there is one."""

    messages: list[Any]
    body: dict[str, Any]
    is_lines: bool = False

    def rewritten(self, messages: list[Any]) -> str:
        """Return other messages in the form that these came in."""
        if self.is_lines:
            return "\n".join(map(json.dumps, messages))
        field = _list_field(self.body)
        return json.dumps({**self.body, field: messages} if field else messages, indent=2)


def prune_command(
    window: Annotated[
        int, Option(min=1, metavar="N", help="The model's context window, in tokens. Required.")
    ],
    file: Annotated[
        str | None,
        Argument(help="A JSON list, a request body or JSON Lines. If left out, stdin is read."),
    ] = None,
    keep_thinking: Annotated[bool, "Keep the thinking blocks that follow a cut."] = False,
) -> None:
    """Shorten a list of messages to fit a model's context window.

    The list is compacted once it fills 85% of the window, and printed in the form that it came in.
    Needs no server. Exits with 1 if it still does not fit.
    """
    try:
        given = read_messages(_read(file))
        system = given.body.get("system") or given.body.get("instructions")
        tools = given.body.get("tools") or given.body.get("functions")
        pruned = prune(
            given.messages, window, system=system, tools=tools, keep_thinking=keep_thinking
        )
    except RecursionError:
        raise Invalid("The input is nested too deeply to be a list of messages.") from None
    # Unlike msgspec, `json` can write the lone surrogates that cut-off tool output often holds.
    if output.as_json:
        print(json.dumps(msgspec.to_builtins(pruned)))
    else:
        print(given.rewritten(pruned.messages))
        print(_summary(pruned), file=sys.stderr)
    if not pruned.fits:
        warn(f"what must stay takes {pruned.tokens_after:,} tokens; the window is {window:,}.")
        raise Exit(1)


def read_messages(text: str) -> MessageFile:
    values = _json_values(text)
    if not values:
        raise Invalid("The input is empty; give a JSON list of messages, a request or JSON Lines.")
    first = values[0]
    if len(values) == 1 and isinstance(first, list):
        return MessageFile(first, {})
    if len(values) == 1 and isinstance(first, dict) and not first.keys() & {"role", "type"}:
        if field := _list_field(first):
            return MessageFile(first[field], first)
        raise Invalid("The request has no list under `messages` or `input`.")
    return MessageFile(values, {}, is_lines=True)


def _list_field(body: dict[str, Any]) -> str | None:
    return next((name for name in _LIST_FIELDS if isinstance(body.get(name), list)), None)


def _json_values(text: str) -> list[Any]:
    decoder, values, position = json.JSONDecoder(), [], 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Invalid(f"The input is not JSON or JSON Lines. {error}.") from None
        values.append(value)
    return values


def _read(file: str | None) -> str:
    if file is None or file == "-":
        return text_or_stdin(file, "messages")
    return decode_text(read_file(file), file)


def _summary(pruned: Pruned) -> str:
    after = pruned.tokens_after
    share = f"{after:,} tokens, {after / pruned.window:.0%} of the window"
    if not pruned.removed:
        return f"{pruned.state}: {share}."
    saved: Counter[str] = Counter()
    for removal in pruned.removed:
        saved[removal.reason] += removal.tokens
    reasons = ", ".join(f"{tokens:,} {reason}" for reason, tokens in saved.most_common())
    return f"{pruned.state}: from {pruned.tokens_before:,} to {share}. Removed: {reasons}."
