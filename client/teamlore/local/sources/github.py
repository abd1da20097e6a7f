"""GitHub's REST API for one repository: its address, its token, its pages and its rate limits."""

import os
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import count
from math import ceil
from time import sleep, time
from typing import Self, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from teamlore.sdk.connection import is_plain_and_local
from teamlore_core import __version__
from teamlore_core.errors import (
    Invalid,
    TeamloreError,
    TooManyRequests,
    Unavailable,
    error_for_status,
)
from teamlore_core.text import clip

T = TypeVar("T")

_CLOUD = re.compile(r"(?:api\.)?github\.com|.+\.ghe\.com")
_BOT = re.compile(r"(?:\[bot\]|-(?:ro)?bot)$", re.IGNORECASE)
_LONGEST_WAIT_SECONDS = 120
_RETRIES = 3
_REMEDIES = {
    401: "Set {variable} to a valid token.",
    403: "Set {variable} to a token that may read the repository and its pull requests.",
    404: "If the repository is private, set {variable} to a token that may read it.",
}


class User(msgspec.Struct):
    login: str
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        """Older bots are ordinary accounts, which only their names give away."""
        return self.type == "Bot" or bool(_BOT.search(self.login))


class _Access(msgspec.Struct):
    permission: str


class GitHub:
    """`repository` is `OWNER/NAME`, and `variable` is where the user is told to put a token."""

    def __init__(
        self, api: str, repository: str, token: str, variable: str, tell: Callable[[str], None]
    ) -> None:
        if not re.fullmatch(r"[!-~]*", token):  # The error of httpx would quote it.
            raise Invalid(f"{variable} holds characters that no token has.")
        self._variable, self._has_token, self._tell = variable, bool(token), tell
        self._limited_until = 0.0
        headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": f"teamlore/{__version__}",
        }
        self._http = httpx.Client(
            base_url=f"{api.rstrip('/')}/repos/{repository}",
            headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}),
            timeout=30,
            follow_redirects=True,  # A repository that was renamed answers with one.
            event_hooks={"request": [self._require_own_origin]},
            trust_env=not is_plain_and_local(api),
        )

    @classmethod
    def of_remote(cls, name: str, tell: Callable[[str], None]) -> Self:
        """Open the repository `HOST/OWNER/NAME`, with the token that `gh` would use."""
        if not (remote := re.fullmatch(r"([\w.-]+)/([\w.-]+/[\w.-]+)", name)):
            raise Invalid("This repository has no remote on GitHub.")
        api = _api_of(remote[1])
        kind = "" if _CLOUD.fullmatch(httpx.URL(api).host) else "ENTERPRISE_"
        variables = (f"GH_{kind}TOKEN", f"GITHUB_{kind}TOKEN")
        variable = next(filter(os.environ.get, variables), variables[0])
        return cls(api, remote[2], os.environ.get(variable, "").strip(), variable, tell)

    def close(self) -> None:
        self._http.close()

    def listed(self, path: str, item: type[T], **query: str) -> Iterator[T]:
        """Yield the items of a list, and fetch each page only when it is needed."""
        url: str | None = str(httpx.URL(path, params={**query, "per_page": 100}))
        while url:
            response = self._get(url)
            yield from _decoded(response, list[item])  # type: ignore[valid-type]
            url = response.links.get("next", {}).get("url")

    def may_write(self, user: User) -> bool:
        response = self._get(f"collaborators/{quote(user.login, safe='')}/permission")
        return _decoded(response, _Access).permission in ("admin", "write")

    def _require_own_origin(self, request: httpx.Request) -> None:
        """Run before every request, so that no link or redirect can lead the token elsewhere."""
        url, api = request.url, self._http.base_url
        if (url.scheme, url.netloc) != (api.scheme, api.netloc):
            raise TeamloreError(
                f"GitHub pointed to {url.scheme}://{url.netloc.decode()}, which is not the address "
                "of its API, so that was not followed."
            )

    def _get(self, url: str) -> httpx.Response:
        for attempt in count():
            self._wait_for_limit()
            try:
                response = self._http.get(url)
            except httpx.HTTPError as error:
                host = self._http.base_url.host
                raise Unavailable(f"GitHub cannot be reached at {host}: {error}") from None
            pause = _pause_after(response, attempt)
            self._limited_until = time() + pause if pause else 0
            is_limited = pause and response.status_code in (403, 429)
            if response.is_success:
                break
            if attempt == _RETRIES or not (is_limited or response.is_server_error):
                raise self._limit_error() if is_limited else self._error(response)
            if response.is_server_error:
                sleep(2**attempt)
        return response

    def _wait_for_limit(self) -> None:
        seconds = ceil(self._limited_until - time())
        if seconds > _LONGEST_WAIT_SECONDS:
            raise self._limit_error()
        if seconds > 0:
            self._tell(f"waiting {seconds} s for GitHub's rate limit.")
            sleep(seconds)

    def _limit_error(self) -> TooManyRequests:
        until = datetime.fromtimestamp(60 * ceil(self._limited_until / 60), UTC).astimezone()
        hint = "" if self._has_token else f" A token in {self._variable} raises the limit."
        return TooManyRequests(
            f"GitHub's rate limit is reached. Run this again after {until:%H:%M %Z}.{hint}"
        )

    def _error(self, response: httpx.Response) -> TeamloreError:
        status = response.status_code
        remedy = _REMEDIES.get(status, "").format(variable=self._variable)
        detail = f"GitHub answered {status} for {response.url.path}: {_message(response)}. {remedy}"
        return error_for_status(503 if response.is_server_error else status, detail.strip())


def _api_of(host: str) -> str:
    if api := os.environ.get("GITHUB_API_URL"):
        if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?(?:/[\w./-]*)?", api):
            raise Invalid("GITHUB_API_URL must be an address such as https://HOST/api/v3.")
        return api
    if _CLOUD.fullmatch(host):
        return f"https://api.{host}"
    # Otherwise any clone's remote, on any forge, would be sent the company's token.
    if host != os.environ.get("GH_HOST", "").lower():
        raise Invalid(
            f"The remote is on {host}. If that is a GitHub Enterprise Server, set GH_HOST={host}."
        )
    return f"https://{host}/api/v3"


def _pause_after(response: httpx.Response, attempt: int) -> float:
    """Return the seconds before the next request, by GitHub's documented rules."""
    headers, status = response.headers, response.status_code
    if (asked := headers.get("retry-after", "")).isdecimal():
        return max(int(asked), 1)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time(), 0) + 1
    is_secondary = status == 429 or (status == 403 and "rate limit" in _message(response).lower())
    return 60 << attempt if is_secondary else 0


def _message(response: httpx.Response) -> str:
    try:
        return clip(str(response.json()["message"]), 300).rstrip(".")
    except (ValueError, LookupError, TypeError):
        return response.reason_phrase


def _decoded(response: httpx.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except msgspec.DecodeError as error:
        raise TeamloreError(f"{response.url} did not answer as GitHub does: {error}") from None
