"""The one token count behind every budget. It needs no vocabulary, so it works offline."""

import re

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"

_TOKEN = re.compile(rf"[A-Za-z]{{1,6}}|[0-9]{{1,3}}|[{CJK}]|[^\W\x00-\x7f{CJK}]{{1,2}}|\S")


def count_tokens(text: str) -> int:
    """Count six ASCII letters, three digits, two other letters or any other mark as one token."""
    return len(_TOKEN.findall(text))
