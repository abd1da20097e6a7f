"""MinHash sketches, which estimate how much of a text is left without storing any of it.

A sketch is the smallest hashes of the text's runs of three words, so it ignores layout. Sketches
are stored, which makes this recipe part of the store's format.
"""

import heapq
import re
import zlib
from collections.abc import Sequence

FILE_SKETCH = 64
SYMBOL_SKETCH = 12

_WORD = re.compile(rb"[\w\x80-\xff]+")


def sketch(text: bytes, size: int) -> list[int]:
    words = _WORD.findall(text)
    runs = zip(words, words[1:], words[2:], strict=False) if len(words) > 2 else [words]
    # CRCs of similar runs lie close together, and the multiplication scatters them.
    hashes = {(zlib.crc32(b" ".join(run)) * 0x9E3779B1 & 0xFFFFFFFF) >> 8 for run in runs}
    return heapq.nsmallest(size, hashes) if words else []


def share_kept(old: Sequence[int], new: Sequence[int], size: int) -> float:
    """Estimate how much of the old text is still in the new. Adding to a text loses nothing."""
    # A full sketch says nothing of hashes above its last.
    comparable = [each for each in old if len(new) < size or each <= new[-1]]
    if len(comparable) < min(len(old), 4) or not comparable:
        return 1.0
    return len(set(comparable) & set(new)) / len(comparable)
