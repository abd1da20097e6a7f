"""When git shows a record being retired.

Whether it is retired is for the server to say. This knows only the plain ways of saying so, and
for any other gives no date rather than a wrong one.
"""

import re
from functools import cache

from teamlore.local.git import Blobs
from teamlore.local.sources.history import History, Version
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid

_WORD = r"(?:super[sc]e+ded|deprecated|obsoleted?|replaced|retired)"
_RECORD = r"(?:decision|record|document|proposal|design|adr|rf[cd]|[a-z]ep|[a-z]ip)"
_MARKUP = r"(?:[\W_](?<!\[ )){0,40}"  # Up to an empty tick box.
_BY_NOTHING = r"(?![ _-]by[^\w\n]*+(?:$|n/?a\b|none\b|null\b))"
_STATEMENT = re.compile(
    rf"""(?: ^(?:[^\w\n]|_)*+ (?:status|state) {_MARKUP} {_WORD}  # A field, a cell or a section
           | \[x\] [^\w\n]*+ {_WORD}
           | ^\#.* [(\[] {_WORD} [)\]]
           | \bthis\ (?:\w+\ )?{_RECORD}\ (?:is|was|has\ been)\ (?:now\ )? [*_]*+ {_WORD}
           | ^["']? {_WORD} (?=[_-]by\b)
           # A line of its own. The capital tells it from the middle of a wrapped sentence.
           | ^(?:[^\w\n[\#]|_)*+ (?-i:(?=[A-Z])) {_WORD} (?=[^\w\n:]*+(?:$|(?:by|on|since)\b|\d))
        ) (?![a-z]) {_BY_NOTHING}""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_COMMENT_OR_CODE = re.compile(r"<!--.*?(?:-->|\Z)|```.*?```", re.DOTALL)
_FOLDER = re.compile(rf"(?:^|/)[\d_-]*(?:{_WORD}|archived?)/", re.IGNORECASE)


def says_retired(ref: str, text: str) -> bool:
    return bool(_FOLDER.search(ref) or _STATEMENT.search(_COMMENT_OR_CODE.sub("", text)))


def retired_at(history: History, blobs: Blobs, prefix: str) -> str | None:
    """Return when an edit or a move retired the file. `prefix` is the imported folder."""

    @cache
    def is_retired(version: Version) -> bool:
        text = decode_text(blobs.read(version.blob))
        return says_retired(version.path.removeprefix(prefix), text)

    try:
        turns = (
            edit for edit in history.edits if is_retired(edit.before) != is_retired(edit.after)
        )
        latest = next(turns, None)
    except Invalid:
        return None
    return latest.at if latest and is_retired(latest.after) else None
