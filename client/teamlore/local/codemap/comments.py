"""Finds doc comments in a syntax tree, and turns them into the summaries that the map keeps."""

import re
from collections.abc import Collection

from tree_sitter import Node

from teamlore.local.codemap.syntax import is_comment, text
from teamlore_core.privacy import without_private
from teamlore_core.redaction import redact
from teamlore_core.text import clip, split_sentences

# Both are well under the server's limit, as its own redaction may make a summary longer.
_FILE_CHARS = 400
_SYMBOL_CHARS = 160
_READ_CHARS = 6_000

_DECORATIONS = ("attribute_item", "decorator")
_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//[/!]?|\*+(?!/)|#+(?!!))[ \t]?|\*+/\s*\Z", re.MULTILINE)
_LEGAL = re.compile(
    r"""copyright|©|spdx-|all\ rights\ reserved|licen[sc]ed\ (under|to)|[@:]licen[sc]e|^licen[sc]e\b
    |(the|this|mit|bsd|apache|public|a\ bsd-style)\s+licen[sc]e\b|licenses/|(?-i:LICEN[SC]E)
    |warrant(y|ies)|permission\ is\ hereby|redistribution|free\ software|permission\ notice
    |endorse\ or\ promote""",
    re.IGNORECASE | re.VERBOSE,
)
_DIRECTIVE = re.compile(
    r"""\#!|.*-\*-|(en)?coding[:=]|vim?:|(type|mypy|pyright|pylint|ruff|flake8|isort|fmt|go|nolint):
    |noqa|\+build|eslint|prettier-|biome-|tslint|jshint|istanbul\ |@ts-|@flow|@jsx|<reference
    |[\W_]+$""",
    re.VERBOSE,
)
# Examples are source, and lists of parameters say little alone.
_END_OF_PROSE = re.compile(
    r"```|~~~|>>>|<pre|\.\. |@\w|:\w[\w ]*:(\s|$)|[\w.]+ = [\w.]*[(\[{\"']"
    r"|(const|let|var) +\w+ *[=:]|[\w.]+\([^()]*[\"']"
    r"|(Args|Arguments|Parameters|Returns|Raises|Attributes|Examples?|Usage)(:|$)"
)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_FILE_TAG = re.compile(r"@(?:file(?:overview)?|overview|description|packageDocumentation)\b")
_MARKUP = re.compile(r":[\w:]+:(?=`)|(?<=`)[~.]+(?=\w)|`|</?(?:p|b|i|em|code)>|\{@\w+ ([^{}]*)\}")


def comment_above(node: Node) -> str:
    """Return the comments that stand right above a node, on lines of their own."""
    comments: list[str] = []
    while (above := node.prev_named_sibling) and _adjoins(above, node):
        if is_comment(above) and not _ends_a_line_of_code(above):
            comments.insert(0, without_marks(text(above)))
        elif above.type not in _DECORATIONS:
            break
        node = above
    return "\n".join(comments)


def leading_comments(root: Node, preamble: Collection[str]) -> str:
    """Return the comments that open a file, except one that belongs to its first definition."""
    blocks: list[list[Node]] = []
    for node in root.named_children:
        adjoins = bool(blocks) and _adjoins(blocks[-1][-1], node)
        if is_comment(node):
            if not (adjoins and text(node)[:2] == text(blocks[-1][-1])[:2] != "/*"):
                blocks.append([])
            blocks[-1].append(node)
        elif node.type != "hash_bang_line":
            if adjoins and node.type not in preamble:
                blocks.pop()
            break
    comments = ("\n".join(without_marks(text(each)) for each in block) for block in blocks)
    return "\n\n".join(each for each in comments if not _is_licence(each))


def without_marks(comment: str) -> str:
    return _MARKS.sub("", comment).rstrip()


def file_summary(doc: str) -> str:
    paragraphs = _BLANK_LINE.split(_FILE_TAG.sub("", without_private(doc)[:_READ_CHARS]))
    kept = _prose("\n\n".join(each for each in paragraphs if not _LEGAL.search(each)))
    return clip(redact(" ".join(kept)), _FILE_CHARS)


def first_sentence(doc: str) -> str:
    sentences = split_sentences("".join(_prose(without_private(doc)[:_READ_CHARS])[:1]))
    return clip(redact(sentences[0]), _SYMBOL_CHARS) if sentences else ""


def _is_licence(comment: str) -> bool:
    """A short notice may share a comment with a description. A long one does not."""
    return sum(bool(_LEGAL.search(each)) for each in _BLANK_LINE.split(comment)) > 2


def _adjoins(above: Node, below: Node) -> bool:
    return below.start_point[0] - _last_row(above) <= 1


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row if column else row - 1  # Rust's doc comments take in their line end.


def _ends_a_line_of_code(comment: Node) -> bool:
    before = comment.prev_named_sibling
    return before is not None and _last_row(before) == comment.start_point[0]


def _prose(doc: str) -> list[str]:
    """Return the paragraphs before the first example, each on one line and with its full stop."""
    paragraphs: list[list[str]] = [[]]
    for line in map(str.strip, doc.split("\n")):
        is_introduced = not paragraphs[-1] and len(paragraphs) > 1 and paragraphs[-2][-1][-1] == ":"
        if not line or _DIRECTIVE.match(line):
            paragraphs += [[]] if paragraphs[-1] else []
        elif is_introduced or _END_OF_PROSE.match(line):
            break
        else:
            paragraphs[-1].append(line)
    texts = (_MARKUP.sub(r"\1", " ".join(lines)).strip(": ") for lines in paragraphs)
    return [each if each[-1] in ".!?。" else f"{each}." for each in texts if each]
