"""The pages of a repository's files and commits, on the forges whose addresses are known."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

_HOST = re.compile(r"[a-z0-9.-]+\.[a-z]+")


class _Forge(NamedTuple):
    """`depth` counts the parts of a repository's name, with its host. GitLab's groups nest."""

    host: str
    depth: int | None
    file: str
    commit: str = "/commit/{commit}"
    pull: str = "/pull/{number}"
    line: str = "#L{line}"


_FORGES = (
    _Forge(r"github\..+|.+\.ghe\.com", 3, "/blob/{commit}/{path}"),
    _Forge(
        r"gitlab\..+",
        None,
        "/-/blob/{commit}/{path}",
        "/-/commit/{commit}",
        "/-/merge_requests/{number}",
    ),
    _Forge(
        r"bitbucket\.org",
        3,
        "/src/{commit}/{path}",
        "/commits/{commit}",
        "/pull-requests/{number}",
        "#lines-{line}",
    ),
    _Forge(
        r"codeberg\.org|(?:gitea|forgejo)\..+",
        3,
        "/src/commit/{commit}/{path}",
        pull="/pulls/{number}",
    ),
    _Forge(
        r"dev\.azure\.com",
        4,
        "?path=/{path}&version=GC{commit}",
        pull="/pullrequest/{number}",
        line="&line={line}",
    ),
)


class Folder(NamedTuple):
    """A folder of a repository, whose front page is at `url`."""

    forge: _Forge
    url: str
    path: list[str]

    def commit_url(self, commit: str) -> str:
        return self.url + self.forge.commit.format(commit=quote(commit, safe=""))

    def pull_url(self, number: str) -> str:
        return self.url + self.forge.pull.format(number=quote(number, safe=""))

    def file_url(self, file: str, commit: str, line: str | None = None) -> str:
        path = quote("/".join([*self.path, file]))
        page = self.forge.file.format(commit=quote(commit, safe=""), path=path)
        return self.url + page + (self.forge.line.format(line=line) if line else "")


def folder_on_forge(source: str, repositories: Iterable[str]) -> Folder | None:
    """Locate a source such as `github.com/acme/shop/docs/adr`.

    Where the name does not show at which part the folder starts, one of `repositories` must.
    """
    parts = source.split("/")
    forge = next((each for each in _FORGES if re.fullmatch(each.host, parts[0])), None)
    if forge is None or not _HOST.fullmatch(parts[0]):
        return None
    above = (name.count("/") + 1 for name in repositories if f"{source}/".startswith(f"{name}/"))
    depth = forge.depth or min((each for each in above if each >= 3), default=None)
    if depth is None or len(parts) < depth:
        return None
    name = parts[:depth]
    if name[0] == "dev.azure.com":
        name.insert(3, "_git")
    # A remote's name is part of a URL already, and may have escapes of its own.
    return Folder(forge, f"https://{quote('/'.join(name), safe='/%')}", parts[depth:])
