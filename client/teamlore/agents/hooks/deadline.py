"""A hook's time limits, which hold for anything: a name lookup, a slow reply, an open pipe."""

import _thread
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

# With Python's own start, a hook then takes under two seconds.
_DEFAULT_SECONDS = 1.5
_GRACE_SECONDS = 0.2
_MAX_SECONDS = 60


def server_timeout() -> float:
    """Return how many seconds after its start a hook stops waiting for the server."""
    try:
        seconds = float(os.environ.get("TEAMLORE_HOOK_SECONDS") or _DEFAULT_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _MAX_SECONDS:
        raise ValueError(f"TEAMLORE_HOOK_SECONDS must be above 0 and at most {_MAX_SECONDS}.")
    return seconds


def hook_timeout() -> float:
    """Return how many seconds after its start a hook exits, whatever it is doing."""
    return server_timeout() + _GRACE_SECONDS


def run_until(deadline: float, work: "Callable[[], T]") -> "T":
    """Run the work in a thread, and raise TimeoutError if `time.monotonic()` reaches the deadline.

    The thread is then left to end with the process.
    """
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)
        finally:
            working.release()

    working = _thread.allocate_lock()
    working.acquire()
    _thread.start_new_thread(attempt, ())
    working.acquire(timeout=max(0, deadline - time.monotonic()))
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError("it took too long")
