"""Installs the releases of the coding tools that `package.json` pins."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import platformdirs

_PINS = Path(__file__).with_name("package.json")


def installed_tools():
    """Return the `node_modules` folder that holds them."""
    named = os.environ.get("TEAMLORE_TEST_AGENTS_DIR")
    folder = Path(named or platformdirs.user_cache_path("teamlore-test-agents")).absolute()
    pins = json.loads(_PINS.read_text())["dependencies"]
    if _versions(folder, pins) != pins:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(_PINS, folder)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
        subprocess.run(["npm", "install", "--prefix", folder, *options], check=True)
    return folder / "node_modules"


def _versions(folder, names):
    files = {name: folder / "node_modules" / name / "package.json" for name in names}
    return {name: json.loads(f.read_text())["version"] for name, f in files.items() if f.exists()}
