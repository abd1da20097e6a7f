"""Assigns the nine tags by the words that a text uses."""

import re

from teamlore_core.models.memories import Recognised
from teamlore_core.tokens import count_tokens

_CUES = {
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
_PATTERNS = {
    # A file's suffix follows its name, so that cue alone may start inside a word.
    tag: re.compile(rf"(?:(?<!\w)|(?=\w\.))(?:{cues})(?!\w)", re.IGNORECASE)
    for tag, cues in _CUES.items()
}
_READ_CHARS = 20_000
_TOKENS_PER_CUE = 250


def assign_tags(text: str, recognised: Recognised | None = None, *given: str) -> list[str]:
    """Return the tags that fit. A long text must come back to a subject to be tagged with it."""
    text = text[:_READ_CHARS]
    if recognised:
        given += ("bug" if recognised in ("fix", "dead_end") else "decision",)
    needed = 1 + count_tokens(text) // _TOKENS_PER_CUE
    return [
        tag for tag, cues in _PATTERNS.items() if tag in given or len(cues.findall(text)) >= needed
    ]
