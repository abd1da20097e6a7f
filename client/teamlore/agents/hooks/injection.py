"""Asks the server for the notes that an event calls for, and gives an agent each of them once."""

import os
import re
import time

from teamlore.agents.hooks import server
from teamlore.agents.hooks.events import COMPACTING, PROMPT, START, TOOL_USED, Event
from teamlore.agents.hooks.repository import Repository, path_within
from teamlore.agents.hooks.session import InjectionState, Session, redacted
from teamlore.instructions.sync.delivered import delivered_by_sync
from teamlore.local.state_files import name_for
from teamlore.sdk.connection import Connection
from teamlore_core import limits
from teamlore_core.privacy import without_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Claude Code and Codex cut a hook's output at 10,000 characters, and a token has at most seven.
_EVENT_TOKENS = 1_200
_PROMPT_TOKENS = 700
_FILE_TOKENS = 400
_SEARCH_TOKENS = 200

_QUERY_CHARS = 2_000
_PATTERN_CHARS = 200
# The server gives only a digest of a rule, and redacting more than this would slow the hook.
_RULE_CHARS = 10_000
_INJECTIONS_KEPT = 20
# The same event again within this time comes from a hook that was set up twice.
_DUPLICATE_SECONDS = 5
# Compression keeps the last 30% of a conversation and a summary. Trimming removes far less.
_COMPRESSED_FRACTION = 0.6

_COMMAND = r"\s*(?:/[\w:-]+(?:\s|$)|<(?:command-name|[\w-]*notification)>)"
_SMALL_TALK = (
    "a again ahead all and any carry continue cool do done fine go going good great hello hey hi "
    "is it just keep lgtm looks much next nice no nope now ok okay on perfect please proceed "
    "retry right so sounds stop sure thank thanks that the this try yeah yep yes you"
)

_FILE_TOOLS = (
    *("Read", "Edit", "MultiEdit", "Write", "NotebookEdit", "StrReplace"),
    *("read_file", "write_file", "replace"),
    *("read", "edit", "write"),
)
_PATH_FIELDS = ("file_path", "filePath", "notebook_path", "absolute_path", "path")
_READING_COMMANDS = ("cat", "sed", "head", "tail", "nl", "bat", "type", "get-content")
_SEARCH_TOOLS = ("Grep", "grep", "grep_search", "search_file_content")
_SEARCHING_COMMANDS = ("rg", "grep", "egrep", "ag", "ack", "select-string")
# The options of those commands whose value is not the pattern.
_TAKES_VALUE = ("-A", "-B", "-C", "-g", "-m", "-t", "-T", "--glob", "--type", "--include")
_MAX_FILES = 20
_COMMAND_CHARS = 5_000


class Injection:
    """Each reply is added to `context` at once, so that a later timeout does not lose it."""

    def __init__(
        self,
        event: Event,
        connection: Connection,
        repository: Repository,
        context: list[str],
        deadline: float,
    ) -> None:
        self._event, self._connection, self._repository = event, connection, repository
        self._context, self._deadline = context, deadline
        self._session = Session(event.agent)
        self._state = InjectionState(self._session, deadline)
        self._tokens_left = _EVENT_TOKENS
        self.last_reply: dict[str, Any] = {}

    def run(self) -> None:
        event, takes_context = self._event, self._event.hook.takes_context
        if event.kind == PROMPT and not takes_context:
            self._session.put("query", query_for(event.prompt))  # The next hook asks it.
        if not (takes_context or event.kind == COMPACTING):
            return
        with self._state as state:
            last, at = state.last_event
            if last == event.fingerprint() and abs(time.time() - at) < _DUPLICATE_SECONDS:
                return
            if self._was_compacted():
                state.reset()
            if not takes_context:
                return
            if escalation := self._session.pop("stuck"):
                self._context.append(escalation)
            self._ask_for_digest()
            self._ask_about_prompt()
            if event.kind == TOOL_USED:
                self._ask_about_files()
                self._ask_about_search()
            state.last_event = (event.fingerprint(), time.time())

    def _was_compacted(self) -> bool:
        event, state = self._event, self._state
        # Gemini CLI resumes a session without what the start hook gave it.
        is_lost = event.tool == "gemini" and event.source == "resume"
        is_restart = event.kind == START and (is_lost or event.source in ("compact", "clear"))
        if is_restart or event.kind == COMPACTING:
            state.window_tokens = 0
            return True
        # Gemini CLI has no event for automatic compression, but its requests shrink.
        before = state.window_tokens
        state.window_tokens = event.window_tokens() or before
        return state.window_tokens < before * _COMPRESSED_FRACTION

    def _ask_for_digest(self) -> None:
        """The digest is due at the start, and at the first chance after compaction or an error."""
        state = self._state
        if not state.briefed:
            # This is also when a tool reads its files, so a later sync has not reached it.
            synced = delivered_by_sync(self._event.tool, self._repository.root)
            state.delivered = list(dict.fromkeys(state.delivered + synced))
            self._ask(limits.DIGEST_TOKENS)
            state.briefed = True
        elif self._event.kind == START:
            # A resumed session still has its digest, but the task may have moved on.
            self._ask(limits.DIGEST_TOKENS, weights={"persistent": 0})

    def _ask_about_prompt(self) -> None:
        event = self._event
        if query := query_for(event.prompt) if event.kind == PROMPT else self._session.pop("query"):
            self._ask(_PROMPT_TOKENS, query=query)

    def _ask_about_files(self) -> None:
        if not (root := self._repository.root) or self._tokens_left < _FILE_TOKENS:
            return
        # A path can hold a secret, so only its digest is stored.
        asked = self._state.asked_about
        if files := [each for each in files_used(self._event, root) if name_for(each) not in asked]:
            rules = _rules_not_loaded(self._event, root, files)
            self._ask(_FILE_TOKENS, files=files, brief=True, rules=rules)
            asked.extend(map(name_for, files))

    def _ask_about_search(self) -> None:
        pattern = search_pattern(self._event)
        if pattern and (search := redacted(pattern, _PATTERN_CHARS)):
            self._ask(_SEARCH_TOKENS, search=search)

    def _ask(self, budget: int, **question: object) -> None:
        """Any prose in the `question` must be redacted already."""
        body = {
            "namespace": self._repository.namespace,
            "task": self._repository.task,
            "session": self._event.agent,
            "tool": self._event.tool,
            "budget": min(budget, self._tokens_left),
            "exclude": self._state.delivered[-limits.EXCLUDED_KEYS :],
        }
        reply = server.post(self._connection, "/v1/context", body | question, self._deadline)
        self._state.delivered += reply["delivered"]
        self._tokens_left -= reply["tokens"]
        self.last_reply = reply
        if not reply["text"]:
            return
        self._context.append(reply["text"])
        if not self._event.has_readable_log():
            # Without a log, only this tells capture that the agent is repeating a note.
            given = [*self._session.get("given").split("\n\n"), reply["text"]]
            self._session.put("given", "\n\n".join(given[-_INJECTIONS_KEPT:]))


def query_for(prompt: str) -> str:
    """Return the redacted start of a prompt, or "" for a slash command or small talk."""
    words = re.findall(r"\w\w+", without_private(prompt)[:_QUERY_CHARS].lower())
    if re.match(_COMMAND, prompt) or set(words) <= set(_SMALL_TALK.split()):
        return ""
    return redacted(prompt, _QUERY_CHARS)


def files_used(event: Event, root: str) -> list[str]:
    """Return the files that were read or edited, relative to the root and only within it."""
    paths = (path_within(root, event.folder, name) for name in _paths_named(event)[:_MAX_FILES])
    return list(dict.fromkeys(filter(None, paths)))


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
    command = event.tool_input.get("command") or event.tool_input.get("patchText")
    if not isinstance(command, str):
        return []
    if "*** Begin Patch" in command:
        return re.findall(r"^\*\*\* (?:Add|Update) File: (.+?)\r?$", command, re.MULTILINE)
    # Codex has no tool for reading files. It uses the shell.
    readers = (words for words, _ in _commands(command) if words[0].lower() in _READING_COMMANDS)
    arguments = (word for words in readers for word in words[1:])
    return [word for word in arguments if os.path.isfile(os.path.join(event.folder, word))]


def _commands(line: str) -> list[tuple[list[str], bool]]:
    """Return the words of each command, and whether it reads the one before through a pipe.

    Unlike the distiller's `shell`, this is quick to import and keeps PowerShell's backslashes.
    """
    commands: list[tuple[list[str], bool]] = [([], False)]
    for word in re.findall(r"\"[^\"]*\"|'[^']*'|[|;&\n]+|[^\s|;&]+", line[:_COMMAND_CHARS]):
        if word[0] in "|;&\n":
            commands.append(([], word == "|"))
        else:
            commands[-1][0].append(word.strip("\"'"))
    return [command for command in commands if command[0]]


def _rules_not_loaded(event: Event, root: str, files: list[str]) -> list[dict[str, str]]:
    """Return the instruction files that apply to the files, less those that the tool loads."""
    from teamlore.instructions.rules import applicable_rules

    rules = [
        {"path": rule["path"], "text": redacted(rule["text"], _RULE_CHARS)}
        for rule in applicable_rules(root, files)
        if not event.tool_loads(root, rule["path"])
    ]
    if not any("teamlore:begin" in rule["text"] for rule in rules):
        return rules
    # What sync wrote for another tool is memory, not a rule.
    from teamlore.instructions.block import without_block

    texts = ((rule["path"], without_block(rule["text"]).strip()) for rule in rules)
    return [{"path": path, "text": text} for path, text in texts if text]
