"""Finds the instruction files and rule files that apply to the files an agent is working on.

Hooks call this, so it keeps to modules that are quick to import.
"""

import os
import re

from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.limits import CONTENT_CHARS, RULES_PER_CONTEXT
from teamlore_core.paths import folders_above, glob_matches
from teamlore_core.privacy import without_private
from teamlore_core.quoting import without_frames

# Prose between two rules is not front matter, so it must start with a key or a comment.
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+\n(\s*+(?:[\w-]++:|#).*?\n)??---[ \t]*+(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^([\w-]++):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^\s,\"'\[\]])+")
_TRUE = re.compile(r"\s*true\b", re.IGNORECASE)
_SYNC_MARKER = re.compile(r"^<!-- teamlore:(?:begin|end) .*", re.MULTILINE)
_PER_FOLDER = ("AGENTS.override.md", "AGENTS.md")
_USUAL_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
# Each folder of rules, the front matter key that scopes one, and whether it applies without that.
_RULE_FOLDERS = (
    (".claude/rules", "paths", True),
    (".cursor/rules", "globs", False),
    (".github/instructions", "applyto", False),
    (".agents/rules", "globs", True),
)


def applicable_rules(root: str, files: list[str]) -> list[dict[str, str]]:
    """Return the `path` and `text` of each, nearest first. `files` are relative to the root."""
    files = [file for file in files if ".." not in file.split("/") and not os.path.isabs(file)]
    found = {}
    for folder in _nearest_first(files):
        for path in (folder + name for name in _PER_FOLDER):
            if text := _read(root, path):
                found[path] = text
                break
    for folder, key, by_default in _RULE_FOLDERS:
        for path in _markdown_under(root, folder):
            matter = FrontMatter(_read(root, path))
            patterns = matter.globs(key)
            always = matter.always_applies or (by_default and not patterns)
            if always or any(glob_matches(each, file) for each in patterns for file in files):
                found[path] = matter.body.strip()
    rules = [{"path": path, "text": text} for path, text in found.items() if text.strip()]
    return rules[:RULES_PER_CONTEXT]


class FrontMatter:
    """A rule file's front matter, read loosely as agents do: `globs: *.ts` is not valid YAML.

    `body` is the text below it, or the whole of a text that has none.
    """

    def __init__(self, text: str) -> None:
        found = _FRONT_MATTER.match(text)
        fields = _FIELD.findall(found[1] or "") if found else []
        self._fields = {key.lower(): value for key, value in fields}
        self.body = text[found.end() :] if found else text

    @property
    def always_applies(self) -> bool:
        return _TRUE.match(self._fields.get("alwaysapply", "")) is not None

    def globs(self, *keys: str) -> list[str]:
        """Return the patterns under these keys, which are given in lower case."""
        values = (value for key, value in self._fields.items() if key in keys)
        listed = (glob for value in values for glob in _GLOB.findall(value))
        return [glob for glob in listed if glob not in ("-", "null")]


def _nearest_first(files: list[str]) -> list[str]:
    folders = {folder for file in files for folder in folders_above(file)}
    return sorted({"", *folders}, key=lambda folder: (-folder.count("/"), folder))


def _markdown_under(root: str, folder: str) -> list[str]:
    return sorted(
        os.path.relpath(os.path.join(parent, name), root).replace(os.sep, "/")
        for parent, _, names in os.walk(os.path.join(root, folder))
        for name in names
        if name.lower().endswith((".md", ".mdc"))
    )


def _read(root: str, path: str) -> str:
    root = os.path.realpath(root)
    named = os.path.normpath(os.path.join(root, path))
    file = os.path.realpath(named)
    if file != named and not _may_follow_link(root, file):
        return ""
    try:
        with open(file, "rb") as stream:
            text = decode_text(stream.read(), path)
    except OSError:
        return ""
    except Invalid as refusal:  # The agent learns that it is missing some rules.
        return str(refusal)
    text = _SYNC_MARKER.sub("", without_frames(without_private(text)))
    return text[: CONTENT_CHARS // 2].strip()


def _may_follow_link(root: str, target: str) -> bool:
    """A repository must not be able to have a private file, such as `.env`, sent as a rule."""
    # The usual link is to another tool's instruction file, and needs no slow import or git process.
    if os.path.dirname(target) == root and os.path.basename(target) in _USUAL_NAMES:
        return True
    from pathlib import Path

    from teamlore.local.file_kinds import is_for_secrets
    from teamlore.local.git import link_target

    path = link_target(Path(root), Path(target))
    return path is not None and not is_for_secrets(path)
