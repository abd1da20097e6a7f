"""When a request that the server turned away is sent again."""

import time
from email.utils import mktime_tz, parsedate_tz

import httpx

# A part that is away seldom returns in a moment, and the caller has a spool or a user to tell.
_REPEATS_WHILE_AWAY = 3
_SHORTEST_PAUSE = 0.1


class RetryPolicy:
    """Follows `Retry-After` for one call, for as long as the client's timeout."""

    def __init__(self, timeout: float, *, repeatable: bool) -> None:
        self._deadline = time.monotonic() + timeout
        self._repeats_left = _REPEATS_WHILE_AWAY if repeatable else 0

    def pause_after(self, response: httpx.Response) -> float | None:
        """Return the seconds to wait, or None if this response is the answer.

        A 429 says that nothing was done. After a 503 a write may have been.
        """
        if response.status_code == httpx.codes.SERVICE_UNAVAILABLE and self._repeats_left:
            self._repeats_left -= 1
        elif response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            return None
        asked = _seconds(response.headers.get("retry-after", ""))
        if asked is None:
            return None
        pause = max(asked, _SHORTEST_PAUSE)
        return pause if time.monotonic() + pause < self._deadline else None


def _seconds(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else None
    except (ValueError, OverflowError):
        return None
