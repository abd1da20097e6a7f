"""The tutorial works as written: its commands run in a real shell, and print what it shows."""

import os
import re
import secrets
import subprocess
from itertools import takewhile
from pathlib import Path

from tests.harness import COMMAND, eventually

ROOT = Path(__file__).parents[1]
ID_OR_TOKEN = re.compile(r"\b(?:[0-9a-f]{16}|tlore_[0-9a-f]+)\b")
DATE_OR_SCORE = re.compile(r"\d{4}-\d\d-\d\d|(?<=score )[\d.]+")
END = "The command has ended."


def test_a_newcomer_can_follow_the_tutorial(server, tmp_path):
    eventually(lambda: not server.is_fetching_models(), 600)
    # Nothing else is inherited, so the tester's own agent settings are out of reach.
    environment = {
        "HOME": str(tmp_path),
        "PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}",
        "GIT_CONFIG_NOSYSTEM": "1",
        "TEAMLORE_DATA": str(server.data),
        "TEAMLORE_HOOK_SECONDS": "4",
        # As on a terminal, standard output and standard error then keep their order.
        "PYTHONUNBUFFERED": "1",
    }
    copied = {}  # The real value of each id and token that the page has shown.
    with start_bash(environment) as bash:
        for command, shown in steps(tutorial_for(server)):
            printed = run(bash, as_typed(command, copied))
            match = re.fullmatch(pattern_of(shown, copied), comparable(printed))
            assert match, f"$ {command}\n{printed}\nThe tutorial shows:\n{shown}"
            copied |= {name.removeprefix("_"): value for name, value in match.groupdict().items()}


def tutorial_for(server):
    """Return the page with this server's address, and with names that no other test uses."""
    page = (ROOT / "docs/tutorial.md").read_text()
    page = re.sub(r"\b(acme/parcels|sam|ci)\b", rf"\1-{secrets.token_hex(4)}", page)
    return page.replace("http://127.0.0.1:7420", server.url)


def steps(page):
    """Return each command of the page's console blocks, with the output shown below it."""
    blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", page))
    return [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", blocks)[1:]]


def as_typed(command, copied):
    return ID_OR_TOKEN.sub(lambda found: copied[found[0]], command)


def pattern_of(shown, copied):
    """Three dots match anything. An id or a token is captured when it is first shown."""
    pattern = ".*".join(re.escape(part.strip()) for part in comparable(shown).split("..."))
    for value in set(ID_OR_TOKEN.findall(shown)):
        first, *others = pattern.split(value)
        real = copied.get(value, ID_OR_TOKEN.pattern)
        pattern = f"{first}(?P<_{value}>{real})" + f"(?P=_{value})".join(others)
    return pattern


def comparable(output):
    return " ".join(DATE_OR_SCORE.sub("N", output).split())


def start_bash(environment):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        ["bash"], cwd=ROOT, env=environment, stdin=pipe, stdout=pipe, encoding="utf-8"
    )


def run(bash, command):
    bash.stdin.write(f"{{ {command}; }} </dev/null 2>&1; echo; echo '{END}'\n")
    bash.stdin.flush()
    return "".join(takewhile(lambda line: line.strip() != END, bash.stdout))
