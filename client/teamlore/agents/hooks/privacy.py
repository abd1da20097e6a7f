"""Removes secrets and private text from what a hook sends or writes to disk."""

import re

from teamlore.agents.hooks.session import Session
from teamlore.local.state_files import name_for
from teamlore_core.privacy import private_words, without_private

_MAX_CHARS = 20_000
# Redaction looks this far past a cut, so that it sees the whole of a secret that lies across it.
_MARGIN = 5_000


def redacted(text: str, chars: int = _MAX_CHARS) -> str:
    from teamlore_core.redaction import redact

    return redact(without_private(text)[: chars + _MARGIN])[:chars].strip()


def remember_private_words(session: Session, prompt: str) -> None:
    """Store digests of the names in a prompt's private parts, which a reply may repeat."""
    known = set(session.get("hidden").split())
    if new := set(map(name_for, private_words(prompt))) - known:
        session.put("hidden", " ".join(known | new))


def redacted_reply(session: Session, reply: str) -> str:
    """Redact a reply, and drop the lines that repeat a word from a private part of a prompt."""
    lines = without_private(reply).split("\n")
    if hidden := set(session.get("hidden").split()):
        words = (map(name_for, re.findall(r"\w+", line.lower())) for line in lines)
        lines = [line for line, its in zip(lines, words, strict=True) if hidden.isdisjoint(its)]
    return redacted("\n".join(lines))
