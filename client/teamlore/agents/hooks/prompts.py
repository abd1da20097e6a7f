"""Makes what people and agents wrote fit to leave this machine, or to rest on its disk."""

import re

from teamlore_core.privacy import without_private

_KEPT_CHARS = 20_000
_QUERY_CHARS = 2_000
# Redaction looks this far past a cut, so that it sees the whole of a secret that lies across it.
_MARGIN = 5_000

_COMMAND = re.compile(r"\s*(?:/[\w:-]+(?:\s|$)|<(?:command-name|[\w-]*notification)>)")
_SMALL_TALK = (
    "a again ahead all and any carry continue cool do done fine go going good great hello hey hi "
    "is it just keep lgtm looks much next nice no nope now ok okay on perfect please proceed "
    "retry right so sounds stop sure thank thanks that the this try yeah yep yes you"
)


def safe(text: str, chars: int = _KEPT_CHARS) -> str:
    from teamlore_core.redaction import redact

    return redact(without_private(text)[: chars + _MARGIN])[:chars].strip()


def query_for(prompt: str) -> str:
    """Return "" for a slash command, or a prompt that names nothing to look up."""
    words = re.findall(r"\w\w+", without_private(prompt)[:_QUERY_CHARS].lower())
    if _COMMAND.match(prompt) or set(words) <= set(_SMALL_TALK.split()):
        return ""
    return safe(prompt, _QUERY_CHARS)
