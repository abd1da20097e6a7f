"""Refuses writes while Neo4j's disk still has room, since a write that fails stops Neo4j."""

import shutil
from pathlib import Path

from teamlore_graph.outages import Outage

# Kept free for the writes under way, the next transaction log and the next checkpoint.
RESERVE_MB = 256
# Enough for a small write that cannot wait, such as revoking a token.
LAST_MB = 8


def free_mb(folder: Path) -> int:
    return shutil.disk_usage(folder).free // 2**20


def require_room(folder: Path, least_mb: int) -> None:
    if (free := free_mb(folder)) < least_mb:
        raise Outage(
            f"The server's disk is full: {folder} has {free} MB free, and writes need "
            f"{RESERVE_MB} MB. They resume by themselves once there is room."
        )
