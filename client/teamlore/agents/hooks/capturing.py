"""Decides what an event leaves for the background process to capture."""

import re
import time

from teamlore.agents.hooks import prompts, server_state
from teamlore.agents.hooks.events import COMPACTING, END, PROMPT, REPLIED, START
from teamlore.agents.hooks.payloads import Event
from teamlore.agents.hooks.queue import Chores
from teamlore.agents.hooks.repository import Place
from teamlore.agents.hooks.session import Session
from teamlore.local import disk
from teamlore_core.privacy import private_words, without_private


def queue_capture(event: Event, url: str, place: Place) -> None:
    if not (place.root and place.namespace) or place.is_contradicted:
        return
    moment = event.wire.moment
    urgent = moment in (START, COMPACTING, END) and event.agent == event.session
    may_write = server_state.may_write(url, place.namespace) is not False
    work = {}
    if event.has_readable_log():
        # A tool's use or a reply always follows these two, which the user is waiting on.
        work = {} if moment in (START, PROMPT) else _log(event)
        if moment == REPLIED and may_write and event.reply:
            work["reply"] = prompts.safe(event.reply)  # The log may not have it yet.
    elif may_write:
        work = _exchange(event)
    else:
        Session(event.agent).take("prompt")  # One that came before the role was known.
    if urgent or (work and may_write):
        project = {"namespace": place.namespace, "root": place.root, "task": place.task}
        chore = project | {"session": event.session, "starts": urgent and moment == START} | work
        Chores(url).add(chore | {"at": time.time()}, urgent=urgent)


def _log(event: Event) -> dict[str, str | bool]:
    Session(event.agent).take("prompt")  # One that came before the log existed.
    session, log = (event.agent, event.agent_log) if event.agent_log else (event.session, event.log)
    final = event.wire.moment == END and session == event.agent
    return {"session": session, "log": log, "final": final}


def _exchange(event: Event) -> dict[str, str | bool]:
    """Only Gemini CLI repeats the prompt with the reply, so for the others it is kept till then."""
    session = Session(event.agent)
    hidden = _hidden_words(event)
    if event.wire.moment == PROMPT:
        session.leave("prompt", prompts.safe(event.prompt))
    if event.wire.moment not in (REPLIED, END):
        return {}
    prompt = session.take("prompt") or prompts.safe(event.prompt)
    reply = prompts.safe(_without_lines_that_have(hidden, event.reply))
    return {"session": event.agent, "prompt": prompt, "reply": reply} if prompt or reply else {}


def _hidden_words(event: Event) -> set[str]:
    """Keep digests of the session's private words, since no log will tell capture of them."""
    session = Session(event.session)
    known = set(session.text("hidden").split())
    if new := {disk.name_for(word) for word in private_words(event.prompt)} - known:
        session.leave("hidden", " ".join(known | new))
    return known | new


def _without_lines_that_have(hidden: set[str], reply: str) -> str:
    def betrays(line: str) -> bool:
        return any(disk.name_for(word) in hidden for word in re.findall(r"\w+", line.lower()))

    lines = without_private(reply).split("\n")
    return "\n".join(line for line in lines if not (hidden and betrays(line)))
