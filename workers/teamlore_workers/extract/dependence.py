"""Estimates whether a record depends on one that it cites, where it does not say so outright.

The model is logistic, over where, how often and in what words the record is cited. No feature names
a project or a numbering scheme. Run `bench/fit_dependence.py` after changing a word list here.
"""

import math
import re
from collections.abc import Sequence

from teamlore_engine.pipeline.aliases import number_of
from teamlore_engine.pipeline.mentions import Mention
from teamlore_graph.keywords import index_terms, query_terms
from teamlore_graph.records import Record

WEIGHTS = {
    "mentions": 0.7,
    "others_cited": -0.4,
    "in_summary": 1.2,
    "in_normative": 1.5,
    "in_aside": -0.4,
    "listed_alone": 0.1,
    "linked": 1.4,
    "negated": -1.0,
    "relies": 0.2,
    "requires": 0.4,
    "compares": -1.9,
    "under_needed": 1.7,
    "same_title": 1.0,
    "target_is_later": -0.6,
    "target_rejected": -0.8,
    "citer_holds": 0.3,
}
BIAS = -2.3
THRESHOLD = 0.45

_SUMMARY = re.compile(r"abstract|summary|overview|description|title")
_NORMATIVE = re.compile(r"specification|decision|design|requirements?|proposal|solution")
_ASIDE = re.compile(
    r"rationale|alternative|options|related|prior|references|see also|links|future|history|log\b"
    r"|appendix|compar|consequences"
)
_NEEDED = re.compile(r"includ|requirements|dependenc|prerequisite|builds on")
_RELIES = re.compile(
    r"\b(?:defined|specified|introduced|described|outlined|established|decided|per|according"
    r"|following|under|from|since|after|uses?|using|via|extend\w*|buil[dt]\w*|based|modif\w+"
    r"|amend\w*|updat\w+|implement\w*|conform\w*|compliant|must|shall)\b"
)
_REQUIRES = re.compile(r"\b(?:requir\w+|depend\w*|rel(?:y|ies)|prerequisite|assum\w+|on top of)\b")
_NEGATES = re.compile(r"\b(?:not|no|never|without)\b")
_COMPARES = re.compile(
    r"\b(?:similar\w*|like|unlike|such as|e\.g|example|instance|alternative\w*|instead|compar\w+"
    r"|contrast|inspired|analog\w+|propos\w+|see|other|previous\w*)\b"
)


def features(
    citer: Record, target: Record, mentions: Sequence[Mention], cited: int
) -> dict[str, float]:
    """Describe how `target` is cited, by a record that cites `cited` records in all."""

    def share(pattern: re.Pattern[str], texts: list[str]) -> float:
        return sum(bool(pattern.search(text)) for text in texts) / len(texts)

    places = [" ".join((*each.section.names[:2], each.block.name)) for each in mentions]
    leads = [each.before[-60:] for each in mentions]
    sentences = [each.before + each.after for each in mentions]
    headings = [" ".join(each.section.names[1:] or each.section.names) for each in mentions]
    own, other = number_of(citer), number_of(target)
    return {
        "mentions": math.log(len(mentions)),
        "others_cited": math.log(cited),
        "in_summary": any(map(_SUMMARY.search, places)),
        "in_normative": any(map(_NORMATIVE.search, places)),
        "in_aside": share(_ASIDE, places),
        "listed_alone": any(e.block.kind == "item" and not e.before.strip(" |") for e in mentions),
        "linked": any(each.is_link for each in mentions),
        "negated": share(_NEGATES, leads),
        "relies": any(map(_RELIES.search, leads)),
        "requires": any(map(_REQUIRES.search, sentences)),
        "compares": share(_COMPARES, leads),
        "under_needed": any(_NEEDED.search(name) for name in headings),
        "same_title": _overlap(citer.title or "", f"{target.title} {target.content}"),
        "target_is_later": own is not None and other is not None and other > own,
        "target_rejected": target.stated_status == "rejected",
        "citer_holds": citer.stated_status == "current",
    }


def probability(values: dict[str, float]) -> float:
    log_odds = BIAS + sum(WEIGHTS[name] * value for name, value in values.items())
    return 1 / (1 + math.exp(-log_odds))


def best_evidence(mentions: Sequence[Mention]) -> Mention:
    def strength(mention: Mention) -> tuple[bool, bool]:
        return bool(_REQUIRES.search(mention.before)), bool(_RELIES.search(mention.before[-60:]))

    return max(mentions, key=strength)


def _overlap(title: str, text: str) -> float:
    """Return the share of a title's words that the text uses too."""
    words = set(query_terms(title))
    return len(words & set(index_terms(text))) / max(len(words), 1)
