"""Lays out `--help` as plain text: commands in sections, and options without Python's types."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, Literal

from typer.core import TyperCommand, TyperGroup

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: "Context") -> list[str]:
        return ["[OPTIONS]", *(label for label, _ in parameter_rows(self, "argument"))]

    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        _write_section(formatter, "Arguments", parameter_rows(self, "argument"))
        _write_section(formatter, "Options", parameter_rows(self, "option"))


class Group(TyperGroup):
    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        for title, commands in sections(self).items():
            rows = [(name, each.get_short_help_str(limit=200)) for name, each in commands.items()]
            _write_section(formatter, title, rows)
        _write_section(formatter, "Options", parameter_rows(self, "option"))


def sections(group: TyperGroup) -> dict[str, dict[str, Any]]:
    """Return a group's commands by name, under the titles and in the order of its help."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, command in group.commands.items():
        found[getattr(command, "rich_help_panel", None) or "Commands"][name] = command
    return found


def parameter_rows(command: Any, kind: Literal["argument", "option"]) -> list[tuple[str, str]]:
    """Return how each of a command's arguments or options is written, and what it means."""
    label = _argument_label if kind == "argument" else _option_label
    chosen = (each for each in command.params if each.param_type_name == kind)
    return [(label(each), _description(each)) for each in chosen]


def _argument_label(argument: Any) -> str:
    name = (argument.metavar or argument.name.upper()) + ("..." if argument.nargs != 1 else "")
    return name if argument.required else f"[{name}]"


def _option_label(option: Any) -> str:
    flags = ", ".join(sorted(option.opts, key=len))
    if option.is_flag:
        return flags
    return f"{flags} {option.metavar or max(option.opts, key=len).removeprefix('--').upper()}"


def _description(parameter: Any) -> str:
    choices, default = parameter.type_descriptor.choices, parameter.default
    sentences = [
        parameter.help,
        choices and f"One of: {', '.join(choices)}.",
        parameter.multiple and "May be repeated.",
        parameter.envvar and f"Also read from {parameter.envvar}.",
        default and parameter.show_default and f"Default: {_spoken(default)}.",
    ]
    return " ".join(filter(None, sentences))


def _spoken(default: object) -> str:
    return "the current folder" if str(default) == "." else str(default)


def _write_section(formatter: "HelpFormatter", title: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        with formatter.section(title):
            formatter.write_dl(rows)
