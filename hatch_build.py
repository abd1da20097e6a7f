"""Bundles the graph browser whenever a wheel is built."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleBrowser(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install follows the sources, and so does `make`, which bundles for it.
        if version != "editable":
            runpy.run_path(str(Path(self.root, "api/browser/npm.py")))["bundle"]()
