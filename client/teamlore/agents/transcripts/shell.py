"""Tells from a shell command's words whether it reads, searches or edits files."""

import re
import shlex
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile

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

_HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(?:^\s*\2\s*$|\Z)", re.DOTALL | re.M)
_DISCARDED = re.compile(r"\s[12&]?>\s*(?:&[12]|/dev/null|\$null)")
_ASSIGNMENT = re.compile(r"\w+=")
_PATCHED = re.compile(r"^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_PRINTED_LINES = re.compile(r"(\d{1,9}),(\d{1,9})p")
_LONGEST_PARSED = 4_000


def classify(call: ToolCall) -> ToolCall:
    """Return a shell call as a read, a search or an edit, if that is all that it does."""
    steps = pipelines(call.command or "")
    for words, *_ in takewhile(lambda step: program(step[0]) == "cd", steps):
        call = replace(call, workdir=resolved(words[-1] if words[1:] else "~", call.workdir))
    if "*** Begin Patch" in (call.command or ""):
        return replace(call, action="edit", paths=patched_files(call.command or "", call.workdir))
    steps = [step for step in steps if program(step[0]) not in _IGNORED or _files_written(step[-1])]
    programs = [words for step in steps for words in step]
    if any(program(words) == "teamlore" or words[1:3] in _AS_MODULE for words in programs):
        return replace(call, action="memory")
    if not steps:
        return call
    if all(_files_written(step[-1]) for step in steps):
        paths = [path for step in steps for path in _files_written(step[-1])]
        return replace(call, action="edit", paths=_resolved(paths, call))
    if len(steps) == 1 and (restored := _files_restored(steps[0][0])):
        return replace(call, action="edit", paths=_resolved(restored, call), reverts=True)
    if all(_is_read_only(step) for step in steps):
        return _as_lookup(call, programs)
    return call


def pipelines(command: str) -> list[list[Words]]:
    """Split a command into pipelines, and those into the words of each program."""
    text = _DISCARDED.sub("", _HEREDOC.sub(r"\3", command)).replace("\\\n", " ")
    lexer = shlex.shlex(text[:_LONGEST_PARSED], posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[list[Words]] = [[[]]]
    try:
        for word in lexer:
            if word == "|":
                found[-1].append([])
            elif word and not word.strip(";&|\n"):
                found.append([[]])
            else:
                found[-1][-1].append(word)
    except ValueError:
        return []
    return [each for each in found if all(each)]


def program(words: Words) -> str:
    name = next(dropwhile(_ASSIGNMENT.match, words), "")
    return name.rpartition("/")[2].lower().removesuffix(".exe")


def patched_files(patch: str, cwd: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolved(path.strip(), cwd) for path in _PATCHED.findall(patch)))


def _as_lookup(call: ToolCall, programs: list[Words]) -> ToolCall:
    first = programs[0][1:] if program(programs[0]) == "git" else programs[0]
    if program(first) in _TEXT_SEARCHES and "--files" not in first:
        pattern, *places = _after("-e", first)[:1] + _operands(first) or [""]
        paths = _resolved(places, call)
        return replace(call, action="search", pattern=pattern, in_text=True, paths=paths)
    if program(first) not in _READERS:
        names = _after("-name", first) + _after("-iname", first)
        places = list(takewhile(lambda word: word[:1] not in "-(!", first[1:])) or _operands(first)
        pattern = "|".join(names)
        return replace(
            call, action="search", pattern=pattern or None, paths=_resolved(places, call)
        )
    readers = [words for words in programs if program(words) in _READERS]
    files = [path for words in readers for path in _files_read(words)]
    shown = _PRINTED_LINES.search(call.command or "")
    line_range = (int(shown[1]), int(shown[2])) if shown else None
    return replace(call, action="read", paths=_resolved(files, call), line_range=line_range)


def _is_read_only(step: list[Words]) -> bool:
    first = step[0]
    looks = program(first) in _READERS | _TEXT_SEARCHES | _NAME_SEARCHES
    acts = any(_files_written(words) or {"-delete", "rm", "mv"} & set(words) for words in step)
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


def _resolved(paths: list[str], call: ToolCall) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolved(path, call.workdir) for path in paths if path))
