"""Finds, in a phrase of prose, the things that would show in code."""

import re
from dataclasses import dataclass
from itertools import pairwise

from teamlore_engine.check.terms import Terms, term, words_in
from teamlore_engine.text.entities import find_files
from teamlore_graph.technologies import category_of, find_technologies

_TOKEN = re.compile(r"(?<![\w/])[A-Za-z@][\w@]*+(?:[-.:/][\w@]++)*+")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Za-z]{2}\.[A-Za-z]{2}|[a-z]\d")
_NUMBER = re.compile(r"(?<![\w.:-])\d+(?:\.\d+)*(?![\w-])")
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
class Thing:
    """A line shows it if it has all the terms. A common word may be there by chance."""

    terms: Terms
    is_common: bool = False
    has_many_uses: bool = False


def names_in(text: str) -> list[Thing]:
    """Return the technologies and identifiers, and the words that may be names of packages."""
    text = _without_paths(text)
    found = [
        Thing(frozenset({term(name)}), text[a:b].istitle() and _is_word(name), _has_many_uses(name))
        for name, a, b in find_technologies(text)
    ]
    for token in _TOKEN.findall(text):
        found += _spellings(token)
    words = (*_QUOTED.findall(text), *_CAPITALISED.findall(text), *_USED.findall(text))
    found += [_thing(word, is_common=True) for word in words if words_in(word)]
    return list({thing.terms: thing for thing in reversed(found)}.values())


def things_in(phrase: str) -> list[Thing]:
    """Return what a phrase such as "caching totals with Redis in the API" puts to use."""
    phrase = _without_paths(phrase)
    verb = _VERB.match(phrase)
    first, *rest = _PREPOSITION.split(phrase[verb.end() :] if verb else phrase)
    leading = ("with", "using", "via", *(("to", "into", "onto") if verb and verb["swap"] else ()))
    means = [part for word, part in zip(rest[::2], rest[1::2], strict=True) if word in leading]
    if values := values_in(first, " ".join(means) or first):
        return values
    for part in (*means, first):
        if names := [each for each in names_in(f"a {part.strip()}") if not each.is_common]:
            return names
    places = [part for word, part in zip(rest[::2], rest[1::2], strict=True) if word == "in"]
    return _plain((*means, first)[0]) + [
        each for part in places for each in names_in(part) if each.has_many_uses
    ]


def values_in(setting: str, text: str) -> list[Thing]:
    """Return each number of the text together with the words that name its setting."""
    names = [[term(each)] for each in _TOKEN.findall(setting) if _IDENTIFIER.search(each)]
    words = words_in(setting)
    labels = names or [list(pair) for pair in pairwise(words)] or [words]
    numbers = map(term, _NUMBER.findall(text))
    return [Thing(frozenset({number, *label})) for number in numbers for label in labels if label]


def _plain(phrase: str) -> list[Thing]:
    """Return ordinary words: all of them together, and a leading one that may be a package."""
    words = words_in(phrase)
    if not 0 < len(words) <= _LONGEST_PLAIN:
        return []
    tokens = [each for each in _TOKEN.findall(phrase) if words_in(each)]
    marked = [each for each in tokens if "-" in each or each.isupper()]
    return [Thing(frozenset(words), True), *(_thing(each, is_common=True) for each in marked)]


def _spellings(token: str) -> list[Thing]:
    if ":" in token:  # An image and its tag.
        return [Thing(frozenset(words_in(token)))]
    if token.lower().endswith(".js"):
        return [_thing(token), _thing(token[:-3], is_common=True)]
    if not _IDENTIFIER.search(token) or not words_in(token):
        return []
    # A module is often imported under another name, so a telling member stands for the whole.
    member = token.rpartition(".")[2]
    return [_thing(member if _IDENTIFIER.search(member) else token)]


def _thing(name: str, *, is_common: bool = False) -> Thing:
    return Thing(frozenset({term(name)}), is_common)


def _is_word(technology: str) -> bool:
    return not find_technologies(technology.lower())


def _has_many_uses(technology: str) -> bool:
    return category_of(technology) in _MANY_USES


def _without_paths(text: str) -> str:
    for path in sorted(find_files(text), key=len, reverse=True):
        if "/" in path or not (path[0].isupper() and path.endswith(".js")):
            text = text.replace(path, "")
    return text
