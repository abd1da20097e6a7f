"""The commit that a change starts from. A wrong one would report other people's changes."""

import re
from pathlib import Path

from teamlore.local.git import git, is_shallow, main_branch_refs, remotes
from teamlore_core.errors import Invalid

_TRIAL_MERGE_REF = re.compile(r"/(?:pull|merge-requests)/\d+/merge$", re.MULTILINE)


def find_base(root: Path, name: str | None) -> str:
    """Return where HEAD left the named branch or commit, by default the main branch."""
    head = resolve_commit(root, "HEAD")
    if head is None and name is None:
        return git(root, "hash-object", "-t", "tree", "--stdin") or ""
    tips = _tips_named(root, name) if name else main_branch_refs(root)
    base = git(root, "merge-base", "HEAD", *tips) if tips else None
    if head and is_shallow(root) and not (base and _is_certain(root, base, head, tips)):
        return _base_of_trial_merge(root, head, name)
    if base:
        return base
    if tips:
        raise Invalid(f"HEAD shares no history with {name or 'the main branch'}; see --base.")
    problem = f"There is no branch or commit {name}" if name else "No main branch was found"
    fetch = f", or run: {_fetch_branches(root)}" if remotes(root) else "."
    raise Invalid(f"{problem} in this clone. Name another with --base{fetch}")


def resolve_commit(root: Path, name: str) -> str | None:
    return git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def _tips_named(root: Path, name: str) -> list[str]:
    """A branch's remote copies count too: the local one may be missing, or long out of date."""
    refs = (f"refs/remotes/{remote}/{name}" for remote in remotes(root))
    copies = (git(root, "show-ref", "--verify", "--hash", ref) for ref in refs)
    return [tip for tip in (resolve_commit(root, name), *copies) if tip]


def _is_certain(root: Path, base: str, head: str, tips: list[str]) -> bool:
    """History that was cut off later than `base` may hide a newer merge base."""
    since = git(root, "log", "-1", "--no-show-signature", "--format=%cI", base, "--")
    cuts = git(root, "rev-list", "--max-parents=0", f"--since={since}", head, *tips, f"^{base}")
    return base == head or not cuts


def _base_of_trial_merge(root: Path, head: str, name: str | None) -> str:
    """Only the merge that a forge makes for a pull request has the base as its first parent."""
    # Unlike `git log`, the raw commit names its parents even where history is cut off.
    headers, _, message = (git(root, "cat-file", "commit", head) or "").partition("\n\n")
    parents: list[str] = re.findall(r"^parent (\w+)$", headers, re.MULTILINE)
    refs = git(root, "for-each-ref", "--points-at", head, "--format=%(refname)") or ""
    if len(parents) != 2 or not (
        _TRIAL_MERGE_REF.search(refs) or message.startswith(f"Merge {parents[1]} into ")
    ):
        raise Invalid(
            f"This clone is too shallow to tell where HEAD left {name or 'the main branch'}. "
            f"Run: {_fetch_branches(root, '--unshallow')}"
        )
    if not resolve_commit(root, parents[0]):
        raise Invalid(
            "This clone lacks the commit that the pull request is merged into. "
            f"Run: git fetch --deepen=1 {_remote(root)} {head}"
        )
    return parents[0]


def _fetch_branches(root: Path, *flags: str) -> str:
    remote = _remote(root)
    return " ".join(["git fetch", *flags, remote, f'"+refs/heads/*:refs/remotes/{remote}/*"'])


def _remote(root: Path) -> str:
    return next(iter(remotes(root)), "origin")
