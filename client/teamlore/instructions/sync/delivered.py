"""Tells hooks which memories a tool has already read in its files. It must be quick to import."""

import os

from teamlore.local import state_files
from teamlore.sdk.state import state_folder

MANIFEST_VERSION = 1


def manifest_file() -> str:
    return os.path.join(state_folder("sync"), "manifest.json")


def delivered_by_sync(tool: str, root: str | None) -> list[str]:
    manifest = state_files.read(manifest_file())
    if manifest.get("version") != MANIFEST_VERSION:
        return []
    return [
        memory_id
        for path, record in manifest["files"].items()
        if tool in record["tools"] and record["root"] in (None, root)
        if _still_holds(path, record["checksum"])
        for memory_id in record["delivered"]
    ]


def _still_holds(path: str, checksum: str) -> bool:
    """`git clean` or a checkout may have taken the block away. NULs come from UTF-16."""
    try:
        with open(path, "rb") as stream:
            return checksum.encode() in stream.read().replace(b"\0", b"")
    except OSError:
        return False
