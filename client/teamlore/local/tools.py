"""The folders in which coding tools keep the user's settings."""

import os
import sys
from pathlib import Path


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


def opencode_plugin() -> Path:
    return _xdg_config() / "opencode/plugins/teamlore.js"


def openclaw_file() -> Path:
    home = _path_from_env("OPENCLAW_HOME", Path.home())
    folder = _path_from_env("OPENCLAW_STATE_DIR", home / ".openclaw")
    return _path_from_env("OPENCLAW_CONFIG_PATH", folder / "openclaw.json")


def antigravity_files() -> list[Path]:
    """Return the file that Antigravity's products now share, then those of earlier releases."""
    folders = ("config", "antigravity", "antigravity-cli")
    return [Path.home() / ".gemini" / folder / "mcp_config.json" for folder in folders]


def _xdg_config() -> Path:
    return _path_from_env("XDG_CONFIG_HOME", Path.home() / ".config")


def _path_from_env(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else default
