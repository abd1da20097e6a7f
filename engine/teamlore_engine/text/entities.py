"""Finds the files, technologies and other names in a text, and the facts that join them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from teamlore_core.claims import claim_of, is_negated, is_tentative
from teamlore_core.paths import normal_path
from teamlore_core.text import split_sentences
from teamlore_graph.entities import Entity, Fact, entity_key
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
_WORD = re.compile(r"[^\W_]+")
_MOST_ENTITIES = 16
_MOST_SYMBOLS = 30

# The name of each kind of fact, and the words that state it.
_PREDICATES = {
    "USES": r"uses?|(?:is|are) (?:backed|powered) by|(?:moved|migrated|switched)\b.{0,80}? to",
    "DEPENDS_ON": r"depends? on|relies on|requires",
    "RUNS_ON": r"runs? on|(?:is|are) (?:hosted|deployed) (?:on|to|in)",
    "STORED_IN": r"lives? in|(?:is|are) (?:now )?(?:stored|kept|cached) in",
    "STORES_IN": r"(?:stores|keeps|caches) .{1,40}? in",
    "CALLS": r"calls|talks to|(?:publishes|writes|sends) (?:.{1,40}? )?to|reads (?:.{1,40}? )?from",
    "WRITTEN_IN": r"(?:is|are) (?:written|built) (?:in|with)",
}
# By each of them, the subject depends on the target. An LLM's own predicates may mean anything.
DEPENDENCIES = frozenset(_PREDICATES)
_SENTENCE = re.compile(
    r"(?:the |our )?(?P<subject>[\w`./+#-]+(?: [\w-]+){0,2}?) (?:now |also |still )?(?:"
    + "|".join(f"(?P<{name}>{words})" for name, words in _PREDICATES.items())
    + r") (?P<object>.+)",
    re.IGNORECASE,
)
# With "we" as its subject, a sentence names the fact's subject elsewhere.
_WE_USE = re.compile(
    r"we (?:now )?(?:use|chose) (?P<object>.+?) for (?:the |our )?(?P<subject>[\w -]{2,30})\W*$",
    re.I,
)
_WE_MOVED = re.compile(
    r"we (?:moved|migrated) (?:the |our )?(?P<subject>[\w -]{2,30}?) (?:from .+? )?to"
    r" (?P<object>.+)",
    re.I,
)
_OBJECT_END = re.compile(r",? (?:instead|rather|because|but|for|which|so|not|when)\b|[;:(]")
# A condition, something still to come, or a change that did not last.
_NOT_IN_FORCE = re.compile(
    r"\b(?:if|unless|until|will|may|should|but|revert\w*|back|abandon\w*)\b", re.IGNORECASE
)
_SENTENCE_CHARS = 400
_MOST_FACTS = 8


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
    for entity in _named_entities(text):
        by_key.setdefault(entity.key, entity)
        counts[entity.key] += 1
    named = [by_key[key] for key, _ in counts.most_common(_MOST_ENTITIES)]
    return [Entity(path, "File") for path in list(files)[:_MOST_ENTITIES]] + named


def find_facts(text: str) -> list[Fact]:
    """Return what the text says holds between two things, such as Checkout USES Redis."""
    facts: dict[tuple[str, str, str], Fact] = {}
    for sentence in split_sentences(text)[:20]:
        for fact in _facts_in(" ".join(sentence.split())):
            facts.setdefault((fact.subject.key, fact.name, fact.target.key), fact)
    return list(facts.values())[:_MOST_FACTS]


def is_named_in(name: str, text: str) -> bool:
    """Say whether the text names an entity, in any of its spellings."""
    if technology := canonical_technology(name):
        return any(each == technology for each, _, _ in find_technologies(text))
    sought, words = (" ".join(_WORD.findall(each)) for each in (entity_key(name), text.casefold()))
    return f" {sought} " in f" {words} "


def _named_entities(text: str) -> Iterator[Entity]:
    yield from (Entity(name, "Technology") for name, _, _ in find_technologies(text))
    for match in _SERVICE.finditer(text):
        if match[1].lower() not in STOP_WORDS and not _NOT_A_SERVICE.fullmatch(match[1].lower()):
            yield Entity(match[0], "Service")
    for name in _NAME.findall(text):
        if name.lower() not in STOP_WORDS and not _CALENDAR.fullmatch(name):
            yield Entity(name, "Name")


def _facts_in(sentence: str) -> Iterator[Fact]:
    match = _WE_USE.match(sentence) or _WE_MOVED.match(sentence) or _SENTENCE.match(sentence)
    if not match or len(sentence) > _SENTENCE_CHARS:
        return
    claim = claim_of(sentence.replace(" so ", ", so "))  # After a fact, any "so" opens its reason.
    if is_tentative(claim) or is_negated(claim) or _NOT_IN_FORCE.search(claim):
        return
    subject = _subject(match["subject"])
    name = next((name for name in _PREDICATES if match.groupdict().get(name)), "USES")
    object_ = _OBJECT_END.split(match["object"], maxsplit=1)[0]
    # A capital marks a name only in the middle of a sentence, hence the "to".
    for target in _named_entities(f"to {object_}"):
        if subject and target.key != subject.key:
            yield Fact(subject, name, target, sentence)


def _subject(phrase: str) -> Entity | None:
    if any(word in STOP_WORDS for word in phrase.lower().split()):
        return None
    technologies = find_technologies(phrase)
    if technologies and technologies[0][1:] == (0, len(phrase)):
        return Entity(technologies[0][0], "Technology")
    return Entity(phrase.strip("`"), "Service" if phrase.lower().endswith("service") else "Name")
