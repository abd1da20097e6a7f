"""A folder's repository, namespace and branch, cached so that a hook rarely has to run git."""

import os

from teamlore.local.state_files import cached

_BRANCH = "ref: refs/heads/"
# What HEAD names in a repository that keeps its refs in a reftable.
_REFTABLE_BRANCH = ".invalid"


class Repository:
    """`root` is None outside any repository, where only TEAMLORE_NAMESPACE gives a namespace.

    `own_namespace` is the repository's. Notes are read from `namespace`, which may be another.
    """

    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        found = cached(("place", self.folder), lambda: _inspect(self.folder))
        self.root: str | None = found["root"]
        self.own_namespace: str | None = found["namespace"]
        self.namespace = os.environ.get("TEAMLORE_NAMESPACE") or self.own_namespace
        self.task = _branch(found["head"], self.folder) if found["head"] else None

    @property
    def is_overridden(self) -> bool:
        """Whether TEAMLORE_NAMESPACE, perhaps set for another project, names another namespace."""
        if self.own_namespace in (None, self.namespace):
            return False
        from teamlore_core.names import name_key

        return name_key(self.own_namespace or "") != name_key(self.namespace or "")

    def is_same_project(self, other: "Repository") -> bool:
        return self.own_namespace == other.own_namespace and bool(self.root) == bool(other.root)


def path_within(root: str, folder: str, name: str) -> str | None:
    """Return the path from the root of a file that was named in the folder, if it is inside."""
    file = os.path.realpath(os.path.join(folder, name))
    if not os.path.normcase(file).startswith(os.path.normcase(os.path.join(root, ""))):
        return None
    return os.path.relpath(file, root).replace(os.sep, "/")


def _inspect(start: str) -> tuple[dict[str, str | None], list[str]]:
    """Return what git and `.teamlore.toml` say, and the files that could change it."""
    from pathlib import Path

    from teamlore.local.git import git, repository_root
    from teamlore.local.project import PROJECT_FILE, find_namespace

    folder = Path(start)
    namespace, root = find_namespace(folder), repository_root(folder)
    above = [each for each in (folder, *folder.parents) if not root or each.is_relative_to(root)]
    watched = [each / name for each in above for name in (PROJECT_FILE, ".git")]
    head = None
    if root:
        asked = [part for name in ("HEAD", "config", "logs/HEAD") for part in ("--git-path", name)]
        head, config, log = map(root.joinpath, (git(root, "rev-parse", *asked) or "").splitlines())
        # Without a remote, it is the first commit that gives a repository its name.
        watched += [config, Path.home() / ".gitconfig", *([] if namespace else [log])]
    else:
        root = next((each for each in above if (each / PROJECT_FILE).is_file()), None)
    paths = {"root": str(root) if root else None, "head": str(head) if head else None}
    return {"namespace": namespace, **paths}, [str(each) for each in watched]


def _branch(head_file: str, folder: str) -> str | None:
    with open(head_file, encoding="utf-8", errors="replace") as stream:
        head = stream.read().strip()
    if head != _BRANCH + _REFTABLE_BRANCH:
        return head.removeprefix(_BRANCH) if head.startswith(_BRANCH) else None
    from pathlib import Path

    from teamlore.local.git import current_branch

    return current_branch(Path(folder))
