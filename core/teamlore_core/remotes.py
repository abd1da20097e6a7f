"""Names a repository after its git remote, and knows its other addresses.

Addresses are equated when a name is looked up, and never rewritten, because namespaces, sources and
manifests are stored under the address that came first.
"""

import re
from collections.abc import Collection

_URL_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/(?P<path>.+)")
_SCP_REMOTE = re.compile(r"(?:[^@/]+@)?(?P<host>[^/:\\]{2,}):(?!//)(?P<path>[^\\]+)")
# A host that is no domain name, such as `work` or `github.com-work`, with an owner and a name.
_ALIASED = re.compile(r"(?![^/]*\.[a-z0-9]+/)(?P<alias>\w[\w.-]*)(?P<path>/[^/]+/.+)")
# On GitHub and GitLab, `scm` and `a` are ordinary owners.
_OTHER_HOST = r"(?![^/]*git(?:hub|lab))([^/.]+\.[^/]+)"
_FORGES = ("github", "gitlab", "bitbucket")
_LONGEST_NAME = 500
# How forges' addresses for one repository differ, applied in this order.
_SPELLINGS = [
    (re.compile(spelling), usual)
    for spelling, usual in (
        # Azure DevOps: its older hosts, and its short form for a repository named as its project.
        (r"^(?:vs-ssh\.visualstudio|dev\.azure)\.com/v3/", "dev.azure.com/"),
        (r"^([^./]+)\.visualstudio\.com/", r"dev.azure.com/\1/"),
        (r"^(dev\.azure\.com/[^/]+)/defaultcollection/", r"\1/"),
        (r"^(dev\.azure\.com/.+)/_git/", r"\1/"),
        (r"^(dev\.azure\.com/[^/]+)(/[^/]+)$", r"\1\2\2"),
        # Over https only, Bitbucket Server adds /scm/, perhaps after a prefix, and Gerrit adds /a/.
        (rf"^{_OTHER_HOST}(?:/bitbucket|/stash|/git)?/scm(/[^/]+/[^/]+)$", r"\1\2"),
        (rf"^{_OTHER_HOST}(?:/gerrit|/r)?/a/", r"\1/"),
    )
]


def namespace_of_remote(remote: str) -> str | None:
    """Return `host/path` for a git remote, the same for ssh and https; None for a local path."""
    remote = remote.strip().lower()
    match = _URL_REMOTE.fullmatch(remote) or _SCP_REMOTE.fullmatch(remote)
    if match is None or remote.startswith("file:"):
        return None
    host = match["host"].removeprefix("ssh.").removeprefix("altssh.").removeprefix("www.")
    path = match["path"].strip("/").removesuffix(".git")
    if host == "dev.azure.com":  # Its ssh and https paths differ.
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path}"


def remote_alias(remote: str) -> str | None:
    """Return the host of an ssh remote, if it may be an alias from the user's ssh settings."""
    match = _URL_REMOTE.fullmatch(remote) if "ssh://" in remote else _SCP_REMOTE.fullmatch(remote)
    return (
        match["host"] if match and _ALIASED.fullmatch(namespace_of_remote(remote) or "") else None
    )


def same_repository(name: str, known: Collection[str]) -> str | None:
    """Return the name if it is known, or else a known one for another address of its repository."""
    if name in known:
        return name
    if len(name) > _LONGEST_NAME:
        return None
    host, wanted = name.partition("/")[0], _repository_key(name)
    same = [each for each in known if _repository_key(each) == wanted]
    if not same and not _ALIASED.fullmatch(name):
        # It may be named after an ssh alias that names the forge, as `github-work` does.
        forges = [each for each in _FORGES if each in host]
        aliases = filter(None, map(_ALIASED.fullmatch, known))
        aliased = (each for each in aliases if any(name in each["alias"] for name in forges))
        same = [each[0] for each in aliased if _repository_key(host + each["path"]) == wanted]
    return min(same, default=None)


def _repository_key(key: str) -> str:
    for spelling, usual in _SPELLINGS:
        key = spelling.sub(usual, key)
    return key
