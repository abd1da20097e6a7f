"""Lists the commands, loads the one that is run, and turns errors into exit codes."""

import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial, wraps
from importlib import import_module
from importlib.metadata import entry_points
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, NamedTuple, NoReturn, get_args

import typer

from teamlore.cli import output
from teamlore.cli.help import Command, Group
from teamlore_core import __version__
from teamlore_core.errors import TeamloreError

# For each section of the help: the modules of `cli.commands`, and the commands in each. Several
# words are a group and its subcommands: "job list show" is `job list` and `job show`.
# The command `job list` is the function `job_list_command`, and its docstring is its help.
_COMMANDS = {
    "Everyday commands": {
        "recall": ["recall"],
        "memories": ["save"],
        "code": ["why"],
        "check": ["check"],
        "imports": ["import docs git code"],
        "pulls": ["import pulls"],
        "transcripts": ["import transcript"],
        "inbox": ["inbox"],
        "login": ["browse"],
    },
    "Getting set up": {
        "login": ["login", "init", "health"],
        "agents": ["setup", "status"],
        "doctor": ["doctor"],
    },
    "Reading and changing memories": {
        "recall": ["search", "list", "show", "history", "impact"],
        "code": ["find", "confirm"],
        "memories": ["edit", "forget", "link", "unlink", "pin", "unpin"],
        "check": ["dismiss"],
        "rules": ["rule add list try remove"],
        "usage": ["mark", "report"],
    },
    "Working with agents": {
        "context": ["context", "checkpoint", "promote", "review"],
        "tasks": ["task start update show list next fail close"],
        "sync": ["sync"],
        "migrate": ["migrate"],
        "analyze": ["analyze"],
        "prune": ["prune"],
        "agents": ["hook", "mcp"],
    },
    "Administration": {
        "accounts": [
            "user add list disable enable admin",
            "token create rotate list revoke",
            "namespace list create rename delete grant revoke members default-role",
            "audit",
        ],
        "jobs": ["job list show cancel retry", "reindex"],
        "archives": ["export", "backup", "restore"],
    },
}
_GROUPS = {
    "import": "Import all that this repository has, or one kind of source.",
    "rule": "Add, list and try the rules that can stop a change.",
    "task": "Record a task's progress, so that anyone can resume it.",
    "user": "Add, list and disable people and bots.",
    "token": "Issue, rotate and revoke tokens.",
    "namespace": "Manage namespaces and who may use them.",
    "job": "Follow, cancel and retry background jobs.",
}
# The module of the command that a group runs when no subcommand is named.
_DEFAULTS = {"import": "repository"}
_EPILOG = """Run `teamlore COMMAND --help` for a command's options. Every command takes --json.

The server is the one in TEAMLORE_URL and TEAMLORE_TOKEN, or else the one from `teamlore login`,
or else one that runs on this machine."""

_Json = Annotated[bool, typer.Option("--json", help="Print the result, or the error, as JSON.")]


class _Listed(NamedTuple):
    """A command as `_COMMANDS` lists it."""

    section: str
    module: str
    words: list[str]


def run_command() -> None:
    # Keep httpx from importing its own command line, which is slow and which it can do without.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its ANSI code page, and an old console cannot show every letter.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        build(sys.argv[1:])(prog_name="teamlore")
    except TeamloreError as error:
        _fail(error)
    except OSError as error:
        subject = error.filename or "A file, or the current folder,"
        _fail(TeamloreError(f"{subject} cannot be used: {error.strerror or error}."))


def build(arguments: Sequence[str] = ()) -> typer.Typer:
    """Return the application. If `arguments` name a command, it is the only one loaded.

    Loading them all takes longer than most commands do. Help, completion and typos need all.
    """
    app = typer.Typer(
        cls=Group,
        help="Teamlore is a team's memory for coding agents, people and CI bots.",
        epilog=_EPILOG,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_global_options)
    if "--version" in arguments[:1]:
        return app
    commands = list(_client_commands())
    named = [each for each in commands if each.words == list(arguments[: len(each.words)])]
    server_commands = {} if named else _server_commands()
    if not (arguments and arguments[0] in server_commands):
        _add_client_commands(app, named or commands)
    for name, command in server_commands.items():
        app.command(name, cls=Command, rich_help_panel="Server")(command)
    return app


def _client_commands() -> Iterator[_Listed]:
    for section, modules in _COMMANDS.items():
        for module, entries in modules.items():
            for first, *subcommands in map(str.split, entries):
                for words in [[first, each] for each in subcommands] or [[first]]:
                    yield _Listed(section, module, words)


def _add_client_commands(app: typer.Typer, commands: list[_Listed]) -> None:
    groups: dict[str, typer.Typer] = {}
    for section, module, words in commands:
        function, first = _loaded(module, words), words[0]
        if first not in _GROUPS:
            app.command(first, cls=Command, rich_help_panel=section)(function)
            continue
        if first not in groups:
            groups[first] = _group(first, with_default=len(commands) > 1)
            app.add_typer(groups[first], name=first, rich_help_panel=section)
        groups[first].command(words[1], cls=Command)(function)


def _group(name: str, *, with_default: bool) -> typer.Typer:
    if with_default and name in _DEFAULTS:
        default = _loaded(_DEFAULTS[name], [name])
        return typer.Typer(cls=Group, callback=default, invoke_without_command=True)
    return typer.Typer(cls=Group, help=_GROUPS[name], no_args_is_help=True)


def _loaded(module: str, words: list[str]) -> Callable[..., None]:
    name = "_".join([*words, "command"]).replace("-", "_")
    return _with_options(getattr(import_module(f"teamlore.cli.commands.{module}"), name))


def _server_commands() -> dict[str, Callable[..., None]]:
    """Return `serve` and its relatives, if the server is installed."""
    server = typer.Typer()
    for entry_point in entry_points(group="teamlore.commands"):
        entry_point.load()(server)
    added = server.registered_commands
    return {each.name or each.callback.__name__: each.callback for each in added if each.callback}


def _with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--json`, and an option for each key of its `**options: Unpack[...]`."""

    @wraps(command)
    def run(*, as_json: bool, **arguments: Any) -> None:
        output.as_json = as_json
        command(**arguments)

    keyword = partial(Parameter, kind=Parameter.KEYWORD_ONLY, default=None)
    parameters = list(signature(command).parameters.values())
    if parameters and parameters[-1].kind is Parameter.VAR_KEYWORD:
        (options,) = get_args(parameters.pop().annotation)
        parameters += [keyword(key, annotation=of) for key, of in options.__annotations__.items()]
    parameters.append(keyword("as_json", annotation=_Json, default=False))
    parameters = list(map(_spelled_out, parameters))
    # Typer reads both of these.
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _spelled_out(parameter: Parameter) -> Parameter:
    """Turn `dry_run: Annotated[bool, "Help."]` into the option `--dry-run`, with that help."""
    match get_args(parameter.annotation):
        case (value_type, str(help_text), *metavar):
            flag = f"--{parameter.name.replace('_', '-')}"
            option = typer.Option(flag, help=help_text, metavar="".join(metavar) or None)
            return parameter.replace(annotation=Annotated[value_type, option])
    return parameter


def _print_version(asked: bool) -> None:
    if asked:
        print(f"teamlore {__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _fail(error: TeamloreError) -> NoReturn:
    if "--json" in sys.argv:  # The error may be from before the options were read.
        print(json.dumps({"error": type(error).__name__, "detail": str(error)}))
    output.warn(str(error), label="Error")
    sys.exit(output.EXIT_CODES.get(type(error), 1))
