"""Assembles the commands, and turns errors into messages and exit codes."""

import io
import json
import sys
from importlib.metadata import entry_points
from typing import Annotated, NoReturn

import typer

from teamlore.cli import agents, browsing, hooks, mapping, reindexing
from teamlore.cli.commands import agents as wiring
from teamlore.cli.commands import (
    analyze,
    archives,
    check,
    code,
    context,
    doctor,
    jobs,
    login,
    memories,
    migrate,
    namespaces,
    prune,
    recall,
    sync,
    tasks,
    transcripts,
    users,
)
from teamlore.cli.commands import imports as importing
from teamlore.cli.output import warn
from teamlore_core import __version__, errors

EXIT_CODES: dict[type[errors.TeamloreError], int] = {
    errors.Invalid: 2,
    errors.TooLarge: 2,
    errors.NotFound: 3,
    errors.Unauthorized: 4,
    errors.Forbidden: 4,
    errors.Unavailable: 5,
    errors.TooManyRequests: 5,
}


def build() -> typer.Typer:
    app = typer.Typer(
        help="A team's memory for coding agents, people and CI bots.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for module in (login, memories, recall, browsing, reindexing, archives, doctor):
        app.add_typer(module.app)
    for module in (
        code,
        check,
        context,
        prune,
        analyze,
        wiring,
        hooks,
        agents,
        sync,
        migrate,
    ):
        app.add_typer(module.app)
    app.add_typer(tasks.app, name="task", rich_help_panel="Agents")
    imports = typer.Typer(help="Read a source into memories.", no_args_is_help=True)
    for module in (importing, transcripts, mapping):
        imports.add_typer(module.app)
    app.add_typer(imports, name="import")
    app.add_typer(jobs.app, name="job")
    app.add_typer(users.user_app, name="user", rich_help_panel="Administration")
    app.add_typer(users.token_app, name="token", rich_help_panel="Administration")
    app.add_typer(namespaces.app, name="namespace", rich_help_panel="Administration")
    app.add_typer(namespaces.audit_app)
    for entry_point in entry_points(group="teamlore.commands"):
        entry_point.load()(app)
    return app


def run_command() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Old Windows consoles cannot show every letter.
            stream.reconfigure(errors="replace")
    try:
        build()(prog_name="teamlore")
    except errors.TeamloreError as error:
        _fail(error)
    except OSError as error:
        subject = error.filename or "A file, or the current folder,"
        _fail(errors.TeamloreError(f"{subject} cannot be used: {error.strerror or error}."))


def _fail(error: errors.TeamloreError) -> NoReturn:
    if "--json" in sys.argv:
        print(json.dumps({"error": type(error).__name__, "detail": str(error)}))
    warn(str(error), label="Error")
    sys.exit(EXIT_CODES.get(type(error), 1))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"teamlore {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass
