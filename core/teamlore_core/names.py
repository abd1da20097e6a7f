"""Normalises the names of namespaces and users, so that equal names compare equal."""

import re
import unicodedata

from teamlore_core.errors import Invalid
from teamlore_core.redaction import redact_credentials

GLOBAL = "global"

_NAME_CHARS = 200
# Talbot is a person.
_BOT = r"(?i)\bbot\b|(?-i:[a-z]Bot$)|^(?:dependabot|renovate|greenkeeper|github.actions|pre-commit)"


def checked_name(name: str, what: str) -> str:
    """Return a user's or namespace's name as it is stored, or say why it cannot be one."""
    name = unicodedata.normalize("NFC", name.strip())
    if not name or len(name) > _NAME_CHARS or not name.isprintable():
        raise Invalid(f"A {what} name takes 1 to {_NAME_CHARS} printable characters.")
    if name == "*" or (what == "user" and "/" in name):
        raise Invalid(f"{name!r} cannot be the name of a {what}.")
    if redact_credentials(name) != name:
        raise Invalid(f"That {what} name holds a credential; choose one without it.")
    return name


def name_key(name: str) -> str:
    """Names are looked up without regard to letter case."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


# Each tool's usual name, and the others that a user may type.
TOOL_NAMES = {
    "claude-code": ("claude", "claude-cli"),
    "codex": ("codex-cli", "openai-codex"),
    "gemini": ("gemini-cli", "google-gemini"),
    "cursor": ("cursor-agent", "cursor-cli"),
    "vscode": ("code", "visual-studio-code", "copilot", "github-copilot"),
    "opencode": (),
    "openclaw": (),
    "antigravity": ("agy", "antigravity-cli", "google-antigravity"),
    "aider": ("aider-chat",),
}


def tool_name(name: str) -> str:
    """Return the usual name of a tool, given any of its names in any case and spacing.

    A name that is not listed comes back in lower case.
    """
    for usual, aliases in TOOL_NAMES.items():
        if _letters(name) in map(_letters, (usual, *aliases)):
            return usual
    return name.strip().casefold()


def is_coding_tool(name: str) -> bool:
    """Say whether the tool gets memories of the scope `coding`. An unknown tool does not."""
    return tool_name(name) in TOOL_NAMES.keys() - {"openclaw"}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def is_bot(author: str) -> bool:
    """Say whether a commit's author is a program, going by the name."""
    return bool(re.search(_BOT, author))
