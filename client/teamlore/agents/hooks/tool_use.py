"""Which files an agent's tool call read or edited, and what it searched for."""

import os
import re

from teamlore.agents.hooks.events import Event

_FILE_TOOLS = (
    *("Read", "Edit", "MultiEdit", "Write", "NotebookEdit", "StrReplace"),
    *("read_file", "write_file", "replace"),
)
_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "path")
_READING_COMMANDS = ("cat", "sed", "head", "tail", "nl", "bat", "type", "get-content")
_SEARCH_TOOLS = ("Grep", "grep_search", "search_file_content")
_SEARCHING_COMMANDS = ("rg", "grep", "egrep", "ag", "ack", "select-string")
# The options of those commands whose value is not the pattern.
_TAKES_VALUE = ("-A", "-B", "-C", "-g", "-m", "-t", "-T", "--glob", "--type", "--include")
_MAX_FILES = 20
_COMMAND_CHARS = 5_000


def files_used(event: Event, root: str) -> list[str]:
    """Return the files that were read or edited, relative to the root and only within it."""
    files = []
    for name in _paths_named(event)[:_MAX_FILES]:
        file = os.path.realpath(os.path.join(event.folder, name))
        if os.path.normcase(file).startswith(os.path.normcase(os.path.join(root, ""))):
            files.append(os.path.relpath(file, root).replace(os.sep, "/"))
    return list(dict.fromkeys(files))


def search_pattern(event: Event) -> str | None:
    """Return what the files' text was searched for, by a tool or in the shell."""
    if event.tool_name in _SEARCH_TOOLS:
        pattern = event.tool_input.get("pattern")
        return pattern if isinstance(pattern, str) else None
    command = event.tool_input.get("command")
    for words, is_piped in _commands(command) if isinstance(command, str) else ():
        words = words[1:] if words[:2] == ["git", "grep"] else words
        if words[0].lower() in _SEARCHING_COMMANDS and not is_piped:
            for before, word in zip(words, words[1:], strict=False):  # noqa: RUF007
                if not word.startswith("-") and before not in _TAKES_VALUE:
                    return word
    return None


def _paths_named(event: Event) -> list[str]:
    if event.tool_name in _FILE_TOOLS:
        values = (event.tool_input.get(field) for field in _PATH_FIELDS)
        return [value for value in values if value and isinstance(value, str)]
    command = event.tool_input.get("command")
    if not isinstance(command, str):
        return []
    if "*** Begin Patch" in command:
        return re.findall(r"^\*\*\* (?:Add|Update) File: (.+?)\r?$", command, re.MULTILINE)
    # Codex has no tool for reading files. It uses the shell.
    readers = (words for words, _ in _commands(command) if words[0].lower() in _READING_COMMANDS)
    arguments = (word for words in readers for word in words[1:])
    return [word for word in arguments if os.path.isfile(os.path.join(event.folder, word))]


def _commands(line: str) -> list[tuple[list[str], bool]]:
    """Return the words of each command, and whether it reads the one before through a pipe."""
    commands: list[tuple[list[str], bool]] = [([], False)]
    for word in re.findall(r"\"[^\"]*\"|'[^']*'|[|;&\n]+|[^\s|;&]+", line[:_COMMAND_CHARS]):
        if word[0] in "|;&\n":
            commands.append(([], word == "|"))
        else:
            commands[-1][0].append(word.strip("\"'"))
    return [command for command in commands if command[0]]
