"""`teamlore analyze`: where an agent's tokens went, according to its logs."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from msgspec import Struct, field

from teamlore.agents.transcripts.events import Boilerplate, Event, Prompt, Reply, ToolCall, Usage
from teamlore_core.redaction import redact_credentials
from teamlore_core.text import count_tokens

Use = Literal["task", "navigation", "rediscovery", "boilerplate"]
USES: tuple[Use, ...] = get_args(Use)

_WHOLE_FILE = (1, 2**31)
_LOOKUPS_SHOWN = 10


class Lookup(Struct):
    what: str
    times: int


class Analysis(Struct, kw_only=True):
    """`tokens` counts each text once. `billed_input` is the provider's count, with resending."""

    logs: int = 0
    tokens: dict[Use, int] = field(default_factory=lambda: dict.fromkeys(USES, 0))
    billed_input: int = 0
    billed_output: int = 0
    reads_before_first_edit: int = 0
    lookups: int = 0
    memory_calls: int = 0
    memory_injections: int = 0
    memory_tokens: int = 0
    repeated_lookups: list[Lookup] = field(default_factory=list)


def analyze(logs: Iterable[Iterable[Event]]) -> Analysis:
    """Analyze logs as one run, oldest first: what one looked up, the next rediscovers."""
    run = _Run()
    for log in logs:
        run.add(list(log))
    repeated = (Lookup(*each) for each in run.asked.most_common(_LOOKUPS_SHOWN) if each[1] > 1)
    run.analysis.repeated_lookups = list(repeated)
    return run.analysis


class _Run:
    def __init__(self) -> None:
        self.analysis = Analysis()
        self.asked: Counter[str] = Counter()
        # What has been seen and has not changed since.
        self._lines_read: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._searches: set[tuple[str, tuple[str, ...]]] = set()

    def add(self, events: Sequence[Event]) -> None:
        analysis = self.analysis
        calls = [each for each in events if isinstance(each, ToolCall)]
        edited = {path for call in calls if call.action == "edit" for path in call.paths}
        actions = [*(call.action for call in calls), "edit"]
        analysis.logs += 1
        analysis.reads_before_first_edit += actions[: actions.index("edit")].count("read")
        for event in events:
            if isinstance(event, ToolCall):
                size = count_tokens(event.arguments) + count_tokens(event.output)
                analysis.tokens[self._use_of(event, edited)] += size
                analysis.memory_calls += event.action == "memory"
                analysis.memory_tokens += size if event.action == "memory" else 0
            elif isinstance(event, Boilerplate):
                size = count_tokens(event.text)
                analysis.tokens["boilerplate"] += size
                analysis.memory_injections += event.kind == "notes"
                analysis.memory_tokens += size if event.kind == "notes" else 0
            elif isinstance(event, Prompt | Reply):
                analysis.tokens["task"] += count_tokens(event.text)
            elif isinstance(event, Usage):
                analysis.billed_input += event.input_tokens
                analysis.billed_output += event.output_tokens

    def _use_of(self, call: ToolCall, edited: set[str]) -> Use:
        if call.action == "edit":
            for path in call.paths:
                self._lines_read.pop(path, None)
        if call.action not in ("read", "search"):
            return "navigation" if call.action == "memory" else "task"
        self.analysis.lookups += 1
        self.asked.update(map(redact_credentials, _described(call)))
        if self._is_repeat(call):
            return "rediscovery"
        is_needed = call.action == "read" and edited.intersection(call.paths)
        return "task" if is_needed else "navigation"

    def _is_repeat(self, call: ToolCall) -> bool:
        if call.succeeded is False:
            return False
        if call.action == "search" or not call.paths:
            search = (call.pattern or call.command or call.arguments, call.paths)
            was_made = search in self._searches
            self._searches.add(search)
            return was_made
        first, last = call.line_range or _WHOLE_FILE
        was_read = all(
            any(start <= first and last <= end for start, end in self._lines_read[path])
            for path in call.paths
        )
        for path in call.paths:
            self._lines_read[path].append((first, last))
        return was_read


def _described(call: ToolCall) -> list[str]:
    paths = [path.removeprefix(posixpath.join(call.cwd or "/", "")) for path in call.paths]
    if call.pattern:
        return [f"search {call.pattern}"]
    return [f"{'read' if call.action == 'read' else 'list'} {path}" for path in paths]
