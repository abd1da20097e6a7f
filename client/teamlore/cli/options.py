"""Arguments and options that several commands share, and input from the user."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

MemoryId = Annotated[str, Argument(metavar="ID", help="The memory's id.")]
Logs = Annotated[list[Path], Argument(metavar="LOG", help="A log file, or a folder of logs.")]
Namespace = Annotated[
    str | None,
    Option(
        "--namespace",
        "-n",
        envvar="TEAMLORE_NAMESPACE",
        help="The namespace to use instead of this repository's.",
    ),
]
TaskName = Annotated[str | None, Option(help="The task's name, if it is not the git branch's.")]
Limit = Annotated[int, Option(min=1, metavar="N", help="Show at most this many.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only errors.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")]


def text_or_stdin(given: str | None, what: str) -> str:
    """Return an argument's text, or standard input if the argument is `-` or left out."""
    if given not in (None, "-"):
        return str(given)
    if given is None and sys.stdin.isatty():
        raise Invalid(f"Give the {what} as an argument, or on standard input.")
    if typed := decode_text(sys.stdin.buffer.read(), "Standard input").strip():
        return typed
    raise Invalid(f"Standard input was empty; give the {what}.")


def read_file(name: str) -> bytes:
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise Invalid(f"Cannot read {name}: {error.strerror}.") from None


def confirm(question: str, yes: bool) -> None:
    """End the command unless the user agrees, now or with `--yes`."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise Invalid("Nothing was changed. Pass --yes to go ahead.")
    typer.confirm(question, abort=True, err=True)
