"""A command that was run: what for, and how it ended."""

import re
from dataclasses import dataclass
from typing import Literal

from teamlore.agents.transcripts import outcome
from teamlore.agents.transcripts.checkout import Checkout
from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.exit_status import Step, has_succeeded, steps_of
from teamlore.agents.transcripts.shell import Words, pipelines, program
from teamlore_core.sentences import clip

Purpose = Literal["test", "build", "types", "lint", "serve", "install"]

_LAUNCHER = re.compile(
    r"(?:\w+=\S* |(?:sudo|env|time|nohup|xvfb-run|npx|bunx|uvx|node|bash|sh) |timeout \d+\w? "
    r"|(?:uv|poetry|pipenv|pdm|hatch) run |(?:bundle|pnpm|npm) exec |(?:python[\d.]*|py) (?:-m )?"
    r"|--?(?:y|yes|frozen|no-sync) )*"
)
_SCRIPT = r"(?:npm|pnpm|yarn|bun|deno|make|just|task|cargo|go|dotnet|mvnw?|gradlew?|mix|rake|swift)"
_RUNS = rf"{_SCRIPT}(?: \S+){{0,4}}? "
_PURPOSES: dict[Purpose, str] = {
    "install": r"(?:npm|pnpm|yarn|bun|pip3?|uv|uv pip|poetry|bundle|composer) "
    r"(?:install|ci|i|add|sync)",
    "test": rf"{_RUNS}(?:tests?|nextest|verify)|pytest|unittest|tox|nox|jest|vitest|mocha|rspec"
    r"|phpunit|ctest|(?:playwright|manage\.py|rails|bazel) test|(?:run.)?tests?\.sh",
    "types": rf"{_RUNS}type-?check|tsc|mypy|pyright|cargo check",
    "lint": rf"{_RUNS}(?:lint|clippy|vet|check)|eslint|ruff check|flake8|pylint|rubocop"
    r"|golangci-lint|biome|pre-commit run",
    "build": rf"{_RUNS}(?:build|compile|package)|(?:next|vite|docker|bazel) build|cmake --build"
    r"|make(?: -\S+)*$|build\.sh",
    "serve": rf"{_RUNS}(?:dev|start|serve)|next dev|vite|uvicorn|flask run|manage\.py runserver",
}
_ECOSYSTEMS = {
    "javascript": "npm pnpm yarn bun deno jest vitest mocha playwright tsc eslint biome next vite",
    "python": "pip pip3 uv poetry pytest unittest tox nox manage.py mypy pyright ruff flake8",
}
_ANY_ECOSYSTEM = ("make", "just", "task")
_CHORES = re.compile(
    r"cd|ls|pwd|echo|printf|yes|cat|mkdir|touch|rm|cp|mv|git|gh|sleep|p?kill|ps|lsof|which|open|wait"
    r"|head|tail|grep|rg|sed|awk|find|wc|tree|diff|curl|jq|test|true|source|\.|export|set|exit|:"
)
_TRIMMED = re.compile(r"^(?:cd (?:\"[^\"]*\"|'[^']*'|\S+) *(?:&&|;) *)+| *2>&1")
_SHELL_OPTIONS = re.compile(r"^set -[-\w ]+(?:&&|;) *")
_REDIRECTED = re.compile(r"(?: +[12&]?>>? *[^\s'\"]+)+$")
# The status of a condition or a loop is not that of what it ran.
_COMPOUND = re.compile(r"(?:if|for|while|until|case|!) |\w+=\"?(?:\$\(|`)")
_TARGET = re.compile(r"(?!\./\.\.\.$|\./?$)[^-=][^=]*(?:[/*]|::|\.[a-z]{1,4}$).*")
_SELECTING = ("-k", "-t", "-run", "--grep", "--filter", "--ignore", "--deselect")
_INQUIRIES = {"--version", "--help", "-h", "--collect-only", "-c", "-lc", "-e", "-"}
_COMMAND_CHARS, _LINE_CHARS = 200, 2_000
_ERROR_CHARS = 160


@dataclass(frozen=True)
class Run:
    """`targets` are the files or tests to which it was narrowed.

    `succeeded` is None if the log does not tell. `error` is set if it failed and said why.
    """

    command: str
    folder: str
    name: str
    purpose: Purpose | None
    targets: frozenset[str]
    succeeded: bool | None
    error: str | None

    def __str__(self) -> str:
        return f"`{self.command}`" + (f" in {self.folder}/" if self.folder else "")

    @property
    def is_check(self) -> bool:
        return self.purpose in ("test", "build", "types", "lint")

    def stands_for(self, earlier: "Run") -> bool:
        """Whether this does all that an earlier run set out to do."""
        if self.purpose is None or earlier.purpose is None:
            return self.name == earlier.name
        ecosystems = {_ecosystem(self.name), _ecosystem(earlier.name)} - set(_ANY_ECOSYSTEM)
        covers = self.purpose == "install" or self.targets <= earlier.targets
        return self.purpose == earlier.purpose and len(ecosystems) <= 1 and covers


def run_of(call: ToolCall, checkout: Checkout) -> Run | None:
    """Return None for a chore, a throwaway script, or a command that is of no use elsewhere."""
    line = _TRIMMED.sub("", (call.command or "").strip())
    if "\n" in line or len(line) > _LINE_CHARS or outcome.was_not_run(call.output):
        return None
    steps = steps_of(line)
    programs = [_program_of(step) for step in steps]
    at = _working_step(steps, programs)
    if at is None or _INQUIRIES & set(programs[at]) or any(_COMPOUND.match(s.text) for s in steps):
        return None
    end = next(step.end for step in steps[at:] if step.then != "&&")
    command = checkout.shortened(_REDIRECTED.sub("", _SHELL_OPTIONS.sub("", line[:end].strip())))
    folder = checkout.relative(call.workdir) if call.workdir else ""
    if folder is None or len(command) > _COMMAND_CHARS or checkout.scrubbed(command) != command:
        return None
    words = programs[at]
    succeeded = has_succeeded(steps, at, call.succeeded, call.output)
    error = outcome.error_line(call.output) if succeeded is False else None
    if question := outcome.open_question(call.output):
        succeeded, error = False, f"no answer to: {question}"
    selects = any(word.partition("=")[0] in _SELECTING for word in words)
    return Run(
        command=command,
        folder=folder,
        name=" ".join([word for word in words if word[:1] != "-"][:2]),
        purpose=_purpose(words),
        targets=frozenset(words[1:] if selects else filter(_TARGET.fullmatch, words[1:])),
        succeeded=succeeded,
        error=error and clip(checkout.scrubbed(error), _ERROR_CHARS),
    )


def _program_of(step: Step) -> Words:
    """Return the words of what a step runs, and none for a chore."""
    parsed = pipelines(_REDIRECTED.sub("", step.text).strip("() "))
    words = _launched(parsed[0][0]) if parsed else []
    return [] if words and _CHORES.fullmatch(words[0]) else words


def _working_step(steps: list[Step], programs: list[Words]) -> int | None:
    """Return the last that is no chore, and no filter of an earlier one's output."""
    working, is_filter = None, False
    for at, (step, words) in enumerate(zip(steps, programs, strict=True)):
        if words and (not is_filter or _purpose(words)):
            working = at
        is_filter = step.is_piped and (is_filter or bool(words))
    return working


def _launched(words: Words) -> Words:
    """Return the program that does the work, and its arguments, without what only starts it."""
    first = next((n for n, word in enumerate(words) if "=" not in word), 0)
    line = " ".join([program(words), *words[first + 1 :]]) + " "
    launched = _LAUNCHER.sub("", line, count=1).split()
    return [program(launched), *launched[1:]] if launched else []


def _purpose(words: Words) -> Purpose | None:
    line = " ".join(words)
    fitting = (name for name, form in _PURPOSES.items() if re.match(rf"(?:{form})(?![\w.])", line))
    return next(fitting, None)


def _ecosystem(name: str) -> str:
    tool = name.partition(" ")[0]
    return next((each for each, tools in _ECOSYSTEMS.items() if tool in tools.split()), tool)
