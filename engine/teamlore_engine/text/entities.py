"""Finds the files, technologies, services and other names that a text is about."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from teamlore_core.paths import normal_path
from teamlore_graph.entities import Entity
from teamlore_graph.keywords import STOP_WORDS
from teamlore_graph.technologies import canonical_technology, find_technologies

_SUFFIXES = (
    "py|pyi|js|jsx|mjs|ts|tsx|go|rs|java|kt|scala|clj|rb|php|cs|c|h|cc|cpp|hpp|swift|sh|sql|tf|tfvars"
    "|ya?ml|toml|json|xml|ini|cfg|conf|env|lock|txt|html|css|scss|vue|proto|graphql|gradle|erb|pp"
)
_PATH = re.compile(
    rf"(?<![\w/.:@$<>{{}}*-])(?:\.?/)?(?:[\w.@-]{{1,80}}+/){{0,15}}+"
    rf"(?:\.?[\w@-]{{1,80}}+(?:\.[\w-]{{1,30}}){{0,3}}?\.(?:{_SUFFIXES})|Dockerfile|Makefile)(?![\w/(-]|\.\w)"
    r"|(?<=`)(?:\.?[\w-]{1,80}+/){1,15}+(?=`)"
)
_SERVICE = re.compile(r"(?<![\w-])([A-Za-z][\w-]{1,40}?)[ -][Ss]ervice\b")
_NOT_A_SERVICE = re.compile(r"new|old|every|another|web|single|internal|external|self|\w+ed")
# A capital in the middle of a sentence marks a name.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,30}(?:[A-Z][a-z]+)*(?: [A-Z][a-z]{2,30}){0,2}\b")
_CALENDAR = re.compile(
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|January|February|March|April|May|June|July"
    r"|August|September|October|November|December"
)
_GLOB = re.compile(r"(?<=`)(?=[^`\s]{0,200}\*)[\w.*{},-]{0,80}+(?:/[\w.*{},-]{1,80}+){1,15}+(?=`)")
# An identifier shows by its backticks, its brackets, or underscores or capitals inside it.
_SYMBOL = re.compile(
    r"(?<=`)[A-Za-z_]\w{2,80}+(?:\.\w{1,80}+)?(?=(?:\(\))?`)"
    r"|(?<![\w/.-])(?:[A-Z]\w{0,80}+\.)?[A-Za-z_]\w{2,80}+(?=\(\))"
    r"|(?<![\w/.-])(?=\w{1,80}?(?:[^\W_]_|[a-z][A-Z])[^\W_])[A-Za-z]\w{2,80}+(?![\w/-]|\.\w)"
)
_MOST_ENTITIES = 16
_MOST_SYMBOLS = 30


def find_files(text: str) -> list[str]:
    paths = (match[0] for pattern in (_PATH, _GLOB) for match in pattern.finditer(text))
    return list(
        dict.fromkeys(normal_path(path) for path in paths if not canonical_technology(path))
    )


def find_symbols(text: str) -> list[str]:
    """Return what may be names in the code. A plain word counts only if it is called."""
    names = (
        match[0]
        for match in _SYMBOL.finditer(text)
        if not (match[0].isalpha() and match[0].islower()) or text.startswith("(", match.end())
    )
    found = (name for name in names if not (canonical_technology(name) or _PATH.fullmatch(name)))
    return list(dict.fromkeys(found))[:_MOST_SYMBOLS]


def find_entities(text: str, files: Iterable[str]) -> list[Entity]:
    """Return the memory's files, and the names that its text uses most."""
    by_key: dict[str, Entity] = {}
    counts: Counter[str] = Counter()
    for entity in named_entities(text):
        by_key.setdefault(entity.key, entity)
        counts[entity.key] += 1
    named = [by_key[key] for key, _ in counts.most_common(_MOST_ENTITIES)]
    return [Entity(path, "File") for path in list(files)[:_MOST_ENTITIES]] + named


def named_entities(text: str) -> Iterator[Entity]:
    yield from (Entity(name, "Technology") for name, _, _ in find_technologies(text))
    for match in _SERVICE.finditer(text):
        if match[1].lower() not in STOP_WORDS and not _NOT_A_SERVICE.fullmatch(match[1].lower()):
            yield Entity(match[0], "Service")
    for name in _NAME.findall(text):
        if name.lower() not in STOP_WORDS and not _CALENDAR.fullmatch(name):
            yield Entity(name, "Name")
