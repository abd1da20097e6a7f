"""Tells whether an English sentence asserts something, or denies, doubts or only plans it.

Duplicate detection and the two fitted classifiers keep their own lists of such words, because
stored keys and fitted weights depend on them.
"""

import re

# The words that negate a verb, to build into other patterns: `rf"{NEGATION} use"`.
NEGATION = r"(?:\b(?:not|never|cannot|no longer|neither|nor)|n['’]t)\b"

_NEGATED = re.compile(rf"(?!(?<=, )not\b){NEGATION}|\bno\b", re.IGNORECASE)
_REASON = re.compile(r"\b(?:because|since|so that|which|in order to)\b|, so\b", re.IGNORECASE)
_SUBCLAUSE = re.compile(r"\b(?:that|whether)\b|, as\b", re.IGNORECASE)
_QUESTION = re.compile(r"\?[\"'”)*_]*(?!\S)")
# "We could use SQS" is unsure, but "the worker would crash" reports what happened.
_DOUBT = re.compile(
    r"\b(?:maybe|perhaps|probably|likely|might|seems?|whether|what if"
    r"|(?:we|i|you) (?:could|would)(?! not| rather| like| prefer))\b"
    rf"|{NEGATION} (?:yet )?(?:decided|agreed|fixed)\b",
    re.IGNORECASE,
)
_PLAN = re.compile(
    r"^if\b|\b(?:could|would|plan\w*|propos\w+|consider\w*|suggest\w*|wants?|hop(?:e|ing)|think\w*"
    r"|going to|about to|tri(?:ed|al)|try\w*|experiment\w*|evaluat\w+|idea|todo|blocked"
    r"|next (?:week|month|quarter|year|sprint))\b",
    re.IGNORECASE,
)


def is_negated(clause: str) -> bool:
    """Say whether the clause denies something. "Redis, not Memcached" only draws a contrast."""
    return _NEGATED.search(clause) is not None


def is_hedged(sentence: str) -> bool:
    """Say whether the sentence is a question, or its writer is unsure of any part of it."""
    return bool(_QUESTION.search(sentence) or _DOUBT.search(sentence))


def is_tentative(sentence: str) -> bool:
    """Say whether the sentence's claim is hedged, or is only a plan, a proposal or a trial."""
    claim = claim_of(sentence)
    return is_hedged(claim) or _PLAN.search(claim) is not None


def sure_part(sentence: str) -> str:
    """Return what is not hedged: the whole sentence, or its main clause, or nothing."""
    if _QUESTION.search(sentence):
        return ""
    main = _SUBCLAUSE.split(claim_of(sentence), maxsplit=1)[0]
    return next((part for part in (sentence, main) if not _DOUBT.search(part)), "")


def claim_of(sentence: str) -> str:
    """Drop a statement's reason, which may be unsure: "We chose SQS because Kafka might lag"."""
    claim = _REASON.split(sentence, maxsplit=1)[0].strip()
    return claim if claim and not _QUESTION.search(sentence) else sentence
