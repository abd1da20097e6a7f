"""Classifies a text by its cue words: its kind, its tags, and whether a commit is routine."""

import re
from collections.abc import Sequence

from teamlore_core.claims import sure_part
from teamlore_core.decoding import normal_text
from teamlore_core.models.jobs import Commit
from teamlore_core.models.memories import Recognised
from teamlore_core.text import count_tokens, split_sentences

# The first kind that matches wins.
_KIND_CUES: dict[Recognised, str] = {
    "dead_end": r"dead[- ]end|^revert(?::| \")|this reverts commit"
    r"|worked instead|did(?: not|n't) (?:work|pan) out|backfired|(?:^|was a )bad idea",
    "fix": r"fix(?:e[sd])?\b(?! (?:it|this|that) (?:later|tomorrow))|root cause|caused by"
    r"|resolved by|solved (?:it )?by|work-?around|turn(?:s|ed) out|hotfix"
    r"|the (?:bug|problem|culprit) was",
    "decision": r"decided|decision(?: is|:)|agreed|chose|opted|settled on|(?:going|go|went) with"
    r"|(?:we(?:'ll| will| shall)?|let'?s)(?: now)? (?:use|adopt|keep|drop|standardi[sz]e"
    r"|switch|stick)"
    r"|(?:switch|mov|migrat)(?:e|ed|ing) [^.]{0,60}\bto|replac(?:e|ed) [^.]{0,60}\b(?:with|by)"
    r"|instead of|in favou?r of|from now on",
    "constraint": r"must|^(?:never|always|do not|don'?t)|(?:should|may|can) (?:never|only|always)"
    r"|(?:is|are) (?:not allowed|forbidden|required|mandatory|limited to)|at (?:most|least) \d"
    r"|no more than|cannot exceed|limit is",
}
_KIND_PATTERNS = {
    kind: re.compile(rf"\b(?:{cues})", re.IGNORECASE) for kind, cues in _KIND_CUES.items()
}
# How an attempt ended is often told a sentence or two later.
_FAILED_ATTEMPT = re.compile(
    r"\b(?:tried|attempted|had a go at|experimented with|spent \w+ (?:hour|day|week)s?):? .{0,200}"
    r"\b(?:fail(?:ed|s)|did(?: not|n't) (?:work|help)|broke|gave up|reverted|rolled (?:it )?back"
    r"|backed (?:it )?out|made (?:it|things) worse|took it out|(?:is|are|went|switched) back to)",
    re.IGNORECASE,
)
_TAG_CUES = {
    "decision": r"decid(?:e|ed|es|ing)|decisions?|policy",
    "code": r"functions?|class(?:es)?|methods?|modules?|refactor\w*|variables?|imports?|lint\w*"
    r"|unit tests?|endpoints?|regex|compil\w+|`[^`\n]{1,80}\(\)`"
    r"|\w\.(?:py|[jt]sx?|go|rs|java|rb|kt|cs|cpp|php)",
    "architecture": r"architectur\w+|microservices?|monolith\w*|layers?|components?|schemas?"
    r"|queues?|event[- ](?:driven|bus|sourcing)|databases?|load balanc\w+|data model|infrastructure"
    r"|gateway|clusters?|shard\w*|replicas?|design pattern",
    "bug": r"bugs?|fix(?:e[sd])?|hotfix|crash\w*|\w{0,30}(?:error|exception)s?|regressions?|broken?"
    r"|fail(?:s|ed|ing|ures?)|flaky|race condition|deadlocks?|root cause|workaround|traceback"
    r"|outages?|leaks?",
    "dependency": r"dependenc(?:y|ies)|depends on|librar(?:y|ies)|packages?|upgrad\w+|downgrad\w+"
    r"|bump\w*|pin(?:s|ned)?|npm|pip|lock ?file|requirements\.txt|vendored|v?\d+\.\d+\.\d+",
    "config": r"config\w*|settings?|env(?:ironment)? var\w*|env|feature flags?|timeouts?|ports?"
    r"|ya?ml|toml|(?-i:[A-Z]{2,}(?:_[A-Z0-9]+)+)(?![\w\]])",
    "conversation": r"discuss\w+|meeting|stand-?up|said|asked|mentioned|told|talked|retro",
    "performance": r"performance|latency|slow\w*|fast(?:er)?|throughput|cach(?:e[sd]?|ing)|p9[059]"
    r"|optimi[sz]\w+|memory usage|bottlenecks?|benchmarks?|speed\w*|n\+1|\d+ ?ms",
    "security": r"secur\w+|auth(?:entic\w+|ori[sz]\w+|[nz])?|oauth2?|passwords?|secrets?|encrypt\w*"
    r"|vulnerab\w+|cve-\d+|xss|csrf|injection|tls|ssl|certificates?|credentials?|permissions?"
    r"|jwt|api keys?|redacted_(?:api_key|password|token|secret|private_key)",
}
_TAG_PATTERNS = {
    # A file's suffix follows its name, so that cue alone may start inside a word.
    tag: re.compile(rf"(?:(?<!\w)|(?=\w\.))(?:{cues})(?!\w)", re.IGNORECASE)
    for tag, cues in _TAG_CUES.items()
}
_READ_CHARS = 20_000
_TOKENS_PER_CUE = 250

# Commit messages.
_TRAILER = re.compile(
    r"^(?:[\w-]+-(?:by|id|on|to)|cc|refs?|closes|see-also): .*$|^\(cherry picked from commit"
    r" \w+\)$",
    re.IGNORECASE | re.MULTILINE,
)
_AUTOMATIC = re.compile(
    r"merged? (?:branch|pull request|remote|tag|commit|pr\b|in\b|\S+ into )|(?:fixup|squash|amend)!"
    r"|(?:\w+(?:\([\w-]+\))?: )?bump \S+ from \S+ to ",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"\b(?:typos?|whitespace|formatting|fmt|lint\w*|wip|spelling|readme|changelog|indentation"
    r"|review (?:comments|feedback)|tests?$|^(?:chore|style|docs|release|bump))\b",
    re.IGNORECASE,
)
_INFORMATIVE = re.compile(
    r"\b(?:because|so that|since|to (?:avoid|prevent|allow|stop|keep|reduce)|instead of|rather than"
    r"|in favou?r of|use|switch\w*|replac\w+|migrat\w+|move\w*|deprecat\w+|drop\w*|disabl\w+|pin\w*"
    r"|fix\w*|prevent\w*|workaround|store|cache|limit|retry|adr|never)\b",
    re.IGNORECASE,
)
_REVERT = re.compile(r'reverts commit ([0-9a-f]{7})|^revert:? "(.+)"', re.IGNORECASE)
_BODY_WORDS = 5
_SUBJECT_WORDS = 4


def recognise(text: str) -> Recognised | None:
    """Return whether the text tells of a dead end, a fix, a decision or a constraint."""
    sentences = [sure_part(each) for each in split_sentences(text[:4000].replace("’", "'"))]
    if _FAILED_ATTEMPT.search(" ".join(sentences)):
        return "dead_end"
    for kind, cues in _KIND_PATTERNS.items():
        if any(map(cues.search, sentences)):
            return kind
    return None


def assign_tags(text: str, recognised: Recognised | None = None, *given: str) -> list[str]:
    """Return the tags that fit. A long text must come back to a subject to be tagged with it."""
    text = text[:_READ_CHARS]
    if recognised:
        given += ("bug" if recognised in ("fix", "dead_end") else "decision",)
    needed = 1 + count_tokens(text) // _TOKENS_PER_CUE
    return [
        tag
        for tag, cues in _TAG_PATTERNS.items()
        if tag in given or len(cues.findall(text)) >= needed
    ]


def without_trailers(message: str) -> str:
    return _TRAILER.sub("", normal_text(message)).strip()


def worth_keeping(commits: Sequence[Commit]) -> list[bool]:
    """Say of each commit whether to import it. A revert and its target together are a dead end."""
    reverted = {
        sha or subject for commit in commits for sha, subject in _REVERT.findall(commit.message)
    }
    return [
        _explains(commit) or bool({commit.ref[:7], commit.message.partition("\n")[0]} & reverted)
        for commit in commits
    ]


def _explains(commit: Commit) -> bool:
    subject, _, body = without_trailers(commit.message).partition("\n")
    if commit.undone or _REVERT.search(commit.message):
        return True
    if _AUTOMATIC.match(subject) or (commit.author or "").endswith("[bot]"):
        return False
    if len(re.findall(r"(?<!\S)[^\W\d]+[.,:]?(?!\S)", body)) >= _BODY_WORDS:
        return True
    is_informative = len(subject.split()) >= _SUBJECT_WORDS and _INFORMATIVE.search(subject)
    return bool(is_informative) and not _CHORE.search(subject)
