"""The commands that an agent ran, and notes on those that build, check and start the project."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from teamlore.agents.transcripts import outcome
from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.paths import Checkout
from teamlore.agents.transcripts.rules.note import Note
from teamlore.agents.transcripts.shell import Step, Words, program, steps_of, words_of
from teamlore_core.text import clip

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
_HOUSEKEEPING = re.compile(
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

_FACTS: dict[Purpose, str] = {
    "test": "Tests run with",
    "build": "The build runs with",
    "types": "Types are checked with",
    "lint": "The linter runs with",
    "serve": "The development server starts with",
    "install": "Dependencies install with",
}
_SOME_PASSED = re.compile(r"\b[1-9]\d* pass(?:ed|ing)\b")
_LISTENING = re.compile(r"\b(?:ready in|listening on|running (?:on|at) http)", re.IGNORECASE)
_WHOLE_INSTALL = re.compile(r"(?:install|ci|i|sync)(?: -\S+(?: \S*[./]\S*)?)*$")


@dataclass(frozen=True)
class Run:
    """One command that was run. `targets` are the files or tests to which it was narrowed.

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

    def covers(self, earlier: "Run") -> bool:
        """Say whether this run does all that an earlier one set out to do."""
        if self.purpose is None or earlier.purpose is None:
            return self.name == earlier.name
        ecosystems = {_ecosystem(self.name), _ecosystem(earlier.name)} - set(_ANY_ECOSYSTEM)
        has_targets = self.purpose == "install" or self.targets <= earlier.targets
        return self.purpose == earlier.purpose and len(ecosystems) <= 1 and has_targets


class EnvironmentFacts:
    """Notes each tool's first run that works, and its first on the whole project."""

    def __init__(self) -> None:
        self._noted: set[tuple[Purpose, str, bool]] = set()
        self._starting: Run | None = None

    def after_call(self, call: ToolCall, run: Run | None) -> Iterator[Note]:
        if run and run.purpose == "serve":
            self._starting = None if run.succeeded is False else run
        elif run and _has_worked(run, call):
            yield from self._fact(run)
        # A server runs in the background, and a later call fetches its output.
        if self._starting and call.action in ("shell", "other") and _LISTENING.search(call.output):
            yield from self._fact(self._starting)
            self._starting = None

    def _fact(self, run: Run) -> Iterator[Note]:
        if run.purpose is None:
            return
        tool = run.folder if run.purpose == "serve" else run.name.partition(" ")[0]
        is_narrowed = bool(run.targets)
        if not {(run.purpose, tool, False), (run.purpose, tool, is_narrowed)} & self._noted:
            self._noted.add((run.purpose, tool, is_narrowed))
            yield Note(kind="environment", content=f"{_FACTS[run.purpose]} {run}.")


def run_of(call: ToolCall, checkout: Checkout) -> Run | None:
    """Return None for housekeeping, a throwaway script, or a command of no use elsewhere."""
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
    succeeded = outcome.step_succeeded(steps, at, call.succeeded, call.output)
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
    """Return the words of what a step runs, and none for housekeeping such as `cd` or `git`."""
    words = _launched(words_of(_REDIRECTED.sub("", step.text).strip("() ")))
    return [] if words and _HOUSEKEEPING.fullmatch(words[0]) else words


def _working_step(steps: list[Step], programs: list[Words]) -> int | None:
    """Return the last step that does real work, and does not just filter another's output."""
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


def _has_worked(run: Run, call: ToolCall) -> bool:
    if run.purpose == "install":
        return bool(run.succeeded and _WHOLE_INSTALL.search(run.command))
    # Where only some tests fail, it is still the way to run them.
    passed = _SOME_PASSED.search(call.output) if run.purpose == "test" else None
    return bool(run.succeeded or (passed and passed[0] not in (call.command or "")))
