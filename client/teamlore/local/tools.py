"""Where each tool keeps the user's own settings."""

import os
import sys
from pathlib import Path


def claude_state() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def claude_folder() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def codex_folder() -> Path:
    return _chosen("CODEX_HOME", Path.home() / ".codex")


def gemini_folder() -> Path:
    return _chosen("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def cursor_folder() -> Path:
    return Path.home() / ".cursor"


def vscode_folder() -> Path:
    if sys.platform == "win32":
        root = _chosen("APPDATA", Path.home() / "AppData/Roaming")
    elif sys.platform == "darwin":
        root = Path.home() / "Library/Application Support"
    else:
        root = _xdg_config()
    return root / "Code/User"


def opencode_files() -> list[Path]:
    folder = _xdg_config() / "opencode"  # On every platform.
    return [folder / "opencode.json", folder / "opencode.jsonc"]


def openclaw_file() -> Path:
    folder = _chosen("OPENCLAW_STATE_DIR", _chosen("OPENCLAW_HOME", Path.home()) / ".openclaw")
    return _chosen("OPENCLAW_CONFIG_PATH", folder / "openclaw.json")


def antigravity_files() -> list[Path]:
    """The file that its products now share, then those of earlier releases."""
    folders = ("config", "antigravity", "antigravity-cli")
    return [Path.home() / ".gemini" / folder / "mcp_config.json" for folder in folders]


def _xdg_config() -> Path:
    return _chosen("XDG_CONFIG_HOME", Path.home() / ".config")


def _chosen(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else default
