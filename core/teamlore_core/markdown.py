"""Writes text into CommonMark so that it stays text."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&]|^[#+=-]|(?<=\d)[.)](?=\s|$)", re.MULTILINE)


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}\n{code}\n{fence}"
