"""Candidates: notes drawn from a repository's evidence, which are no guidance until accepted."""

from typing import Annotated, Literal

from msgspec import Meta

from teamlore_core import limits
from teamlore_core.models import Key, Request, Timestamp

# A reviewer's point is `dormant` until another pull request repeats it, which is then `joined`.
CandidateState = Literal["waiting", "rejected", "dormant", "joined"]
# A candidate with less confidence than this is dormant.
LEAST_CONFIDENCE = 0.2


class Evidence(Request, kw_only=True):
    """A quotation. `ref` is a commit's id, a `path:line`, or a URL."""

    kind: Literal["commit", "changelog", "comment", "pull", "review"]
    ref: Key
    text: Annotated[str, Meta(max_length=limits.QUOTATION_CHARS)]
    at: Timestamp | None = None


Evidences = Annotated[list[Evidence], Meta(max_length=limits.EVIDENCE_PER_MEMORY)]
