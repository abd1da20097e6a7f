"""Splits technical prose into sentences, counts its tokens, and fits it into messages."""

import re

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"

_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\b[eE]\.g\.)(?<!\b[iI]\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\b[nN]o\.)\s++(?![a-z])"
    r"|(?<=[。！？])"
    r"|\n[ \t]*+\n\s*+"
)
# Six ASCII letters, three digits, two other letters or any other mark make one token.
_TOKEN = re.compile(rf"[A-Za-z]{{1,6}}|[0-9]{{1,3}}|[{CJK}]|[^\W\x00-\x7f{CJK}]{{1,2}}|\S")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&]|^[#+=-]|(?<=\d)[.)](?=\s|$)", re.MULTILINE)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence."""
    edges = [0, *(at for boundary in _BOUNDARY.finditer(text) for at in boundary.span()), len(text)]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if text[a:b].strip()]


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def is_lead_in(text: str) -> bool:
    """Say whether a text ends in a colon, and so means little without what follows it."""
    return text.rstrip().rstrip("*_").endswith((":", "："))


def clip(text: str, chars: int) -> str:
    """Return text on one line, cut at a word and marked with an ellipsis if it is too long."""
    line = " ".join(text.split())
    if len(line) <= chars:
        return line
    head = line[: chars - 1]
    return (head.rpartition(" ")[0] if " " in head[chars // 2 :] else head) + "…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def count_tokens(text: str) -> int:
    """Return the count behind every budget. It needs no vocabulary, so it works offline."""
    return len(_TOKEN.findall(text))


def escaped(text: str) -> str:
    """Escape text so that Markdown shows it as it is."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def fenced(code: str) -> str:
    """Return a Markdown code block, in a fence that the code cannot close."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}\n{code}\n{fence}"
