"""Splits technical prose into sentences, and shortens or pluralises it for messages."""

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
