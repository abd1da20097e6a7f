"""One exception tree for the server and the SDK. Each class maps to one HTTP status."""


class TeamloreError(Exception):
    """Something went wrong; the message names the cause and, where there is one, the fix."""

    status = 500


class Unauthorized(TeamloreError):
    """The token is missing, unknown, expired or revoked."""

    status = 401


class Forbidden(TeamloreError):
    """The caller can see the thing but may not do this to it."""

    status = 403


class NotFound(TeamloreError):
    """The thing does not exist, or the caller may not know that it does."""

    status = 404


class Conflict(TeamloreError):
    """The request clashes with what is stored."""

    status = 409


class Gone(TeamloreError):
    """Someone had the text forgotten, and the request asked not to bring it back."""

    status = 410


class TooLarge(TeamloreError):
    """The request is over a size limit."""

    status = 413


class Invalid(TeamloreError):
    """The input is malformed."""

    status = 422


class Unavailable(TeamloreError):
    """The server or something it needs is down; the same request may work later."""

    status = 503


class TooManyRequests(Unavailable):
    """The request was not acted on, and may be sent again after `retry_after` seconds."""

    status = 429

    def __init__(self, detail: str, retry_after: int = 1) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Misconfigured(TeamloreError):
    """The server cannot run as it is set up, and starting it again will not help."""


def error_for_status(status: int, detail: str) -> TeamloreError:
    kinds = (Unauthorized, Forbidden, NotFound, Conflict, Gone, TooLarge, Invalid, Unavailable)
    for kind in (*kinds, TooManyRequests):
        if kind.status == status:
            return kind(detail)
    # 408 is a request body that stalled. A proxy answers 502 or 504 when the server is down.
    return Unavailable(detail) if status in (408, 502, 504) else TeamloreError(detail)
