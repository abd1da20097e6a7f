"""Connects prose with code: gives each name one spelling, and finds the names in a phrase.

A term is the spelling that `WebSockets` and `web_socket` share.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from teamlore_engine.text.entities import find_files
from teamlore_graph.keywords import STOP_WORDS, stem
from teamlore_graph.technologies import canonical_technology, category_of, find_technologies

Terms = frozenset[str]

_COMPOUND = re.compile(r"[A-Za-z0-9]++(?:[-._]{1,2}[A-Za-z0-9]++)*+")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_NUMBER = re.compile(r"\d+(?:[._]\d+)*")
_LONGEST_RUN = 4
# These words occur in any text about code, and so cannot tell one subject from another.
_VAGUE = frozenset(
    map(
        stem,
        """use keep store run make get set add put go new old one two every everything thing way
        code file src lib app main index test data value name type self return import def const
        class function option chosen decide decision reject accept instead rather now never always
        try work need must py js ts tsx jsx built move switch replace project team""".split(),  # noqa: SIM905
    )
)

_TOKEN = re.compile(r"(?<![\w/])[A-Za-z@][\w@]*+(?:[-.:/][\w@]++)*+")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Za-z]{2}\.[A-Za-z]{2}|[a-z]\d")
_NUMBER_IN_PROSE = re.compile(r"(?<![\w.:-])\d+(?:\.\d+)*(?![\w-])")
_QUOTED = re.compile(r"`([^`\s]{2,80})`")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z]\w++(?![-.]\w)")
_USED = re.compile(r"(?i:\b(?:use[sd]?|using|adopt|with|via)|option:) [\"“]?([a-z][\w-]++)")
_PREPOSITION = re.compile(
    r"\b(with|using|via|to|into|onto|in|on|for|of|from|at|as|around|inside|when|so|because|that)\b"
)
_VERB = re.compile(
    r"(?i)^\W*(?:to )?(?:(?P<swap>switch|swap|mov|migrat|chang|upgrad|bump|rais|lower|increas"
    r"|reduc|set|port|pin)(?:[tpn]?(?:ing|ed)|e)?|[a-z]{2,}ing(?= (?!in\b|on\b|for\b)\S)"
    r"|use[sd]?|put|add(?:ed)?|enabled?)\b"
)
_LONGEST_PLAIN = 3
# A project may well use one of these for one job after giving it up for another.
_MANY_USES = frozenset(
    {"data store", "language", "runtime", "cloud", "format", "forge", "containers", "orchestrator"}
    | {"provisioning", "proxy", "chat", "tracker", "package manager"}
)


@dataclass(frozen=True)
class CodeTerm:
    """A name to look for in added code. It matches a line that contains all of `terms`."""

    terms: Terms
    # True for an ordinary word, which a line may contain by chance.
    is_common: bool = False
    has_many_uses: bool = False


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


def names_in(text: str) -> list[CodeTerm]:
    """Return the technologies and identifiers, and the words that may be names of packages."""
    text = _without_paths(text)
    found = [
        CodeTerm(frozenset({term(name)}), _may_be_a_word(name, text[a:b]), _has_many_uses(name))
        for name, a, b in find_technologies(text)
    ]
    for token in _TOKEN.findall(text):
        found += _identifiers(token)
    words = (*_QUOTED.findall(text), *_CAPITALISED.findall(text), *_USED.findall(text))
    found += [_single(word, is_common=True) for word in words if words_in(word)]
    return list({each.terms: each for each in reversed(found)}.values())


def used_in(phrase: str) -> list[CodeTerm]:
    """Return what a phrase such as "caching totals with Redis in the API" puts to use."""
    phrase = _without_paths(phrase)
    verb = _VERB.match(phrase)
    first, *rest = _PREPOSITION.split(phrase[verb.end() :] if verb else phrase)
    parts = list(zip(rest[::2], rest[1::2], strict=True))
    leading = ("with", "using", "via", *(("to", "into", "onto") if verb and verb["swap"] else ()))
    means = [part for word, part in parts if word in leading]
    if values := values_in(first, " ".join(means) or first):
        return values
    for part in (*means, first):
        if names := [each for each in names_in(f"a {part.strip()}") if not each.is_common]:
            return names
    places = [part for word, part in parts if word == "in"]
    return _ordinary_words((*means, first)[0]) + [
        each for part in places for each in names_in(part) if each.has_many_uses
    ]


def values_in(setting: str, text: str) -> list[CodeTerm]:
    """Return each number of the text together with the words that name its setting."""
    names = [[term(each)] for each in _TOKEN.findall(setting) if _IDENTIFIER.search(each)]
    words = words_in(setting)
    labels = names or [list(pair) for pair in pairwise(words)] or [words]
    numbers = map(term, _NUMBER_IN_PROSE.findall(text))
    return [
        CodeTerm(frozenset({number, *label})) for number in numbers for label in labels if label
    ]


def _ordinary_words(phrase: str) -> list[CodeTerm]:
    """Return ordinary words: all of them together, and a leading one that may be a package."""
    words = words_in(phrase)
    if not 0 < len(words) <= _LONGEST_PLAIN:
        return []
    tokens = [each for each in _TOKEN.findall(phrase) if words_in(each)]
    marked = [each for each in tokens if "-" in each or each.isupper()]
    return [CodeTerm(frozenset(words), True), *(_single(each, is_common=True) for each in marked)]


def _identifiers(token: str) -> list[CodeTerm]:
    if ":" in token:  # An image and its tag.
        return [CodeTerm(frozenset(words_in(token)))]
    if token.lower().endswith(".js"):
        return [_single(token), _single(token[:-3], is_common=True)]
    if "-" in token and find_technologies(token.replace("-", " ")):  # As in `django-redis`.
        return [_single(token)]
    if not _IDENTIFIER.search(token) or not words_in(token):
        return []
    # A module is often imported under another name, so a distinctive member stands for the whole.
    member = token.rpartition(".")[2]
    return [_single(member if _IDENTIFIER.search(member) else token)]


def _single(name: str, *, is_common: bool = False) -> CodeTerm:
    return CodeTerm(frozenset({term(name)}), is_common)


def _may_be_a_word(technology: str, as_written: str) -> bool:
    """Say whether only its capital letter marks it as a technology, as with `Go` or `Flask`."""
    return as_written.istitle() and not find_technologies(technology.lower())


def _has_many_uses(technology: str) -> bool:
    return category_of(technology) in _MANY_USES


def _without_paths(text: str) -> str:
    for path in sorted(find_files(text), key=len, reverse=True):
        if "/" in path or not (path[0].isupper() and path.endswith(".js")):
            text = text.replace(path, "")
    return text
