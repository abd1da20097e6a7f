"""Puts the graph browser, and the client that colleagues download, into the server's wheel."""

import runpy
import shutil
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install follows the sources, and so does `make`, which bundles for it.
        if version == "editable":
            return
        runpy.run_path(str(Path(self.root, "api/browser/npm.py")))["bundle"]()
        folder = Path(self.root, "engine/teamlore_engine/accounts/wheel")
        shutil.rmtree(folder, ignore_errors=True)
        client = WheelBuilder(str(Path(self.root, "client")))
        list(client.build(directory=str(folder), versions=["standard"]))
