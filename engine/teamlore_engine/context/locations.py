"""Where something that an agent is about to search for is known to be."""

import re
from collections.abc import Iterator

from teamlore_core.quoting import inert
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.context.items import ContextItem
from teamlore_graph.keys import derived_key

_ESCAPE = re.compile(r"\\[A-Za-z]")
_NAME = re.compile(r"[^\W\d][\w$]{2,}")
_DECLARING = frozenset(
    {"class", "const", "def", "enum", "export", "func", "function", "interface", "struct", "type"}
)
_MOST_NAMES = 4
_MOST_HOMES = 3


def searched_names(pattern: str) -> list[str]:
    """Return the words of a regular expression, without those that only declare a name."""
    words = _NAME.findall(_ESCAPE.sub(" ", pattern))
    return [word for word in dict.fromkeys(words) if word not in _DECLARING]


def definitions(code_map: CodeMap, pattern: str) -> Iterator[ContextItem]:
    names = searched_names(pattern)
    # Several words without a `|` are a phrase, and its words are not being looked for singly.
    for name in names[:_MOST_NAMES] if len(names) == 1 or "|" in pattern else ():
        homes = [f"{path}:{export.line}" for path, export in code_map.exporting(name)]
        if 0 < len(homes) <= _MOST_HOMES:
            line = inert(f"- {name} is defined in {', '.join(homes)} (code map)")
            yield ContextItem(f"symbol:{derived_key(name)[:16]}", [line])
