"""A time limit that holds for anything: a name lookup, a dripping reply, a pipe left open."""

import _thread
import os
import time

# The rest of two seconds is for Python's own start.
_USUAL_SECONDS = 1.5
_WINDING_UP_SECONDS = 0.2
_MOST_SECONDS = 60

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")


def finish_by(deadline: float, work: "Callable[[], T]") -> "T":
    """Raise TimeoutError at that `time.monotonic()`, and leave the work to end with the process."""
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


def patience() -> float:
    """Return how many seconds after its start a hook stops waiting for the server."""
    try:
        seconds = float(os.environ.get("TEAMLORE_HOOK_SECONDS") or _USUAL_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _MOST_SECONDS:
        raise ValueError(f"TEAMLORE_HOOK_SECONDS must be above 0 and at most {_MOST_SECONDS}.")
    return seconds


def in_all() -> float:
    return patience() + _WINDING_UP_SECONDS
