"""What to install when a client and a server are too far apart."""

import re

VERSION_HEADER = "Teamlore-Version"
# The first release. Every server serves the clients of all releases before it.
OLDEST_CLIENT = "0.1.0"
# A release is a commit, not a tag. The latest is the head of the main branch.
_EARLIER_RELEASES = {"0.1.0": "565ce77"}

_RELEASE = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", re.ASCII)


def release(version: str) -> tuple[int, ...] | None:
    """Return the numbers that a version starts with, so that `1.2.0rc1` counts as `1.2.0`."""
    found = _RELEASE.match(version)
    return tuple(map(int, found.groups())) if found else None


def upgrade_advice(client: str, server: str) -> str | None:
    """Say what to install, unless both are of one release or a version is not understood."""
    ours, theirs = release(client), release(server)
    if ours is None or theirs is None or ours == theirs:
        return None
    client, server = (".".join(map(str, each)) for each in (ours, theirs))
    steps = f'Install the client {server}: `pip install "{_source(server)}#subdirectory=client"`'
    if ours > theirs:
        steps += f', or upgrade the server to {client}: `pip install "{_source(client)}"`'
    return (
        f"This client is Teamlore {client} and the server is {server}. {steps}. "
        "URL is the repository that Teamlore was installed from."
    )


def _source(version: str) -> str:
    commit = _EARLIER_RELEASES.get(version)
    return f"git+URL@{commit}" if commit else "git+URL"
