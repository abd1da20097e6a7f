"""Finds what may be a record's name in source code, such as `ADR-12` or `0012-use-redis.md`."""

import re

_CITATION = re.compile(
    r"(?<![\w/-])(?:[A-Z]{2,12}[ -]|(?i:adr|rfc|decision)[ _#-]{0,2})\d{1,6}(?![\w.]\w|\w)"
    r"|(?<![\w-])(?:adr|decision)s?/0\d{2,5}(?!\d)"
    r"|(?<![\w-])(?i:adr-)?\d{3,4}-[\w-]{1,200}+\.(?:md|rst|adoc)\b"
)


def citations_in(text: str) -> list[str]:
    """Return each as it is written, once. Only the server knows which of them name a record."""
    return list(dict.fromkeys(_CITATION.findall(text)))
