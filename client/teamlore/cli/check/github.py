"""The check's one comment on a GitHub pull request."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import httpx

_WORKFLOW_USER = "github-actions[bot]"
_PAGE_ITEMS = 100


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
        """Anyone can paste the marker, so the comment's author must match too."""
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
