"""The GitHub Action in deploy/github-action.

It checks a pull request, imports what is merged, and saves what a comment asks it to remember.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import httpx
import msgspec

from teamlore.cli.check.changes import committed_changes, find_base
from teamlore.cli.check.diffs import check_diff
from teamlore.cli.check.formats import as_markdown, as_sarif, marker
from teamlore.cli.check.report import Report, advisory_notice, parse_kinds
from teamlore.cli.output import EXIT_CODES
from teamlore.local.git import (
    Blobs,
    git,
    is_shallow,
    repository_name,
    repository_root,
    resolve_commit,
)
from teamlore.local.project import PROJECT_FILE, namespace_in
from teamlore.local.rule_trials import read_source
from teamlore.local.sources.github import GitHub, User
from teamlore.sdk.client import Client
from teamlore.sdk.links import memory_link
from teamlore_core.errors import Gone, Invalid, TeamloreError, Unavailable

_WORKFLOW_USER = "github-actions[bot]"
_COMMENTS_PER_PAGE = 100
_REMEMBER = re.compile(r"/teamlore remember(?::|\s|$)(.*)", re.DOTALL | re.IGNORECASE)


def run() -> int:
    """Return the step's exit status."""
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    try:
        return _run_for_event(os.environ["GITHUB_EVENT_NAME"], event)
    except TeamloreError as error:
        _annotate("error", str(error))
        return EXIT_CODES.get(type(error), 1)


def _run_for_event(name: str, event: dict[str, Any]) -> int:
    needs_server = _boolean_input("fail-if-unreachable", default=bool(_input("fail-on")))
    repository = event.get("repository", {})
    branch = repository.get("default_branch")
    is_on_default_branch = os.environ.get("GITHUB_REF") == f"refs/heads/{branch}"
    if name in ("issue_comment", "pull_request_review_comment"):
        return _remember(event, branch)  # It fails if the server is away, as nothing catches up.
    try:
        if name in ("pull_request", "merge_group"):
            links_only = _boolean_input("links-only", default=repository.get("private") is not True)
            return _check(name, event[name], links_only)
        if name in ("push", "workflow_dispatch") and is_on_default_branch:
            return _import(branch)
    except TeamloreError as error:
        if needs_server or error.status < httpx.codes.INTERNAL_SERVER_ERROR:
            raise
        return _skip(str(error), "warning")
    return _skip(
        "The action works on pull_request, merge_group, comments, and a push to the default branch."
    )


def _check(event_name: str, change: dict[str, Any], links_only: bool) -> int:
    failing = parse_kinds([_input("fail-on")])
    if notice := advisory_notice([_input("fail-on")]):
        _annotate("warning", notice)
    if not (_input("url") and _input("token")):
        return _skip("No url or token was given. Pull requests from forks get no secrets.")
    root = _checkout()
    if event_name == "merge_group":
        base = target = _base_of_group(root, change)
    else:
        base = _base(root, change)
        # The author can edit the project file, and can branch from before it was added.
        target = resolve_commit(root, f"refs/remotes/origin/{change['base']['ref']}") or base
    namespace, diff = _namespace(root, target), committed_changes(root, base)
    with Client(_input("url"), _input("token")) as client:
        checked = check_diff(client, namespace, diff, partial(read_source, root))
    report = Report(namespace, checked, client.url, links_only=links_only)
    _publish(report, change.get("number"))
    if failed := sorted(failing & report.blocking_kinds()):
        _annotate("error", f"The change has findings that fail the check: {', '.join(failed)}.")
    return 1 if failed else 0


def _base(root: Path, pull_request: dict[str, Any]) -> str:
    if is_shallow(root):  # By default a checkout holds the merge commit without its parents.
        head = resolve_commit(root, "HEAD") or ""
        git(root, "fetch", "--no-tags", "--deepen=1", "origin", head)
    # An empty diff of some other commit would be reported as having no findings.
    if git(root, "merge-base", "--is-ancestor", pull_request["head"]["sha"], "HEAD") is None:
        raise Invalid(
            "The checkout lacks the pull request's commits. "
            "Give actions/checkout `fetch-depth: 0` and no `ref`."
        )
    return find_base(root, pull_request["base"]["ref"])


def _base_of_group(root: Path, group: dict[str, Any]) -> str:
    """Return the commit before a merge queue's entry, which may be many commits back."""
    if resolve_commit(root, "HEAD") != group["head_sha"]:
        raise Invalid("The checkout is not the merge group's. Give actions/checkout no `ref`.")
    if not resolve_commit(root, group["base_sha"]):
        git(root, "fetch", "--no-tags", "--depth=1", "origin", group["base_sha"])
    if base := resolve_commit(root, group["base_sha"]):
        return base
    raise Invalid("The checkout lacks the group's base. Give actions/checkout `fetch-depth: 0`.")


def _publish(report: Report, number: int | None) -> None:
    """`number` is the pull request's. A merge group has none to comment on."""
    print(report.summary())
    _append("GITHUB_STEP_SUMMARY", as_markdown(report))
    _append("GITHUB_OUTPUT", f"findings={len(report.entries)}")
    if name := _input("sarif-file"):
        try:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(msgspec.json.encode(as_sarif(report)))
        except OSError as error:
            raise Invalid(f"Cannot write {name}: {error.strerror}.") from None
        _append("GITHUB_OUTPUT", f"sarif-file={name}")
    if number and _input("github-token"):
        try:
            _comment(report, number)
        except httpx.HTTPError as error:
            _annotate("warning", f"No comment was posted; see the job's summary. {_cause(error)}")


def _comment(report: Report, number: int) -> None:
    """Comment on the pull request, or bring our earlier comment up to date."""
    headers = {
        "Authorization": f"Bearer {_input('github-token')}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments, body = f"{issues}/{number}/comments", as_markdown(report)
    with httpx.Client(base_url=os.environ["GITHUB_API_URL"], headers=headers, timeout=30) as github:
        if earlier := _own_comment(github, comments, marker(report.namespace)):
            body += "" if report.entries else "\n\nThe earlier findings are gone."
            if earlier["body"] != body:
                comment = f"{issues}/comments/{earlier['id']}"
                github.patch(comment, json={"body": body}).raise_for_status()
        elif report.entries:
            github.post(comments, json={"body": body}).raise_for_status()


def _own_comment(github: httpx.Client, comments: str, marker: str) -> dict[str, Any] | None:
    """Find our earlier comment. Anyone can paste the marker, so the author must match too."""
    author = (_input("comment-author") or _token_owner(github)).casefold()
    for page in count(1):
        response = github.get(comments, params={"per_page": _COMMENTS_PER_PAGE, "page": page})
        for comment in response.raise_for_status().json():
            login = (comment.get("user") or {}).get("login", "")
            if login.casefold() == author and (comment.get("body") or "").startswith(marker):
                return dict(comment)
        if "next" not in response.links:
            break
    return None


def _token_owner(github: httpx.Client) -> str:
    response = github.get("/user")
    if response.status_code == httpx.codes.FORBIDDEN:  # A workflow's token has no user.
        return _WORKFLOW_USER
    return str(response.raise_for_status().json()["login"])


def _cause(error: httpx.HTTPError) -> str:
    if not isinstance(error, httpx.HTTPStatusError):
        return f"GitHub cannot be reached: {error}"
    hint = " The token needs `pull-requests: write`." if error.response.is_client_error else ""
    return f"GitHub answered {error.response.status_code}.{hint}"


def _import(branch: str) -> int:
    if not (_input("url") and _input("write-token")):
        return _skip("No url or write-token was given, so nothing was imported.")
    root = _checkout()
    if is_shallow(root):  # Records are dated and anchored by the commits that added them.
        git(root, "fetch", "--no-tags", "--unshallow", "origin")
    # Without this, a default branch with an unusual name could be taken for a side branch.
    git(root, "remote", "set-head", "origin", branch)
    environment = os.environ | {
        "TEAMLORE_URL": _input("url"),
        "TEAMLORE_TOKEN": _input("write-token"),
        "TEAMLORE_NAMESPACE": _namespace(root, "HEAD"),
    }
    folders = filter(None, map(str.strip, _input("docs").splitlines()))
    worst = 0
    documents = (("docs", "--", folder) for folder in folders)
    for source in [*documents, ("git", "--", str(root)), ("code", "--", str(root))]:
        command = [sys.executable, "-I", "-m", "teamlore", "import", *source]
        status = subprocess.run(command, env=environment).returncode
        if status == EXIT_CODES[Unavailable]:
            raise Unavailable("Teamlore cannot be reached. The next push will catch up.")
        worst = worst or status
    return worst


def _remember(event: dict[str, Any], branch: str) -> int:
    comment = event["comment"]
    asked = _REMEMBER.match(comment.get("body") or "")
    # An edit may be by someone other than the comment's author.
    if not asked or event.get("action") != "created":
        return _skip("This is no new comment that starts with /teamlore remember.")
    if not (_input("url") and _input("write-token")):
        return _skip("No url or write-token was given. Reviews on forks get no secrets.", "warning")
    if not _is_maintainer(msgspec.convert(comment.get("user"), User | None)):
        return _skip("Only people with write access can save a note.", "warning")
    if not (text := asked[1].strip()):
        raise Invalid("Write the note after /teamlore remember.")
    namespace = _input("namespace") or _namespace_of_branch(_checkout(), branch)
    with Client(_input("url"), _input("write-token")) as client:
        try:
            saved = client.save(
                namespace,
                text,
                ref=comment["html_url"],  # A job that is run again finds its note by this.
                files=[comment["path"]] if comment.get("path") else None,
                valid_from=comment["created_at"],
                unless_forgotten_since=comment["created_at"],
            )
        except Gone:
            return _skip("The note has since been forgotten, or made a record.")
    outcome = f"Saved the note: {memory_link(client.url, saved.id)}"
    print(outcome)
    _append("GITHUB_STEP_SUMMARY", outcome)
    return 0


def _is_maintainer(user: User | None) -> bool:
    """Ask GitHub, as the event's `author_association` calls members who may only read MEMBER."""
    if user is None or user.is_bot:
        return False
    api, repository = os.environ["GITHUB_API_URL"], os.environ["GITHUB_REPOSITORY"]
    with closing(GitHub(api, repository, _input("github-token"), "github-token", print)) as github:
        return github.may_write(user)


def _namespace_of_branch(root: Path, branch: str) -> str:
    """A review comment's checkout may be the pull request, whose author can edit the project."""
    ref = f"refs/remotes/origin/{branch}"
    if not resolve_commit(root, ref):
        git(root, "fetch", "--no-tags", "--depth=1", "origin", f"refs/heads/{branch}:{ref}")
    if commit := resolve_commit(root, ref):
        return _namespace(root, commit)
    raise Invalid(f"The checkout lacks {branch}. Give actions/checkout that as its `ref`.")


def _checkout() -> Path:
    if root := repository_root(Path.cwd()):
        return root
    raise Invalid("There is no git repository here. Run actions/checkout first.")


def _namespace(root: Path, commit: str) -> str:
    if not _input("namespace") and git(root, "ls-tree", commit, "--", PROJECT_FILE):
        name = f"{commit}:{PROJECT_FILE}"
        with closing(Blobs(root)) as blobs:
            return namespace_in(blobs.read(name), name)
    if namespace := _input("namespace") or repository_name(root):
        return namespace
    raise Invalid("The checkout has no remote to name it by. Give the input namespace.")


def _skip(reason: str, level: str = "notice") -> int:
    _annotate(level, f"Skipped. {reason}")
    return 0


def _input(name: str) -> str:
    """Return one of the action's inputs, which action.yml puts in the environment."""
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _boolean_input(name: str, *, default: bool) -> bool:
    """Return a true or false input. Anything else fails: a typo must not count as false."""
    value = _input(name).lower()
    if value not in ("true", "false", ""):
        raise Invalid(f"The input {name} takes true or false, not {value!r}.")
    return value == "true" if value else default


def _annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=Teamlore::{escaped}", flush=True)


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with Path(file).open("a", encoding="utf-8", newline="\n") as stream:
            stream.write(f"{text}\n")


if __name__ == "__main__":
    sys.exit(run())
