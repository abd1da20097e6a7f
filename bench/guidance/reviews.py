"""Rules from baz-scm/awesome-reviewers, and the review threads that they were drawn from."""

import json
import math
import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench.guidance.cases import Case, Item
from teamlore_core.text import clip

# The rules quote code from their threads, which would give the answer away.
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_RULE_CHARS = 300
_THREAD_CHARS = 1_000
_FEWEST_THREAD_WORDS = 12
# Rules on these subjects apply to any change, so one of them might well answer a chore.
_GENERAL = re.compile("Style|Naming|Documentation|Testing|Null|Error|Logging|CI/CD|Config|React")
# The cosine of two rules' weighted words from which they say much the same.
_ALIKE = 0.3


@dataclass(frozen=True)
class Rule:
    file: Path
    label: str
    title: str
    text: str

    @property
    def ref(self) -> str:
        return f"rule/{self.file.stem}"

    def note(self) -> Item:
        return {"ref": self.ref, "title": self.title, "content": self.text}


def halves(data: Path) -> tuple[list[Rule], list[Rule]]:
    """Return the rules in a fixed random order, in two halves that have no rule in common."""
    folder = data / "awesome-reviewers/_reviewers"
    if not (files := sorted(folder.glob("*.md"))):
        raise SystemExit(
            f"Clone https://github.com/baz-scm/awesome-reviewers into {folder.parent}."
        )
    rules = [rule for rule in map(_read, files) if rule.title and rule.text]
    random.Random(0).shuffle(rules)
    return rules[::2], rules[1::2]


def specialised(rules: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in rules if not _GENERAL.search(rule.label)]


def threads(rules: Sequence[Rule], count: int) -> list[Case]:
    """Return one thread for each of the first rules that have any."""
    words = _weighted_words(rules)

    def alike(rule: Rule) -> tuple[str, ...]:
        others = (other for other in rules if other != rule)
        return tuple(o.ref for o in others if _cosine(words[rule], words[o]) >= _ALIKE)

    found = ((rule, thread) for rule in rules if (thread := first_thread(rule)))
    return [Case("reviews", text, (rule.ref,), alike(rule)) for rule, text in islice(found, count)]


def _read(file: Path) -> Rule:
    """A rule is cut to its opening, which states it, and is about as long as a saved note."""
    head, _, body = file.read_text(encoding="utf-8").partition("\n---\n")
    fields = {name: value.strip("'\" ") for name, value in re.findall(r"(?m)^(\w+): (.*)", head)}
    text = clip(_CODE_BLOCK.sub("", body), _RULE_CHARS)
    return Rule(file, fields.get("label", ""), fields.get("title", ""), text)


def first_thread(rule: Rule) -> str | None:
    file = rule.file.with_suffix(".json")
    for thread in json.loads(file.read_bytes()) if file.exists() else ():
        comments = (each["comment_body"] or "" for each in thread["discussion_comments"])
        text = clip(" ".join(_CODE_BLOCK.sub("", each) for each in comments), _THREAD_CHARS)
        if len(text.split()) >= _FEWEST_THREAD_WORDS:
            return text
    return None


def _weighted_words(rules: Sequence[Rule]) -> dict[Rule, dict[str, float]]:
    """Return TF-IDF vectors of length one. No model is used, so that none is favoured."""
    counts = {r: Counter(re.findall(r"[a-z]{3,}", f"{r.title} {r.text}".lower())) for r in rules}
    holders = Counter(word for counted in counts.values() for word in counted)
    vectors = {}
    for rule, counted in counts.items():
        weights = {word: n * math.log(len(rules) / holders[word]) for word, n in counted.items()}
        length = math.hypot(*weights.values()) or 1
        vectors[rule] = {word: weight / length for word, weight in weights.items()}
    return vectors


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return sum(weight * other.get(word, 0) for word, weight in one.items())
