"""A candidate while it is drawn and ranked, and the quotations that back it."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from teamlore_core import limits
from teamlore_core.redaction import redact
from teamlore_core.text import clip

Evidence = dict[str, str]

LEAST_SCORE = 2.0

# Only these forms are sure to name a pull request. A bare `#12` may be an issue.
_PULL = re.compile(r"(?:\(#(?=\d+\))|\b(?:pull(?: request)?|PR) ?#|:pr:`)(\d{1,7})\b", re.I)


@dataclass
class Candidate:
    """`score` is in the points of `prose.py`. `lines` are those of a comment not yet dated.

    A comment's `place` is told after it, since lists show only how a note starts.
    """

    ref: str
    content: str
    score: float
    evidence: list[Evidence]
    files: list[str] = field(default_factory=list)
    when: str | None = None
    rules: list[dict[str, Any]] = field(default_factory=list)
    lines: tuple[int, int] | None = None
    place: str = ""

    @property
    def kind(self) -> str:
        return self.ref.partition("/")[0]


def ref_of(kind: str, text: str) -> str:
    """Name a text by its words, so that moving or rewrapping it keeps its verdict."""
    words = " ".join(re.findall(r"\w+", text.lower()))
    return f"{kind}/{hashlib.blake2b(words.encode(), digest_size=8).hexdigest()}"


def quotation(kind: str, ref: str, text: str, at: str | None = None) -> Evidence:
    return {"kind": kind, "ref": ref, "text": text} | ({"at": at} if at else {})


def finished(evidence: list[Evidence]) -> list[Evidence]:
    """Add the pull requests that the quotations name, and fit them all to the limits."""
    named = (each["text"].partition("\n")[0] for each in evidence if each["kind"] != "comment")
    numbers = [number for text in named for number in _PULL.findall(text)]
    pulls = [quotation("pull", f"#{number}", f"Pull request #{number}") for number in numbers]
    distinct = list({each["ref"]: each for each in evidence + pulls}.values())
    # Masking comes first, as a secret that is cut short is no longer recognised.
    return [
        each | {"text": clip(redact(each["text"]), limits.QUOTATION_CHARS)}
        for each in distinct[: limits.EVIDENCE_PER_MEMORY]
    ]
