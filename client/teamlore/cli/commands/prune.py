"""`teamlore prune`."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from teamlore.cli.options import Json, text_or_stdin
from teamlore.cli.output import warn
from teamlore.sdk.pruning import Pruned, compaction
from teamlore.sdk.pruning.files import read_messages
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

app = typer.Typer()


@app.command(rich_help_panel="Agents")
def prune(
    window: Annotated[int, typer.Option(min=1, help="The model's context window, in tokens.")],
    file: Annotated[
        str | None,
        typer.Argument(help="A JSON list, a request body or JSON Lines. Or standard input."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a list of messages, compacted if it fills 85% of the window. Needs no server."""
    try:
        given = read_messages(_read(file))
        system = given.body.get("system") or given.body.get("instructions")
        tools = given.body.get("tools") or given.body.get("functions")
        pruned = compaction.prune(given.messages, window, system=system, tools=tools)
    except RecursionError:
        raise Invalid("The input is nested too deeply to be a list of messages.") from None
    # Written by `json`, which escapes the half characters that cut-off tool output often holds.
    print(json.dumps(msgspec.to_builtins(pruned)) if as_json else given.rewritten(pruned.messages))
    if not as_json:
        print(_summary(pruned), file=sys.stderr)
    if not pruned.fits:
        warn(f"what must stay takes {pruned.tokens_after:,} tokens; the window is {window:,}.")
        raise typer.Exit(1)


def _read(file: str | None) -> str:
    if file is None or file == "-":
        return text_or_stdin(file, "messages")
    try:
        return decode_text(Path(file).read_bytes(), file)
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}.") from None


def _summary(pruned: Pruned) -> str:
    share = (
        f"{pruned.tokens_after:,} tokens, {pruned.tokens_after / pruned.window:.0%} of the window"
    )
    if not pruned.removed:
        return f"{pruned.state}: {share}."
    saved: Counter[str] = Counter()
    for removal in pruned.removed:
        saved[removal.reason] += removal.tokens
    reasons = ", ".join(f"{tokens:,} {reason}" for reason, tokens in saved.most_common())
    return f"{pruned.state}: from {pruned.tokens_before:,} to {share}. Removed: {reasons}."
