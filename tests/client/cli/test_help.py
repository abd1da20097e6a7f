"""What `--help` shows, and how little a command loads."""

import re
import subprocess
import sys

import pytest
import typer.main
from typer.testing import CliRunner

from teamlore.cli.main import build


def commands(group=None, path=()):
    group = group or typer.main.get_command(build())
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def help_of(*words):
    arguments = [*words, "--help"]
    return CliRunner().invoke(build(arguments), arguments, catch_exceptions=False).stdout


def test_the_help_opens_with_the_everyday_commands_and_ends_with_the_servers():
    titles = re.findall(r"^(\w.*):\n  (\S+)", help_of(), re.MULTILINE)
    assert titles[0] == ("Everyday commands", "recall") and titles[-2] == ("Server", "serve")


def test_every_command_takes_json_and_explains_itself():
    for words, command in commands():
        assert command.help and any("--json" in each.opts for each in command.params), words
        assert all(each.help.endswith(".") for each in command.params), words
        assert not re.search(r"<(bool|str|int|float|list|path)", help_of(*words)), words


def test_an_option_is_shown_with_its_choices_and_its_default():
    shown = " ".join(help_of("check").split())
    assert "--format FORMAT How to print the findings. One of: text, json, markdown" in shown
    assert "sarif. Default: text. --links-only Print" in shown


def test_a_flag_is_named_after_its_parameter_and_has_no_opposite():
    flags = dict(commands())["check",].params
    (links_only,) = (each for each in flags if each.name == "links_only")
    assert (links_only.opts, links_only.secondary_opts) == (["--links-only"], [])


def test_a_mistyped_command_gets_a_suggestion():
    for typo, meant in ((["recal"], "recall"), (["job", "cancle"], "cancel")):
        assert f"Did you mean '{meant}'" in CliRunner().invoke(build(typo), typo).output


@pytest.mark.parametrize(("command", "loaded"), [("list", ["recall"]), ("serve", [])])
def test_a_command_loads_no_module_of_another(command, loaded):
    code = f"import sys, teamlore.cli.main as m; m.build(['{command}']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "teamlore.cli.main" in printed
    assert re.findall(r"teamlore\.cli\.commands\.(\w+)", printed) == loaded
