"""The instruction files that apply to some files, less those that the tool loads by itself."""

import os

from teamlore.agents.hooks import prompts
from teamlore.agents.hooks.payloads import Event

# Only a digest of a rule is given, and redacting more than this would slow the hook.
_RULE_CHARS = 10_000


def rules_not_loaded(event: Event, root: str, files: list[str]) -> list[dict[str, str]]:
    from teamlore.instructions.rules import applicable_rules

    return [
        {"path": rule["path"], "text": prompts.safe(rule["text"], _RULE_CHARS)}
        for rule in applicable_rules(root, files)
        if not _is_loaded(event, root, rule["path"])
    ]


def _is_loaded(event: Event, root: str, path: str) -> bool:
    folder, name = os.path.split(os.path.join(root, *path.split("/")))
    if event.tool == "cursor":
        return path.startswith(".cursor/") or name == "AGENTS.md"
    if event.tool == "codex":
        working = os.path.join(os.path.realpath(event.folder), "")
        return name.startswith("AGENTS.") and working.startswith(os.path.join(folder, ""))
    if event.tool == "gemini":
        return _imports(os.path.join(folder, "GEMINI.md"), name)
    return path.startswith(".claude/") or _imports(os.path.join(folder, "CLAUDE.md"), name)


def _imports(own_file: str, name: str) -> bool:
    """Say whether the tool's own file links to its neighbour `name`, or imports it."""
    try:
        if os.path.samefile(own_file, os.path.join(os.path.dirname(own_file), name)):
            return True
        with open(own_file, "rb") as stream:
            text = stream.read()
    except OSError:
        return False
    return f"@{name}".encode() in text or f"@./{name}".encode() in text
