"""Whether a program in a command line succeeded, which the line's exit status may not say."""

import re
from dataclasses import dataclass
from itertools import takewhile

from teamlore.agents.transcripts import outcome

# Quotations, escapes and redirections are matched too, so that no operator is found in them.
_OPERATOR = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|(&&|\|\||\|&?|;|&)""")
_PIPEFAIL = re.compile(r"set [-\w ]*-\w*o pipefail")
_ECHOED = re.compile(r"(?:echo|printf) (.*?)\$(?:\?|\{PIPESTATUS\[0\]\})")


@dataclass(frozen=True)
class Step:
    """One program with its arguments, from `start` to `end` of the line, and the next operator."""

    text: str
    start: int
    end: int
    then: str

    @property
    def is_piped(self) -> bool:
        return self.then in ("|", "|&")


def steps_of(line: str) -> list[Step]:
    steps, start = [], 0
    for found in _OPERATOR.finditer(line):
        if found[1]:
            steps.append(Step(line[start : found.start()].strip(), start, found.start(), found[1]))
            start = found.end()
    return [*steps, Step(line[start:].strip(), start, len(line), "")]


def has_succeeded(steps: list[Step], at: int, status: bool | None, output: str) -> bool | None:
    """Judge `steps[at]` by the line's `status` if that is its own, and else by the output.

    None means that neither tells.
    """
    if status is None:
        return None
    if _is_its_status(steps, at, status):
        return status
    if (echoed := _echoed_status(steps, at, output)) is not None:
        return echoed == 0
    # What the line prints by itself, as with `|| echo passed`, is no evidence.
    printed = " ".join(step.text for step in steps[at + 1 :])
    return outcome.verdict("\n".join(each for each in output.split("\n") if each not in printed))


def _is_its_status(steps: list[Step], at: int, status: bool) -> bool:
    earlier = takewhile(lambda step: step.is_piped, reversed(steps[:at]))
    first = at - len(list(earlier))
    if status and first and steps[first - 1].then == "||":
        return False  # It may not have run.
    if steps[at].is_piped and not (status and any(_PIPEFAIL.match(s.text) for s in steps[:at])):
        return False
    rest = steps[at:-1] if steps[-1].text or steps[-2].then != ";" else steps[at:-2]
    return all(step.then == "&&" or (status and step.is_piped) for step in rest)


def _echoed_status(steps: list[Step], at: int, output: str) -> int | None:
    """Read what `; echo "exit: $?"` printed."""
    last = next(n for n in range(at, len(steps)) if not steps[n].is_piped)
    echo = _ECHOED.match(steps[last + 1].text) if steps[last].then in (";", "||") else None
    if echo is None or (last != at and echo[0].endswith("?")):
        return None
    label = re.escape(re.sub("[\"']", "", echo[1]).strip())
    codes = re.findall(rf"^ *{label} *(\d{{1,3}})\b\W*$", output, re.MULTILINE)
    return int(codes[-1]) if codes else None
