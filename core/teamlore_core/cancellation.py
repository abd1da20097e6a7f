"""Lets long work stop once nobody wants it. A thread cannot be killed, so the work has to ask."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_unwanted: ContextVar[Callable[[], bool]] = ContextVar("is_unwanted", default=lambda: False)


class Cancelled(BaseException):
    """Not an Exception, so that no fallback takes it for a fault and carries on."""


@contextmanager
def cancel_when(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    """Use this only around work that can stop at any point, as reading can."""
    outer = _is_unwanted.set(is_unwanted)
    try:
        yield
    finally:
        _is_unwanted.reset(outer)


def stop_if_cancelled() -> None:
    if _is_unwanted.get()():
        raise Cancelled
