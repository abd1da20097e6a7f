"""Refuses writes while Neo4j's disk still has room, since a write that fails stops Neo4j."""

import shutil
from pathlib import Path

from teamlore_graph.outages import Outage

# For the writes under way, the next transaction log and the next checkpoint.
RESERVE_MB = 256


def require_room(folder: Path) -> None:
    free_mb = shutil.disk_usage(folder).free // 2**20
    if free_mb < RESERVE_MB:
        raise Outage(
            f"The server's disk is full: {folder} has {free_mb} MB free, and writes need "
            f"{RESERVE_MB} MB. They resume by themselves once there is room."
        )
