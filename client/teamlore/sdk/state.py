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


def write_whole(file: str | os.PathLike[str], data: bytes, *, durable: bool = False) -> None:
    """Replace a file so that no reader sees half of it. `durable` outlasts a power cut."""
    draft = f"{os.fspath(file)}.{os.urandom(6).hex()}.tmp"
    try:
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        os.replace(draft, file)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def _platform_root() -> str:
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    return os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
