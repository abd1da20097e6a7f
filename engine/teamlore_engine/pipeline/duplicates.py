"""Recognises a statement that has been made before.

Embeddings cannot do this: "allowed" and "not allowed" lie closer than most rewordings. So two
texts are the same only if they come down to the same words in the same roles.

`plain_form` and `wording` find the likely duplicates, and `is_same_statement` confirms each. Their
results are hashed and stored, so they must never change. That is why this module has word lists of
its own, and does not use those of `teamlore_core.claims`.
"""

import re
import unicodedata
from collections import defaultdict
from itertools import pairwise, takewhile
from operator import eq

from teamlore_graph.keywords import stem
from teamlore_graph.technologies import find_technologies

_TOKEN = re.compile(
    r"""`[^`]+`                                # Code, as it is written.
    | [!:]=+ | !(?=\()
    | (?<=["'“‘])[.,;:!]+(?=["'”’])           # Punctuation that is quoted,
    | (?<!\S)\.+(?!\S)                        # or stands for a folder.
    | [-+<>=!~$€£]* (?:(?<![^\s("'“‘])[.:]+/*)?  # A sign, or the start of .env or .5
        \w+ (?:[^\w\s,;]+\w+|,\d+)* [+\#%]*
    | [^\w\s.,;:!"'`“”‘’()—–]+""",
    re.VERBOSE,
)
_CONTRACTIONS = (
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
)
_FILLER_PHRASES = re.compile(r"^(?:note|remember|fyi|please)(?: that|[:,])? |(?<=\bis )set to ")
_FILLERS = frozenset({"a", "an", "the", "our", "we", "do", "does", "currently", "is", "are"})
_PREPOSITIONS = frozenset({"at", "by", "for", "from", "in", "into", "on", "to", "via", "with"})
_SYNONYMS = {
    "keep": "store",
    "kept": "store",
    "need": "requir",
    "permit": "allow",
    "s": "second",
    "sec": "second",
    "ms": "millisecond",
    "min": "minut",
    "built": "build",
    "sent": "send",
    "written": "write",
    "held": "hold",
}
_NAMES_IN_S = frozenset({"https", "ftps", "wss", "ldaps", "imaps", "smtps", "news", "windows"})
_PARTICIPLE = re.compile(r"\w+ed|kept|built|sent|written|held|run")
_LONGEST_STATEMENT = 60
# In words, as in "Carts are in" and "now 200 MB".
_SHORTEST_SUBJECT = 2
_LONGEST_VALUE = 3


def plain_form(text: str) -> str:
    """Return the text without differences of case, spacing and end punctuation."""
    folded = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return folded.rstrip(".!?;:,…。！？ ") or folded


def wording(text: str) -> list[list[str]] | None:
    """Return a statement's phrases in a form that rewordings share; None if it is too long."""
    text = re.sub(r"(?<=\S )A\b", "A_", text)  # As in "plan A", which is no article.
    text = plain_form(text).replace("’", "'")
    for short, long in _CONTRACTIONS:
        text = text.replace(short, long)
    text = re.sub(r"\b(\d+)(s|ms|[kmg]b)\b", r"\1 \2", _FILLER_PHRASES.sub("", text))
    # "For carts, we use Redis" is "We use Redis for carts".
    text = re.sub(rf"^((?:{'|'.join(_PREPOSITIONS)}) [^,]{{1,60}}?)(?:,| we) (.*)", r"\2 \1", text)
    words = _TOKEN.findall(text)
    if len(words) > _LONGEST_STATEMENT:
        return None
    phrases = _phrases(_active_voice(words))
    # Phrases may change places only if each has a role of its own, and there is but one clause.
    roles = [phrase[0] for phrase in phrases[1:]]
    has_clauses = re.search(
        r"[,;.:] |\b(?:and|or|but|not|if|when|unless|than|before|after)\b", text
    )
    if len(set(roles)) == len(roles) and not has_clauses:
        phrases[1:] = sorted(phrases[1:])
    return phrases if any(phrases) else None


def is_same_statement(first: str, second: str) -> bool:
    """Say whether two texts of one `wording` also agree where letter case or a final s matters."""
    if first.isupper() or second.isupper():
        first, second = first.lower(), second.lower()
    ours, theirs = _spellings(first), _spellings(second)
    if any(ours[word] != theirs[word] for word in ours.keys() & theirs.keys()):
        return False
    differing = {*ours.keys() ^ theirs.keys()} - _SYNONYMS.keys() - _FILLERS
    return not any({f"{word}s", f"{word}es"} & differing for word in differing)


def gives_another_value(first: str, second: str) -> bool:
    """Say whether two texts name one subject, and then differ in one short stretch."""
    ours, theirs = (_TOKEN.findall(plain_form(text)) for text in (first, second))
    start = _shared_start(ours, theirs)
    end = _shared_start(ours[start:][::-1], theirs[start:][::-1])
    stretches = [len(words) - start - end for words in (ours, theirs)]
    return start >= _SHORTEST_SUBJECT and all(0 < each <= _LONGEST_VALUE for each in stretches)


def _shared_start(ours: list[str], theirs: list[str]) -> int:
    return sum(takewhile(bool, map(eq, ours, theirs)))


def _spellings(text: str) -> dict[str, set[str | None]]:
    """Return how each word is spelt. None stands for a spelling whose case is only style."""
    text = unicodedata.normalize("NFC", text)
    names = {text[start:end] for _, start, end in find_technologies(text)}
    found: dict[str, set[str | None]] = defaultdict(set)
    for before, token in pairwise(["", *_TOKEN.findall(text)]):
        word = token.strip("`")
        is_plain = word.replace("'", "").replace("’", "").replace("-", "", 1).isalpha()
        # A capital matters in a flag, a unit and code, but not at the start of a word.
        is_style = is_plain and word[0] != "-" and not before[-1:].isdigit()
        is_capitalised = token == word and (word[1:].islower() or word in ("A", "I"))
        is_style &= word == word.lower() or is_capitalised
        found[word.casefold()].add(None if is_style or word in names else word)
    return found


def _active_voice(words: list[str]) -> list[str]:
    """Turn "carts are stored (by X) in Redis" into "(X) store carts in Redis"."""
    for at, word in enumerate(words[:-1]):
        if word in ("is", "are") and _PARTICIPLE.fullmatch(words[at + 1]):
            rest, agent = words[at + 2 :], []
            if rest[:1] == ["by"]:
                end = next((i for i in range(1, len(rest)) if rest[i] in _PREPOSITIONS), len(rest))
                agent, rest = rest[1:end], rest[end:]
            return [*agent, stem(words[at + 1]), *words[:at], *rest]
    return words


def _phrases(words: list[str]) -> list[list[str]]:
    phrases: list[list[str]] = [[]]
    for word in words:
        if word in _PREPOSITIONS:
            phrases.append([word])
        elif word not in _FILLERS:
            phrases[-1].append(_base_form(word))
    return phrases


def _base_form(word: str) -> str:
    if word.startswith("`"):
        return word.strip("`")
    # Only a final -s may differ: "used" is not "uses", nor "staging" "stage".
    if word.isalpha() and (word in _SYNONYMS or word.removesuffix("s") in _SYNONYMS):
        return _SYNONYMS.get(word) or _SYNONYMS[word[:-1]]
    if word.isalpha() and stem(word) in (word[:-1], word[:-2]) and word.endswith(("s", "e")):
        return word if word in _NAMES_IN_S else stem(word)
    return word
