"""Search traces: what was looked for, and where it was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.paths import Checkout, resolved
from teamlore.agents.transcripts.rules.note import Note

_HIT = re.compile(
    r"((?:[A-Za-z]:)?[^\s:*][^:*\t]{0,300}?\.\w{1,12}|\S{0,300}file)(?::(\d+))?(?::(.*))?"
)
_NUMBERED = re.compile(r"(\d+):(.*)")
_DEFINES = (
    r"\b(?:def|class|function|fn|func|type|interface|struct|enum|trait)\s+(?:\([^)]*\) *)?(\w+)"
    r"|^(?:(?:export|pub|const|let|var|static) )*(\w+) *(?::[^=]+)?="
)
_PROSE = re.compile(r"\.(?:md|rst|txt|adoc)$|(?:^|/)(?:tests?|__tests__)/|[._](?:test|spec)\.")
_WORD = re.compile(r"\w{3,}")
_PATTERN_CHARS = 80
_FEW_FILES = 3
_CALLS_TO_FOLLOW_UP = 4
_HITS = 500


@dataclass(frozen=True)
class _Hit:
    file: str
    line: str | None
    defines: bool

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass
class _Search:
    pattern: str
    hits: dict[str, _Hit]
    calls_since: int = 0


class SearchTraces:
    """A search counts if it has few hits, or once the agent opens one of its many hits."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._open: list[_Search] = []

    def after_call(self, call: ToolCall, files: list[str]) -> Iterator[Note]:
        for search in self._open:
            search.calls_since += 1
            if opened := [search.hits[file] for file in files if file in search.hits]:
                search.calls_since = _CALLS_TO_FOLLOW_UP
                yield _trace(search.pattern, opened)
        self._open = [each for each in self._open if each.calls_since < _CALLS_TO_FOLLOW_UP]
        pattern = call.pattern or ""
        is_question = len(pattern) <= _PATTERN_CHARS and _WORD.search(pattern)
        if call.in_text and call.succeeded and is_question:
            yield from self._searched(call, pattern)

    def _searched(self, call: ToolCall, pattern: str) -> Iterator[Note]:
        found = sorted(self._hits(call, pattern), key=lambda each: not each.defines)
        hits: dict[str, _Hit] = {}
        for hit in found:
            hits.setdefault(hit.file, hit)
        code = [hit for hit in hits.values() if not _PROSE.search(hit.file)]
        definitions = [hit for hit in code if hit.defines]
        is_within_a_file = any(self._checkout.relative(path) in hits for path in call.paths)
        if is_within_a_file and len(hits) == 1 and len(found) > 1 and not definitions:
            return
        # A plain word also matches where it means something else.
        answer = definitions or ([] if pattern.isalpha() and pattern.islower() else code)
        if 0 < len(answer) <= _FEW_FILES:
            yield _trace(pattern, answer)
        else:
            self._open.append(_Search(pattern, {hit.file: hit for hit in code} or hits))

    def _hits(self, call: ToolCall, pattern: str) -> Iterator[_Hit]:
        for line in call.output.splitlines()[:_HITS]:
            if (numbered := _NUMBERED.fullmatch(line)) and len(call.paths) == 1:
                path, number, text = call.paths[0], numbered[1], numbered[2]
            elif (hit := _HIT.fullmatch(line)) and (hit[2] or _is_path(hit[1])):
                path, number, text = resolved(hit[1], call.workdir), hit[2], hit[3] or ""
            else:
                continue
            if file := self._checkout.source_file(path):
                names = {"".join(groups) for groups in re.findall(_DEFINES, text[:200])}
                yield _Hit(file, number, bool(names & set(_WORD.findall(pattern))))


def _is_path(text: str) -> bool:
    """Tell a file's name from a line of context, which grep prints as `path-12-text`."""
    return not re.search(r"[\s(=]|\.\w+-\d+-|^\d+-", text)


def _trace(pattern: str, hits: list[_Hit]) -> Note:
    # Parallel searches list their files in any order.
    ordered = sorted(hits, key=str)[:_FEW_FILES]
    content = f'Search for "{pattern}": found in {", ".join(map(str, ordered))}'
    return Note(kind="trace", content=content, files=tuple(hit.file for hit in ordered))
