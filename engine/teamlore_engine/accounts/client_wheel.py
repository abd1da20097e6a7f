"""The client of this server's own version, which the build puts in `wheel/` for colleagues."""

import hashlib
from pathlib import Path

from teamlore_core.errors import NotFound
from teamlore_core.locations import cleartext_warning

_FOLDER = Path(__file__).with_name("wheel")


def wheel_link(server_url: str) -> str | None:
    """The digest tells builds of one version apart. pip checks it, but `uv tool` does not."""
    if cleartext_warning(server_url):
        return None  # Anyone on the network could replace the code on its way.
    for file in _FOLDER.glob("*.whl"):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        return f"{server_url}/client/{file.name}#sha256={digest}"
    return None


def read_wheel(name: str) -> bytes:
    for file in _FOLDER.glob("*.whl"):
        if file.name == name:
            return file.read_bytes()
    raise NotFound("The server has no such client. `teamlore token create` prints today's link.")
