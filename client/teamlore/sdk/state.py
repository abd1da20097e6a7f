"""The folder in which this machine's client keeps its spool and what its hooks remember.

Hooks import this on every event, so it uses only what Python has loaded at its start.
"""

import os
import sys


def state_folder(*parts: str) -> str:
    """Return the folder, or one within it, creating it for this user's eyes alone."""
    root = os.environ.get("TEAMLORE_STATE_DIR") or os.path.join(_platform_root(), "teamlore")
    os.makedirs(root, mode=0o700, exist_ok=True)
    folder = os.path.join(root, *parts)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def _platform_root() -> str:
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    return os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
