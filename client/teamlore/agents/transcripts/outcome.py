"""Whether a command succeeded, judged by its exit status and its output, and why it did not."""

import re
from itertools import takewhile

from teamlore.agents.transcripts.shell import Step
from teamlore_core.quoting import without_frames
from teamlore_core.redaction import redact

_PIPEFAIL = re.compile(r"set [-\w ]*-\w*o pipefail")
_ECHOED = re.compile(r"(?:echo|printf) (.*?)\$(?:\?|\{PIPESTATUS\[0\]\})")

_REDRAW = re.compile(r"\x1b\[\d*G|\r")
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")
_NOISE = re.compile(r"(?:npm |\(node:\d+\) )?\w*(?:warn|notice)|exit code \d+$", re.IGNORECASE)
_QUESTION = re.compile(r"\? [^›»]+|.*(?:\[y/n\]|\(y/n\)|proceed\? \(y\)):?$", re.IGNORECASE)
_SETUP_FAULT = re.compile(
    r"not found|no such file|no module named|(?:cannot|can't|could not|unable to) "
    r"(?:find|resolve|connect|load|import|open|locate)|not recognized|denied|refused|in use"
    r"|missing|not (?:set|installed|supported|permitted)|unsupported|incompatible|requires"
    r"|out of memory|timed out|unrecognized|unknown (?:option|flag|command)|deadlock|is locked",
    re.IGNORECASE,
)
# The most specific comes first.
_ERRORS = (
    re.compile(r"^E {2,}[\w.]+:|^\W{0,3}[\w.]*[a-z](?:Error|Exception)\b(?: \[\w+\])?:"),
    re.compile(r"\b(?:error|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: *\S", re.IGNORECASE),
    _SETUP_FAULT,
    re.compile(r"^E {2,}\S|\bERR[_!]|\bpanicked\b|^\S+:\d+(?::\d+)?: \S"),
    re.compile(r"\b(?:errors?|fail|failed|failure|invalid)\b", re.IGNORECASE),
)
_FAILED = re.compile(r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^FAIL|BUILD FAIL", re.M)
_COMPLAINED = re.compile(
    r"^(?:ERROR|Traceback|npm (?:ERR!|error)|panic:|Killed|Segmentation fault|make.*\*\*\* )"
    r"|\b(?:error|fatal)(?:\[\w+\]| [A-Z]+\d+)?: |\b\w*(?:Error|Exception)(?: \[\w+\])?: |ERR_"
    r"|not found$|command not found|No module named|No such file|Permission denied"
    r"|is not recognized as|Cannot find module|Missing script|ELIFECYCLE",
    re.MULTILINE,
)
_PASSED = re.compile(
    r"\b[1-9]\d* (?:passed|passing)\b|\b[1-9]\d* (?:examples?|tests?|runs),.* 0 failures"
    r"|^(?:OK(?: \(.*)?$|ok\s+\S+\s+(?:\d|\(cached)|PASS\b|Passed!|(?:#|ℹ) fail 0$)"
    r"|BUILD SUCCESS|Build succeeded|[Cc]ompiled successfully|\bbuilt in \d|^Finished .*target"
    r"|^All checks passed|^Success: no issues|\b(?:Found|with) 0 errors|^0 errors"
    r"|^Successfully (?:built|installed)|^(?:added|Installed) \d+ packages?|^Done in \d",
    re.MULTILINE,
)
_NOT_RUN = re.compile(
    r"<tool_use_error>|doesn't want to proceed|interrupted by user|rejected by user"
    r"|Permission (?:to use|for this)|requires approval|hook error|failed in sandbox"
)
_VARYING = re.compile(
    r"^E {2,}|\(\d+,\d+\)|(?<=[a-z]):\d+:\d+|(?<=[a-z]):\d+(?=: )| at 0x[0-9a-f]+"
    r"| in \d[\d.]*m?s\b|\d{4}-\d\d-\d\d[T ][\d:.,]+Z? ?|^=+ | =+$"
)
_LINE_CHARS = 1_000
_LINES = 400


def step_succeeded(steps: list[Step], at: int, status: bool | None, output: str) -> bool | None:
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
    return verdict("\n".join(each for each in output.split("\n") if each not in printed))


def verdict(output: str) -> bool | None:
    """Say whether a program worked, where no exit status does. Silence is not success."""
    text = "\n".join(_lines(output))
    if _FAILED.search(text):
        return False
    has_passed, has_complained = bool(_PASSED.search(text)), bool(_COMPLAINED.search(text))
    return None if has_passed == has_complained else has_passed


def error_line(output: str) -> str | None:
    """Return the line that best names the error, without times and positions that vary."""
    lines = _lines(output)
    found = (line for pattern in _ERRORS for line in lines if pattern.search(line))
    line = next(found, None)
    return line and redact(_VARYING.sub("", line).strip())


def open_question(output: str) -> str | None:
    """Return the question at which a program stopped because nobody could answer."""
    asked = _QUESTION.match("".join(_lines(output)[-1:]))
    return asked and redact(asked[0].removeprefix("? ").strip())


def was_not_run(output: str) -> bool:
    return _NOT_RUN.search(output[:_LINE_CHARS]) is not None


def is_setup_fault(error: str) -> bool:
    return _SETUP_FAULT.search(error) is not None


def _is_its_status(steps: list[Step], at: int, status: bool) -> bool:
    """Say whether the line's exit status is this step's, as it is not in `pytest | tail`."""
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


def _lines(output: str) -> list[str]:
    lines = _REDRAW.sub("\n", without_frames(output)).split("\n")
    ends = lines[:_LINES] + lines[_LINES:][-_LINES:]
    plain = (_ESCAPE.sub("", line).strip() for line in ends if len(line) <= _LINE_CHARS)
    return [line for line in plain if line and not _NOISE.match(line)]
