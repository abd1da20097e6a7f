"""Text that its writer marked as not to be sent anywhere."""

import re

_TAG = re.compile(r"<\s*+(/?)\s*+private(?![\w-])[^<>]{0,200}>", re.IGNORECASE)
_WORD = re.compile(r"\w{4,}")
_LONG_WORD = 10


def without_private(text: str) -> str:
    """Remove what `<private>` tags enclose. One that is never closed hides all the rest."""
    return _scan(text)[0]


def leaves_private_open(text: str) -> bool:
    return _scan(text)[1] > 0


def private_words(text: str) -> frozenset[str]:
    """Return, in lower case, the names, codes and long words that only its private parts have."""
    if (kept := without_private(text)) == text:
        return frozenset()
    words = _WORD.findall(text)
    telling = (w for w in words if not (w.isalpha() and w.islower()) or len(w) >= _LONG_WORD)
    return frozenset(word.lower() for word in telling) - set(_WORD.findall(kept.lower()))


def _scan(text: str) -> tuple[str, int]:
    """Return the text outside the tags, and how many of them are left open."""
    kept, depth, start = [], 0, 0
    for tag in _TAG.finditer(text):
        if not depth:
            kept.append(text[start : tag.start()])
        depth = max(0, depth - 1) if tag[1] else depth + 1
        start = tag.end()
    return "".join(kept) + ("" if depth else text[start:]), depth
