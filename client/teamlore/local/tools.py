"""The names that coding tools go by, and the folders in which they keep the user's settings."""

import os
import re
import sys
from pathlib import Path

# Each tool's usual name, and the others that a user may type.
_ALIASES = {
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


def usual_name(name: str) -> str:
    """Return the usual name of a tool, given any of its names in any case and spacing.

    A name that is not listed comes back in lower case.
    """
    for usual, aliases in _ALIASES.items():
        if _letters(name) in map(_letters, (usual, *aliases)):
            return usual
    return name.strip().casefold()


def claude_state() -> Path:
    return _path_from_env("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def claude_folder() -> Path:
    return _path_from_env("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def codex_folder() -> Path:
    return _path_from_env("CODEX_HOME", Path.home() / ".codex")


def gemini_folder() -> Path:
    return _path_from_env("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def cursor_folder() -> Path:
    return Path.home() / ".cursor"


def vscode_folder() -> Path:
    if sys.platform == "win32":
        root = _path_from_env("APPDATA", Path.home() / "AppData/Roaming")
    elif sys.platform == "darwin":
        root = Path.home() / "Library/Application Support"
    else:
        root = _xdg_config()
    return root / "Code/User"


def opencode_files() -> list[Path]:
    folder = _xdg_config() / "opencode"  # On every platform.
    return [folder / "opencode.json", folder / "opencode.jsonc"]


def openclaw_file() -> Path:
    home = _path_from_env("OPENCLAW_HOME", Path.home())
    folder = _path_from_env("OPENCLAW_STATE_DIR", home / ".openclaw")
    return _path_from_env("OPENCLAW_CONFIG_PATH", folder / "openclaw.json")


def antigravity_files() -> list[Path]:
    """Return the file that Antigravity's products now share, then those of earlier releases."""
    folders = ("config", "antigravity", "antigravity-cli")
    return [Path.home() / ".gemini" / folder / "mcp_config.json" for folder in folders]


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _xdg_config() -> Path:
    return _path_from_env("XDG_CONFIG_HOME", Path.home() / ".config")


def _path_from_env(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else default
