"""Finds slow inputs. The fuzzer's own are too short to show them, so a part of each is repeated."""

import random
import time

_SHORT, _LONG = 3_000, 30_000
_NOTICEABLE_SECONDS = 1
_MOST_GROWTH = 4 * _LONG / _SHORT


def check_growth(target, text):
    choices = random.Random(text)
    start = choices.randrange(len(text))
    part = text[start : start + choices.choice((1, 2, 3, 5, 10, 40))]
    short, long = (
        _seconds(target, text[:start] + part * (size // len(part)) + text[start:])
        for size in (_SHORT, _LONG)
    )
    assert long < max(_NOTICEABLE_SECONDS, _MOST_GROWTH * short), (
        f"Ten times as much of {part!r} at {start} takes {long:.1f} s, against {short:.3f} s."
    )


def _seconds(target, text):
    started = time.process_time()
    target(text)
    return time.process_time() - started
