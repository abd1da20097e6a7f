"""Finds what a sentence says holds between two things, such as Checkout USES Redis."""

import re
from collections.abc import Iterator

from teamlore_core.claims import claim_of, is_negated, is_tentative
from teamlore_core.sentences import split_sentences
from teamlore_engine.text.entities import named_entities
from teamlore_graph.entities import Entity, Fact
from teamlore_graph.keywords import STOP_WORDS
from teamlore_graph.technologies import find_technologies

_PREDICATES = {
    "USES": r"uses?|(?:is|are) (?:backed|powered) by|(?:moved|migrated|switched)\b.{0,80}? to",
    "DEPENDS_ON": r"depends? on|relies on|requires",
    "RUNS_ON": r"runs? on|(?:is|are) (?:hosted|deployed) (?:on|to|in)",
    "STORED_IN": r"lives? in|(?:is|are) (?:now )?(?:stored|kept|cached) in",
    "STORES_IN": r"(?:stores|keeps|caches) .{1,40}? in",
    "CALLS": r"calls|talks to|(?:publishes|writes|sends) (?:.{1,40}? )?to|reads (?:.{1,40}? )?from",
    "WRITTEN_IN": r"(?:is|are) (?:written|built) (?:in|with)",
}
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


def find_facts(text: str) -> list[Fact]:
    facts: dict[tuple[str, str, str], Fact] = {}
    for sentence in split_sentences(text)[:20]:
        for fact in _in_sentence(" ".join(sentence.split())):
            facts.setdefault((fact.subject.key, fact.name, fact.target.key), fact)
    return list(facts.values())[:_MOST_FACTS]


def _in_sentence(sentence: str) -> Iterator[Fact]:
    match = _WE_USE.match(sentence) or _WE_MOVED.match(sentence) or _SENTENCE.match(sentence)
    if not match or len(sentence) > _SENTENCE_CHARS or not _is_asserted(sentence):
        return
    subject = _subject(match["subject"])
    name = next((name for name in _PREDICATES if match.groupdict().get(name)), "USES")
    object_ = _OBJECT_END.split(match["object"], maxsplit=1)[0]
    # A capital marks a name only in the middle of a sentence, hence the "to".
    for target in named_entities(f"to {object_}"):
        if subject and target.key != subject.key:
            yield Fact(subject, name, target, sentence)


def _is_asserted(sentence: str) -> bool:
    claim = claim_of(sentence)
    return not (is_tentative(sentence) or is_negated(claim) or _NOT_IN_FORCE.search(claim))


def _subject(phrase: str) -> Entity | None:
    if any(word in STOP_WORDS for word in phrase.lower().split()):
        return None
    technologies = find_technologies(phrase)
    if technologies and technologies[0][1:] == (0, len(phrase)):
        return Entity(technologies[0][0], "Technology")
    return Entity(phrase.strip("`"), "Service" if phrase.lower().endswith("service") else "Name")
