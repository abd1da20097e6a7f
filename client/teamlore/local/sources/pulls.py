"""Reads closed pull requests and their review threads into the items of an import."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from time import time
from typing import Any, Self

from msgspec import Struct

from teamlore.local.sources.github import GitHub, User
from teamlore_core import limits
from teamlore_core.errors import Forbidden, NotFound, TeamloreError, Unauthorized
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact
from teamlore_core.text import CJK, clip

# An interruption costs at most this many pull requests.
_PULLS_PER_BATCH = 100
# What changed this lately may not be in GitHub's list yet, so the next import looks again.
_UNSETTLED_SECONDS = 60
_MOST_SPANS = 20
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
# Too little for a candidate, until another pull request repeats the point.
_CONFIDENCE = 0.15
_LEAST_WORDS = 6

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_OR_QUOTE = re.compile(r"(?ms)^ *(`{3,}|~{3,}).*?(?:^ *\1[`~]*|\Z)|^ *>[^\n]*")
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\W\d_][\w.'’-]*")
_NO_WORD = re.compile(r"https?://\S+|@[\w/-]+")
_SLIGHT = re.compile(
    r"\W*(?:(?:small|tiny|minor|super)[ -]?)?(?:nit(?:pick)?s?|typo|ditto|same (?:here|as)|lgtm)\b",
    re.IGNORECASE,
)
_PRAISE = re.compile(
    r"\W*(?:thanks|thank you|nice|great|love|good (?:catch|idea|job|point)|(?:this )?looks good)\b"
    r"(?:(?!\bbut\b)[^.!\n])*",
    re.IGNORECASE,
)


class _Post(Struct, kw_only=True):
    html_url: str
    created_at: str
    body: str | None = None
    # None once the account is deleted.
    user: User | None = None

    @property
    def text(self) -> str:
        """What a reader sees. Templates and tools leave the rest."""
        return _HIDDEN.sub("", self.body or "").replace("\r\n", "\n").strip()

    @property
    def login(self) -> str:
        return self.user.login if self.user else "ghost"


class _Pull(_Post, kw_only=True):
    number: int
    title: str
    state: str
    updated_at: datetime
    merged_at: str | None = None


class _Comment(_Post, kw_only=True):
    path: str
    author_association: str
    in_reply_to_id: int | None = None


@dataclass(frozen=True)
class Spans:
    """Stretches of time, in seconds. A pull request that last changed within one has been read."""

    spans: tuple[tuple[int, int], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(tuple((int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", text)))

    def __str__(self) -> str:
        return " ".join(f"{start}-{end}" for start, end in self.spans)

    def covers(self, start: int, end: int) -> bool:
        return any(first <= start and end <= last for first, last in self.spans)

    def plus(self, start: int, end: int) -> "Spans":
        if start > end:
            return self
        apart = []
        for first, last in self.spans:
            if first <= end + 1 and start <= last + 1:
                start, end = min(start, first), max(end, last)
            else:
                apart.append((first, last))
        return Spans(tuple(sorted([*apart, (start, end)])[-_MOST_SPANS:]))


@dataclass
class Batch:
    """`read` is what has been read once this batch, and those before it, are stored."""

    read: Spans
    pulls: int = 0
    turns: list[dict[str, Any]] = field(default_factory=list)
    points: list[dict[str, Any]] = field(default_factory=list)


def read_pulls(github: GitHub, read: Spans, since: int = 0) -> Iterator[Batch]:
    """Yield what is unread, the latest first. Before an error, yield what was read up to it."""
    batch, newest = Batch(read), 0
    may_write = cache(partial(_may_write, github))
    # Open ones are listed too: one that left the list would shift another past a page's edge.
    pulls = github.listed("pulls", _Pull, state="all", sort="updated", direction="desc")
    try:
        for pull in pulls:
            at = int(pull.updated_at.timestamp())
            newest = newest or min(at, int(time()) - _UNSETTLED_SECONDS)
            if at < since or read.covers(since, at):
                break
            # Others may have changed in the same second, so that is not covered yet.
            batch.read = batch.read.plus(at + 1, newest)
            if batch.pulls == _PULLS_PER_BATCH:
                yield batch
                batch = Batch(batch.read)
            if pull.state == "closed" and not read.covers(at, at):
                _add(batch, pull, _comments_of(github, pull), may_write)
    except TeamloreError:
        yield batch
        raise
    batch.read = batch.read.plus(since, newest) if newest else read
    yield batch


def _comments_of(github: GitHub, pull: _Pull) -> list[_Comment]:
    try:
        return list(github.listed(f"pulls/{pull.number}/comments", _Comment))
    except NotFound:  # GitHub hides a spammer's pull request, which must not stop every import.
        return []


def _may_write(github: GitHub, login: str, association: str) -> bool:
    """A member may have only read access, and a writer may hide that they are a member."""
    try:
        return github.may_write(User(login))
    except (Unauthorized, Forbidden, NotFound):  # Not every token may ask.
        return association in _MAINTAINERS


def _add(
    batch: Batch, pull: _Pull, comments: list[_Comment], may_write: Callable[[str, str], bool]
) -> None:
    outcome = "merged" if pull.merged_at else "closed without merging"
    description = f"{pull.title} (pull request #{pull.number}, {outcome})\n\n{pull.text}"
    posts = [(pull, description), *((c, f"On `{c.path}`: {c.text}") for c in comments if c.text)]
    batch.points += [
        _point(comment, text)
        for comment in comments
        if comment.user and not comment.user.is_bot and comment.login != pull.login
        if comment.in_reply_to_id is None and (text := point_in(comment.text))
        if may_write(comment.login, comment.author_association)
    ]
    # A bot's pull request counts for what people said of it.
    batch.turns += (
        _turn(pull, post, text) for post, text in posts if not (post.user and post.user.is_bot)
    )
    batch.pulls += 1


def point_in(comment: str) -> str | None:
    """Return a comment's own prose, if that says enough to be worth repeating."""
    # Code belongs to one change, and a quotation may be of someone without write access.
    prose = re.sub(r"\n\s*\n", "\n\n", _CODE_OR_QUOTE.sub("", comment)).strip()
    rest = prose[praise.end() :] if (praise := _PRAISE.match(prose)) else prose
    words = _WORD.findall(_NO_WORD.sub("", rest))
    return prose if len(words) >= _LEAST_WORDS and not _SLIGHT.match(prose) else None


def _turn(pull: _Pull, post: _Post, text: str) -> dict[str, Any]:
    place = {"thread": pull.html_url, "ref": post.html_url}
    return place | {"text": text.strip(), "speaker": post.login, "at": post.created_at}


def _point(comment: _Comment, text: str) -> dict[str, Any]:
    # Masked before it is cut, or the start of a secret would be left.
    quoted = clip(redact(without_private(f"{comment.login}: {text}")), limits.QUOTATION_CHARS // 2)
    evidence = {"kind": "review", "ref": comment.html_url, "text": quoted, "at": comment.created_at}
    return {
        "ref": comment.html_url,
        "content": text,
        "files": [comment.path],
        "confidence": _CONFIDENCE,
        "valid_from": comment.created_at,
        "evidence": [evidence],
    }
