"""Splits a shell command, and tells from its words whether it reads, searches or edits files."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, pairwise, takewhile

from teamlore.agents.transcripts.events import ToolCall
from teamlore.agents.transcripts.paths import resolved

Words = list[str]

_READERS = {"cat", "head", "tail", "nl", "sed", "less", "bat", "wc", "get-content"}
_TEXT_SEARCHES = {"rg", "grep", "egrep", "fgrep", "ag", "ack", "select-string"}
_NAME_SEARCHES = {"find", "fd", "ls", "tree", "dir", "get-childitem"}
_IGNORED = {"cd", "echo", "printf", "pwd", "true"}
_TAKES_VALUE = {"-A", "-B", "-C", "-m", "-g", "-t", "-T", "-f", "-e", "--glob", "--type"}
_TAKES_VALUE |= {"--include", "--exclude", "--exclude-dir", "--max-count", "--context"}
_AS_MODULE = (["-m", "teamlore"], ["run", "teamlore"])

# Quotations, escapes and redirections are matched too, so that no operator is found in them.
_OPERATOR = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|(&&|\|\||\|&?|[;&\n])\s*""")
_HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(?:^\s*\2\s*$|\Z)", re.DOTALL | re.M)
_DISCARDED = re.compile(r"\s[12&]?>\s*(?:&[12]|/dev/null|\$null)")
_ASSIGNMENT = re.compile(r"\w+=")
_PATCHED = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_PRINTED_LINES = re.compile(r"(\d{1,9}),(\d{1,9})p")
_LONGEST_PARSED = 4_000


@dataclass(frozen=True)
class Step:
    """One program with its arguments, the offset at which it ends, and the operator after it."""

    text: str
    end: int
    then: str

    @property
    def is_piped(self) -> bool:
        return self.then in ("|", "|&")


def steps_of(line: str) -> list[Step]:
    steps, start = [], 0
    for found in _OPERATOR.finditer(line):
        if found[1]:
            steps.append(Step(line[start : found.start()].strip(), found.start(), found[1]))
            start = found.end()
    return [*steps, Step(line[start:].strip(), len(line), "")]


def words_of(step: str) -> Words:
    """Split a step's text as the shell does. There are no words if a quotation is not closed."""
    lexer = shlex.shlex(_DISCARDED.sub("", step), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return []


def classify(call: ToolCall) -> ToolCall:
    """Return a shell call as a read, a search or an edit, if that is all that it does."""
    command = call.command or ""
    pipes = _pipelines(command)
    for words, *_ in takewhile(lambda pipe: program(pipe[0]) == "cd", pipes):
        call = replace(call, workdir=resolved(words[-1] if words[1:] else "~", call.workdir))
    if "*** Begin Patch" in command:
        return replace(call, action="edit", paths=patched_files(command, call.workdir))
    pipes = [pipe for pipe in pipes if program(pipe[0]) not in _IGNORED or _files_written(pipe[-1])]
    programs = list(chain(*pipes))
    if any(program(words) == "teamlore" or words[1:3] in _AS_MODULE for words in programs):
        return replace(call, action="memory")
    if not pipes:
        return call
    if all(written := [_files_written(pipe[-1]) for pipe in pipes]):
        return replace(call, action="edit", paths=_resolved(chain(*written), call))
    if len(pipes) == 1 and (restored := _files_restored(programs[0])):
        return replace(call, action="edit", paths=_resolved(restored, call), reverts=True)
    return _as_lookup(call, programs) if all(map(_is_read_only, pipes)) else call


def program(words: Words) -> str:
    name = next(dropwhile(_ASSIGNMENT.match, words), "")
    return name.rpartition("/")[2].lower().removesuffix(".exe")


def patched_files(patch: str, cwd: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolved(path.strip(), cwd) for path in _PATCHED.findall(patch)))


def _pipelines(command: str) -> list[list[Words]]:
    """Split a command into pipelines, and those into the words of each program."""
    text = _HEREDOC.sub(r"\3", command).replace("\\\n", " ")
    found: list[list[Words]] = [[]]
    for step in steps_of(text[:_LONGEST_PARSED]):
        found[-1].append(words := words_of(step.text))
        if step.text and not words:
            return []
        if not step.is_piped:
            found.append([])
    return [pipe for pipe in found if pipe and all(pipe)]


def _as_lookup(call: ToolCall, programs: list[Words]) -> ToolCall:
    first = programs[0][1:] if program(programs[0]) == "git" else programs[0]
    if program(first) in _TEXT_SEARCHES and "--files" not in first:
        pattern, *places = _after("-e", first)[:1] + _operands(first) or [""]
        paths = _resolved(places, call)
        return replace(call, action="search", pattern=pattern, in_text=True, paths=paths)
    if program(first) not in _READERS:
        names = "|".join(_after("-name", first) + _after("-iname", first))
        places = list(takewhile(lambda word: word[:1] not in "-(!", first[1:])) or _operands(first)
        return replace(call, action="search", pattern=names or None, paths=_resolved(places, call))
    readers = [words for words in programs if program(words) in _READERS]
    files = [path for words in readers for path in _files_read(words)]
    shown = _PRINTED_LINES.search(call.command or "")
    line_range = (int(shown[1]), int(shown[2])) if shown else None
    return replace(call, action="read", paths=_resolved(files, call), line_range=line_range)


def _is_read_only(pipe: list[Words]) -> bool:
    first = pipe[0]
    looks = program(first) in _READERS | _TEXT_SEARCHES | _NAME_SEARCHES
    acts = any(_files_written(words) or {"-delete", "rm", "mv"} & set(words) for words in pipe)
    return (looks or first[:2] in (["git", "grep"], ["git", "ls-files"])) and not acts


def _files_written(words: Words) -> list[str]:
    """Return the files that a program does nothing but write."""
    if program(words) == "sed" and any(word.startswith("-i") for word in words):
        return [word for word in _operands(words) if word][1:]
    is_plain = program(words) in ("cat", "echo", "printf")
    return _after(">", words) + _after(">>", words) if is_plain else []


def _files_restored(words: Words) -> list[str]:
    if words[:2] == ["git", "restore"] and "--staged" not in words:
        return _operands(words[1:])
    if words[:2] == ["git", "checkout"] and "--" in words:
        return words[words.index("--") + 1 :]
    return []


def _files_read(words: Words) -> list[str]:
    operands = [word for word in _operands(words) if not word.lstrip("+").isdecimal()]
    return operands[1:] if program(words) == "sed" and "-e" not in words else operands


def _operands(words: Words) -> list[str]:
    pairs = pairwise(words)
    return [word for before, word in pairs if word[:1] != "-" and before not in _TAKES_VALUE]


def _after(flag: str, words: Words) -> list[str]:
    return [word for before, word in pairwise(words) if before == flag]


def _resolved(paths: Iterable[str], call: ToolCall) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolved(path, call.workdir) for path in paths if path))
