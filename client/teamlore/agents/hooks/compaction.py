"""Tells when an agent has lost what it was given."""

import os
import re

from teamlore.agents.hooks.events import COMPACTING, START
from teamlore.agents.hooks.payloads import Event
from teamlore.agents.hooks.session import Told

_TAIL_BYTES = 256 * 1024
# Compression keeps the last 30% of a conversation and a summary; trimming takes far less away.
_SHRUNK = 0.6


def has_forgotten(event: Event, told: Told) -> bool:
    if event.wire.moment == COMPACTING or (
        event.wire.moment == START and event.source in ("compact", "clear")
    ):
        told.window_tokens = 0
        return True
    if event.tool != "gemini" or not (tokens := _gemini_window(event.log)):
        return False
    before, told.window_tokens = told.window_tokens, tokens
    return tokens < before * _SHRUNK


def _gemini_window(log: str) -> int:
    """Gemini CLI has no event for automatic compression, but it logs each request's size."""
    try:
        with open(log, "rb") as stream:
            stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TAIL_BYTES))
            sizes = re.findall(rb'"tokens":\s*\{\s*"input":\s*(\d{1,9})', stream.read(_TAIL_BYTES))
    except OSError:
        return 0
    return int(sizes[-1]) if sizes else 0
