"""Checks a pending edit, and words the reason for stopping it.

A finding stops an edit only once in a session, so that an agent is told but never trapped.
"""

from collections.abc import Iterator, Mapping

from teamlore.agents.hooks import server
from teamlore.agents.hooks.edits import PendingFile, pending_files
from teamlore.agents.hooks.events import Event
from teamlore.agents.hooks.repository import Repository
from teamlore.agents.hooks.session import Session
from teamlore.sdk.connection import Connection
from teamlore_core.quoting import framed, inert, quoted
from teamlore_core.redaction import redact_fields
from teamlore_core.text import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_FINDINGS = 5
_QUOTE_CHARS = 600
_WAYS_ON = (
    "The edit was not made. Change it to respect this, or tell the user. If this is a real "
    "exception, add the comment `teamlore-allow: REASON` on the line. If the decision no longer "
    'holds, the user can replace it: `teamlore save "WHAT HOLDS NOW" --supersedes {id}`.'
)


def reason_to_stop(
    event: Event, connection: Connection, repository: Repository, deadline: float
) -> str | None:
    if not (repository.root and repository.namespace) or repository.is_overridden:
        return None
    files = {each.path: each for each in pending_files(event, repository.root)}
    if not (diff := "".join(each.diff() for each in files.values())):
        return None
    body = {"namespace": repository.namespace, "partial": True, "blocking_only": True}
    reply = server.post(connection, "/v1/check", body | redact_fields({"diff": diff}), deadline)
    session = Session(event.agent)
    findings = [
        each
        for each in reply["findings"][:_MOST_FINDINGS]
        if _blocks(each, files)
        if session.is_first_time(f"{each['memory']['id']} {each['rule']} {each['file']}")
    ]
    if not findings:
        return None
    notes = framed(line for each in findings for line in _lines(each))
    ways_on = _WAYS_ON.format(id=findings[0]["memory"]["id"])
    return (
        f"Teamlore stopped this edit, as it goes against what the team knows.\n{notes}\n{ways_on}"
    )


def _blocks(finding: "dict[str, Any]", files: Mapping[str, PendingFile]) -> bool:
    if finding.get("blocking") or not finding.get("rule"):
        return bool(finding.get("blocking"))
    # These are slow to import, and few edits come this far.
    import msgspec

    from teamlore_core.models.rules import CheckRule
    from teamlore_core.rules import is_found_in

    rule = msgspec.convert(finding["rule"], CheckRule)
    return any(not is_found_in(rule, path, files[path].after) for path in finding["files"])


def _lines(finding: "dict[str, Any]") -> Iterator[str]:
    memory = finding["memory"]
    title = memory["title"] if memory["kind"] != "commits" else None
    text = ": ".join(filter(None, [title, clip(memory["content"], _QUOTE_CHARS)]))
    label = "Decision" if finding["kind"] == "rule" else "Reverted before"
    yield quoted(text, memory["author"], memory["ref"], f"id {memory['id']}", label=label)
    place = f"{finding['file']}:{finding['line']}" if finding["line"] else finding["file"]
    yield "  " + inert(f"{place}: {finding['evidence']}")
