"""Decides what to ask the server on an event, and keeps an agent from being told it twice."""

import time

from teamlore.agents.hooks import prompts, server
from teamlore.agents.hooks.compaction import has_forgotten
from teamlore.agents.hooks.events import COMPACTING, PROMPT, START, TOOL_USED
from teamlore.agents.hooks.instructions import rules_not_loaded
from teamlore.agents.hooks.payloads import Event
from teamlore.agents.hooks.repository import Place
from teamlore.agents.hooks.session import Session, Told
from teamlore.agents.hooks.tool_use import files_in_play, search_pattern
from teamlore.instructions.sync.delivered import delivered_by_sync
from teamlore.local.disk import name_for
from teamlore.sdk.connection import Connection
from teamlore_core import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A token is at most seven characters, and Claude Code and Codex show 10,000 of a hook's.
_EVENT_TOKENS = 1_200
_DIGEST_TOKENS = 700
_PROMPT_TOKENS = 500
_FILE_TOKENS = 400
_SEARCH_TOKENS = 200
_PATTERN_CHARS = 200
_FRAMES_KEPT = 20
# Within this time, the same event again comes from a hook that is wired twice.
_ECHO_SECONDS = 5


class Injection:
    """Each `_ask_…` is one reason to give context. What they get is added to `context` at once."""

    def __init__(
        self,
        event: Event,
        connection: Connection,
        place: Place,
        context: list[str],
        deadline: float,
    ) -> None:
        self._event, self._connection, self._place = event, connection, place
        self._context, self._deadline = context, deadline
        self._session = Session(event.agent)
        self._room = _EVENT_TOKENS
        self.last_reply: dict[str, Any] = {}

    def run(self) -> None:
        event, wire = self._event, self._event.wire
        if wire.moment == PROMPT and not wire.takes_context:
            self._session.leave("query", prompts.query_for(event.prompt))
        if not (wire.takes_context or wire.moment == COMPACTING):
            return
        with Told(self._session, self._deadline) as told:
            last, at = told.last_event
            if last == event.fingerprint() and abs(time.time() - at) < _ECHO_SECONDS:
                return
            if has_forgotten(event, told):
                told.forget()
            if wire.takes_context:
                if stop := self._session.take("stuck"):
                    self._context.append(stop)
                self._ask_for_digest(told)
                self._ask_about_prompt(told)
                self._ask_about_files(told)
                self._ask_about_search(told)
                told.last_event = (event.fingerprint(), time.time())

    def _ask_for_digest(self, told: Told) -> None:
        """It is due at the start, and else at the first chance after a compaction or a failure."""
        if not told.briefed:
            # This is also when a tool reads its files, so a later sync has not reached it.
            synced = delivered_by_sync(self._event.tool, self._place.root)
            told.delivered = list(dict.fromkeys(told.delivered + synced))
            self._ask(told, _DIGEST_TOKENS)
            told.briefed = True
        elif self._event.wire.moment == START:
            # A resumed session still has its digest, but the task may have moved on.
            self._ask(told, _DIGEST_TOKENS, weights={"persistent": 0})

    def _ask_about_prompt(self, told: Told) -> None:
        if self._event.wire.moment == PROMPT:
            query = prompts.query_for(self._event.prompt)
        else:
            query = self._session.take("query")
        if query:
            self._ask(told, _PROMPT_TOKENS, query=query)

    def _ask_about_files(self, told: Told) -> None:
        if self._event.wire.moment != TOOL_USED or not (root := self._place.root):
            return
        in_play = files_in_play(self._event, root)
        files = [each for each in in_play if name_for(each) not in told.asked_about]
        if not files or self._room < _FILE_TOKENS:
            return
        rules = _users_own(rules_not_loaded(self._event, root, files))
        self._ask(told, _FILE_TOKENS, files=files, brief=True, rules=rules)
        told.asked_about += map(name_for, files)  # A path can hold a secret.

    def _ask_about_search(self, told: Told) -> None:
        pattern = search_pattern(self._event) if self._event.wire.moment == TOOL_USED else None
        if pattern and (safe := prompts.safe(pattern, _PATTERN_CHARS).strip()):
            self._ask(told, _SEARCH_TOKENS, search=safe)

    def _ask(self, told: Told, budget: int, **question: object) -> None:
        """Any prose in the `question` must be redacted already."""
        asker = {"task": self._place.task, "session": self._event.agent, "tool": self._event.tool}
        body = {"namespace": self._place.namespace, **asker, **question}
        exclude = told.delivered[-limits.EXCLUDED_KEYS :]
        body |= {"budget": min(budget, self._room), "exclude": exclude}
        reply = server.post(self._connection, "/v1/context", body, self._deadline)
        told.delivered = told.delivered + reply["delivered"]
        self._room -= reply["tokens"]
        self.last_reply = reply
        if reply["text"]:
            self._context.append(reply["text"])
            self._keep_against_echoes(reply["text"])

    def _keep_against_echoes(self, text: str) -> None:
        """Without a log, only this tells capture that a reply repeats what was recalled."""
        if not self._event.has_readable_log():
            frames = [*self._session.text("given").split("\n\n"), text]
            self._session.leave("given", "\n\n".join(frames[-_FRAMES_KEPT:]))


def _users_own(rules: list[dict[str, str]]) -> list[dict[str, str]]:
    """What sync wrote for another tool is memory, not a rule."""
    if not any("teamlore:begin" in rule["text"] for rule in rules):
        return rules
    from teamlore.instructions.block import without_block

    texts = ((rule["path"], without_block(rule["text"]).strip()) for rule in rules)
    return [{"path": path, "text": text} for path, text in texts if text]
