"""One spelling for a name, however prose or code writes it: `WebSockets`, `web_socket`."""

import re

from teamlore_graph.keywords import STOP_WORDS, stem
from teamlore_graph.technologies import canonical_technology

Terms = frozenset[str]

_COMPOUND = re.compile(r"[A-Za-z0-9]++(?:[-._]{1,2}[A-Za-z0-9]++)*+")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_NUMBER = re.compile(r"\d+(?:[._]\d+)*")
_LONGEST_RUN = 4
# They say how, or that there is code, and so cannot tell one subject from another.
_VAGUE = frozenset(
    map(
        stem,
        """use keep store run make get set add put go new old one two every everything thing way
        code file src lib app main index test data value name type self return import def const
        class function option chosen decide decision reject accept instead rather now never always
        try work need must py js ts tsx jsx built move switch replace project team""".split(),  # noqa: SIM905
    )
)


def term(name: str) -> str:
    spelling = canonical_technology(name) or name
    return stem(re.sub(r"[^a-z0-9]", "", spelling.lower()))


def terms_in(text: str) -> Terms:
    """Return a term for each name in the text, and for each run of its parts."""
    found = set()
    for compound in _COMPOUND.findall(text):
        if _NUMBER.fullmatch(compound):  # `500` is not in `1.500`.
            found.add(term(compound))
            continue
        parts = _PART.findall(compound)
        runs = (parts[a : a + n] for a in range(len(parts)) for n in range(1, _LONGEST_RUN + 1))
        found.update(map(term, {compound, *map("".join, runs)}))
    return frozenset(found)


def words_in(text: str) -> list[str]:
    """Return, in order, the terms of the single words that may name a subject."""
    parts = (part for part in _PART.findall(text) if len(part) > 1 and not part.isdigit())
    words = (term(part) for part in parts if part.lower() not in STOP_WORDS)
    return [word for word in words if word not in _VAGUE]
