"""Takes out of a passage what instructs nobody: images, a table of contents and greetings."""

import re
from itertools import groupby

from markdown_it import MarkdownIt

from teamlore_core.text import sentence_spans

_TARGET = r"(?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)|\[[^\[\]\n]{0,200}+\])"
_PICTURE = rf"!\[[^\[\]\n]{{0,500}}+\]{_TARGET}|<img\b[^<>]{{0,2000}}+>"
_IMAGE = re.compile(rf"(?P<code>`[^`\n]++`)|\[(?:{_PICTURE})\]{_TARGET}|{_PICTURE}", re.I)
_CONTENTS_ENTRY = re.compile(
    r"^[ \t]*+(?:(?:[-*+]|[\d.]++\)?)[ \t]++)?[*_]*+\[[^\[\]\n]++\]\(#[^()\n]*+\)[*_ \t]*+$\n?",
    re.M,
)
_TAG = re.compile(r"</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>")
_GREETING = re.compile(
    r"\b(?:thank you|thanks(?! to\b)|happy (?:coding|hacking|contributing)"
    r"|we(?: are|['’]re) (?:\w+ )?(?:glad|happy|excited|thrilled)|we (?:welcome|appreciate))\b"
    r"|^\W*+(?:welcome|this (?:file|document|guide) \w+s\b|(?:guidance|instructions) for\b)",
    re.I,
)
# A greeting that also sets a condition or names something may hold a rule.
_SUBSTANCE = re.compile(
    r"[`\d:]|\]\(|n['’]t\b"
    r"|\b(?:but|if|unless|only|not|no|never|always|must|should|please|before|that)\b",
    re.I,
)


def without_clutter(content: str) -> str:
    """Return the text without images and a table of contents. Code is left as it is."""
    parts = [text if is_code else _tidied(text) for is_code, text in _prose_and_code(content)]
    return "".join(parts).strip("\n").rstrip()


def without_images(text: str) -> str:
    return _IMAGE.sub(lambda found: found["code"] or "", text)


def without_greetings(content: str) -> str:
    """Return the text without the greetings that open it."""
    for start, end in sentence_spans(content):
        sentence = " ".join(content[start:end].split())
        if not _GREETING.search(sentence) or _SUBSTANCE.search(sentence):
            return content[start:]
    return ""


def prose_of(content: str) -> str:
    return "".join(text for is_code, text in _prose_and_code(content) if not is_code)


def _tidied(prose: str) -> str:
    rest = without_images(_CONTENTS_ENTRY.sub("", prose))
    if not any(map(str.isalnum, _TAG.sub("", rest))):
        return prose if prose.isspace() else ""
    return prose if rest == prose else re.sub(r"\n\s*\n", "\n\n", rest)


def _prose_and_code(content: str) -> list[tuple[bool, str]]:
    """Return the text in runs of lines, each with whether it is code."""
    tokens = MarkdownIt("commonmark").disable("inline").parse(content)
    spans = (each.map for each in tokens if each.map and each.type in ("fence", "code_block"))
    code = {number for span in spans for number in range(*span)}
    runs = groupby(enumerate(content.split("\n")), key=lambda line: line[0] in code)
    return [(is_code, "".join(f"{line}\n" for _, line in run)) for is_code, run in runs]
