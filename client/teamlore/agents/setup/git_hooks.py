"""Adds Teamlore to a repository's post-commit and post-merge hooks."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from teamlore.agents.setup.program import Program
from teamlore.local.git import git, repository_root
from teamlore.local.textfiles import TextFile
from teamlore_core.errors import Invalid

_COMMANDS = {
    "post-commit": ("checkpoint", "--quiet"),
    "post-merge": ("task", "close", "--merged", "--quiet"),
}
_BEGIN, _END = "# >>> teamlore >>>", "# <<< teamlore <<<"
_BLOCK = re.compile(rf"^{_BEGIN}\r?\n(?:(?!{_BEGIN}).*\n)*?{_END}\r?(?:\n|\Z)", re.MULTILINE)
_SHELL = re.compile(r"#!.*[/\s](?:a|ba|da|k|mk|z)?sh(?:\.exe)?(?:\s|$)")
# A rebase runs post-commit for every commit that it replays.
_UNLESS_REBASING = '[ -d "$(git rev-parse --git-path rebase-merge)" ] || '


@dataclass(frozen=True)
class ShellBlock:
    """Our lines in a hook. They go first, since the script may end in `exit` or `exec`."""

    line: str

    def add(self, text: str) -> str:
        block = f"{_BEGIN}\n{self.line}\n{_END}\n"
        if found := self._find(text):
            return text[: found.start()] + block + text[found.end() :]
        if text and not text.startswith("#!"):
            return block + text
        shebang, _, rest = (text or "#!/bin/sh").partition("\n")
        return f"{shebang}\n{block}{rest}"

    def remove(self, text: str) -> str:
        found = self._find(text)
        return text[: found.start()] + text[found.end() :] if found else text

    def _find(self, text: str) -> re.Match[str] | None:
        found = _BLOCK.search(text)
        if not found and _BEGIN in text:
            line = text.count("\n", 0, text.index(_BEGIN)) + 1
            raise Invalid(f"line {line}: the block that starts here has lost its `{_END}`")
        return found


def plan_hooks(
    folder: Path, program: Program, *, undo: bool
) -> tuple[dict[Path, ShellBlock], list[str]]:
    """Return the block for each hook that may be edited, and notes for the user."""
    root = repository_root(folder)
    hooks_path = root and git(root, "rev-parse", "--git-path", "hooks")
    if not (root and hooks_path):
        raise Invalid("This folder is in no git repository. Run `teamlore setup git` in one.")
    hooks, blocks, notes = (root / hooks_path).resolve(), {}, []
    for name, arguments in _COMMANDS.items():
        hook = hooks / name
        obstacle = _obstacle(hook)
        if obstacle and not (undo and _has_block(hook)):
            line = _in_background(f"teamlore {' '.join(arguments)}")
            notes.append(f"{hook} was left alone: {obstacle}. Have it run: {line}")
        else:
            blocks[hook] = ShellBlock(_UNLESS_REBASING + _in_background(program.for_sh(*arguments)))
    if blocks and git(root, "config", "core.hooksPath"):
        notes.append(
            f"core.hooksPath puts the hooks in {hooks}, so they run for every repository that uses "
            "that folder. They name a path on this machine: do not commit them."
        )
    return blocks, notes


def _in_background(command: str) -> str:
    # Git waits for whatever holds the hook's output open.
    return f"({command} &) </dev/null >/dev/null 2>&1"


def _obstacle(hook: Path) -> str | None:
    """Return why a hook must not be edited, if there is a reason."""
    if _is_tracked(hook.resolve()):
        return "it is among the files that git tracks"
    if hook.resolve().name != hook.name:
        return "it links to a script that other hooks may share"
    if not hook.exists():
        return None
    if not _is_shell_script(hook):
        return "it is not a shell script"
    return None if os.access(hook, os.X_OK) else "it is not executable, so git skips it"


def _is_tracked(hook: Path) -> bool:
    """A hook that does not exist yet counts if it would join tracked files."""
    if git(hook.parent, "rev-parse", "--is-inside-work-tree") != "true":
        return False
    return bool(git(hook.parent, "ls-files", "--", hook.name if hook.exists() else "."))


def _is_shell_script(hook: Path) -> bool:
    try:
        file = TextFile.read(hook)
    except Invalid:
        return False
    # Git gives a script without `#!` to sh.
    is_shell = not file.text.startswith("#!") or _SHELL.match(file.text.partition("\n")[0])
    return bool(is_shell) and not file.bom and "\0" not in file.text


def _has_block(hook: Path) -> bool:
    return _is_shell_script(hook) and _BEGIN in TextFile.read(hook).text
