"""Writes text into CommonMark so that it stays text."""

import re

_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\b[eE]\.g\.)(?<!\b[iI]\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\b[nN]o\.)\s++(?![a-z])"
    r"|(?<=[。！？])"
    r"|\n[ \t]*+\n\s*+"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence."""
    starts, ends = [0], []
    for boundary in _BOUNDARY.finditer(text):
        ends.append(boundary.start())
        starts.append(boundary.end())
    ends.append(len(text))
    return [(a, b) for a, b in zip(starts, ends, strict=True) if text[a:b].strip()]


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def clip(text: str, chars: int) -> str:
    """Return text on one line, cut at a word and marked with an ellipsis if it is too long."""
    line = " ".join(text.split())
    if len(line) <= chars:
        return line
    head = line[: chars - 1]
    return (head.rpartition(" ")[0] if " " in head[chars // 2 :] else head) + "…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"

_TOKEN = re.compile(rf"[A-Za-z]{{1,6}}|[0-9]{{1,3}}|[{CJK}]|[^\W\x00-\x7f{CJK}]{{1,2}}|\S")


def count_tokens(text: str) -> int:
    """Count six ASCII letters, three digits, two other letters or any other mark as one token."""
    return len(_TOKEN.findall(text))


_MARKUP = re.compile(r"[\\`*_\[\]<>|~&]|^[#+=-]|(?<=\d)[.)](?=\s|$)", re.MULTILINE)


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}\n{code}\n{fence}"
