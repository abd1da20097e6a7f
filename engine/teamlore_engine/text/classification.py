"""Classifies a text by its cue words: its kind, its tags, and whether a commit is routine."""

import re
from collections.abc import Sequence

from teamlore_core.citations import citations_in
from teamlore_core.claims import sure_part
from teamlore_core.decoding import normal_text
from teamlore_core.models.jobs import Commit
from teamlore_core.models.memories import Recognised
from teamlore_core.names import is_bot
from teamlore_core.text import count_tokens, split_sentences

# The first kind that matches wins.
_KIND_CUES: dict[Recognised, str] = {
    "dead_end": r"dead[- ]ends?|^revert(?::| \")|this reverts commit"
    r"|worked instead|did(?: not|n't) (?:work|pan) out|backfired|(?:^|was a )bad idea",
    "fix": r"fix(?:e[sd])?\b(?! (?:it|this|that) (?:later|tomorrow))|root cause[sd]?|caused by"
    r"|resolved by|solved (?:it )?by|work-?arounds?|turn(?:s|ed) out|hotfix(?:e[sd])?"
    r"|the (?:bug|problem|culprit) was",
    "decision": r"decided|decision(?: is|:)|agreed|chosen?|opted|settled on|(?:going|go|went) with"
    r"|(?:we(?:'ll| will| shall)?|let'?s)(?: now)? (?:use|keep|stick|adopt(?:ed)?|drop(?:ped)?"
    r"|standardi[sz]ed?|switch(?:ed)?)"
    r"|(?:switch|mov|migrat)(?:e|ed|ing) [^.]{0,60}\bto(?:wards?)?"
    r"|replac(?:e|ed) [^.]{0,60}\b(?:with|by)"
    r"|instead of|in favou?r of|from now on",
    "constraint": r"must(?:n'?t)?|^(?:never|always|do not|don'?t)"
    r"|(?:should|may|can) (?:never|only|always)"
    r"|(?:is|are) (?:not allowed|forbidden|required|mandatory|limited to)|at (?:most|least) \d\w*"
    r"|no more than|cannot exceed|limit is",
}
_KIND_PATTERNS = {
    # A cue may end in punctuation, but not inside a word.
    kind: re.compile(rf"\b(?:{cues})(?!(?<=\w)\w)", re.IGNORECASE)
    for kind, cues in _KIND_CUES.items()
}
# How an attempt ended is often told a sentence or two later.
_FAILED_ATTEMPT = re.compile(
    r"\b(?:tried|attempted|had a go at|experimented with|spent \w+ (?:hour|day|week)s?):? .{0,200}"
    r"\b(?:fail(?:ed|s)|did(?: not|n't) (?:work|help)|broke|gave up|reverted|rolled (?:it )?back"
    r"|backed (?:it )?out|made (?:it|things) worse|took it out|(?:is|are|went|switched) back to)\b",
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
    r"merged? (?:branch(?:es)?|pull request|remote|tag|commit|pr|in|\S+ into)\b"
    r"|(?:fixup|squash|amend)!|bump (?:\S+ from \S+ to |\S+ in /|the \S+ group )"
    r"|(?:(?:prepare|bump|for|to|version|release):? )*v?\d+(?:\.\w+)+(?: release)?$",
    re.IGNORECASE,
)
# A ticket, a type such as `fix(api):`, or a pull request's number.
_LABEL = re.compile(r"^(?:\[[^\]\n]*\] |\w+\([^()\n]*\)!?: |(?:feat|fix)!?: )+| \(#\d+\)")
_ITEM = re.compile(r"^[ \t]*[*•-] |\n\n", re.MULTILINE)
# Says that work was done, but not what holds now.
_ROUTINE = re.compile(
    r"^(?:add|updat|upgrad|bump|tweak|refactor|clean|tid[yi]|improv|clarif[yi]|document|includ"
    r"|creat|releas|chore|style)(?:e?[sd]?|ing)\b"
    r"|\b(?:typos?|whitespace|formatting|fmt|lint(?:ing|er)?|wip|spelling|readme|changelog"
    r"|indentation|doc(?:s|strings?|umentation)?|comments?|review feedback|tests?)\b",
    re.IGNORECASE,
)
_REASON = re.compile(
    r"\b(?:because|so that|since|otherwise|instead of|rather than|in favou?r of"
    r"|to (?:avoid|prevent|allow|stop|keep|reduce|use))\b",
    re.IGNORECASE,
)
_REMOVAL = re.compile(r"(?:drop|deprecate|disable|remove) \S+ \S", re.IGNORECASE)
_RECORD_OR_REVERT = re.compile(r"\bm?adrs?(?![a-z])|\bdecisions?/|\A.*\brevert", re.IGNORECASE)
_REVERT = re.compile(r'reverts commit ([0-9a-f]{7})|^revert:? "(.+)"', re.IGNORECASE)
_SENTENCE_WORDS = 4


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
    message = commit.message
    is_revert = commit.undone or _REVERT.search(message)
    if is_revert or _RECORD_OR_REVERT.search(message) or citations_in(message):
        return True
    subject, _, body = without_trailers(message).partition("\n")
    subject = _LABEL.sub("", subject)
    if _AUTOMATIC.match(subject) or is_bot(commit.author or ""):
        return False
    # Each is judged alone, as a squashed branch's list of chores does not add up to a reason.
    items = (" ".join(item.split()) for item in _ITEM.split(body[:_READ_CHARS]))
    sentences = (sentence for item in items for sentence in split_sentences(item))
    return _says_something(subject) or any(map(_says_something, sentences))


def _says_something(sentence: str) -> bool:
    if _ROUTINE.search(sentence) and not _REASON.search(sentence):
        return False
    return len(sentence.split()) >= _SENTENCE_WORDS or bool(_REMOVAL.match(sentence))
