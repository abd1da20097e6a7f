"""Keeps a lease alive from a thread of its own, while the work that holds it runs."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def repeating(beat: Callable[[], None], seconds: float) -> Iterator[None]:
    """Call `beat` every so many seconds until the block ends."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            beat()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
