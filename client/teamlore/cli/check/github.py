"""What the action uses of GitHub: a step's inputs and outputs, and a pull request's comments."""

import json
import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import httpx

from teamlore_core.errors import Invalid

_WORKFLOW_USER = "github-actions[bot]"
_PAGE_ITEMS = 100


def action_input(name: str) -> str:
    """Return one of the action's inputs, which action.yml puts in the environment."""
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def boolean_input(name: str, *, default: bool) -> bool:
    """Return a true or false input. Anything else fails: a typo must not count as false."""
    value = action_input(name).lower()
    if value not in ("true", "false", ""):
        raise Invalid(f"The input {name} takes true or false, not {value!r}.")
    return value == "true" if value else default


def read_event() -> dict[str, Any]:
    payload: dict[str, Any] = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    return payload


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=Teamlore::{escaped}", flush=True)


def set_output(name: str, value: object) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}")


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def open_github(api_url: str, token: str) -> httpx.Client:
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    return httpx.Client(base_url=api_url, headers=headers, timeout=30)


class Comments:
    """A pull request's comments. A refusal is raised as `httpx.HTTPError`."""

    def __init__(self, github: httpx.Client, repository: str, number: int) -> None:
        self._github = github
        self._issues = f"/repos/{repository}/issues"
        self._comments = f"{self._issues}/{number}/comments"

    def own_comment(self, marker: str, author: str | None) -> dict[str, Any] | None:
        """Find our earlier comment. Anyone can paste the marker, so the author must match too."""
        author = (author or self._token_owner()).casefold()
        for comment in self._all():
            login = (comment.get("user") or {}).get("login", "")
            if login.casefold() == author and (comment.get("body") or "").startswith(marker):
                return comment
        return None

    def add(self, body: str) -> None:
        self._github.post(self._comments, json={"body": body}).raise_for_status()

    def edit(self, comment: dict[str, Any], body: str) -> None:
        if comment["body"] != body:
            path = f"{self._issues}/comments/{comment['id']}"
            self._github.patch(path, json={"body": body}).raise_for_status()

    def _token_owner(self) -> str:
        response = self._github.get("/user")
        if response.status_code == httpx.codes.FORBIDDEN:  # A workflow's token has no user.
            return _WORKFLOW_USER
        return str(response.raise_for_status().json()["login"])

    def _all(self) -> Iterator[dict[str, Any]]:
        for page in count(1):
            query = {"per_page": _PAGE_ITEMS, "page": page}
            response = self._github.get(self._comments, params=query).raise_for_status()
            yield from response.json()
            if "next" not in response.links:
                return


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with Path(file).open("a", encoding="utf-8", newline="\n") as stream:
            stream.write(f"{text}\n")
