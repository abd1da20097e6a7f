"""Draws candidates from comments that warn or explain, in any language."""

import re
from collections.abc import Iterator

from teamlore.local.candidates.candidate import Candidate, quotation, ref_of
from teamlore.local.candidates.prose import best_passage
from teamlore.local.candidates.tree import Tree
from teamlore.local.codemap.comments import without_marks
from teamlore_core.source_lines import defined_name

_LINES_ABOVE = 300
_LINE_CHARS = 200
_COMMENT_CHARS = 4_000
_COMMENT = re.compile(
    r"""^[ \t]*+/\*(?s:.*?)(?:\*/|\Z)
    | ^[ \t]*+(?P<mark>\#(?![a-z!\[])|//|--(?!\S)).*+
      (?:\n[ \t]*+(?P=mark)(?!(?<=\#)[a-z\[]|(?<=-)\S|[a-z]++:).*+)*+  # Up to a directive.""",
    re.MULTILINE | re.VERBOSE,
)
_OTHER_MARKS = re.compile(r"^[ \t]*+(?:--|:)(?!\S)", re.MULTILINE)
_INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*+(?:#.*+\s*+){0,3}mod \w++ \{")
_FOR_CALLERS = re.compile(r"\s*+(?:///|//!|/\*\*|#:)")


def comment_candidates(tree: Tree) -> Iterator[Candidate]:
    for path, text in tree.product.items():
        lines = text.split("\n")
        for first, last, comment in read_comments(_INLINE_TESTS.split(text, maxsplit=1)[0]):
            if not (passage := best_passage(comment)):
                continue
            documented = _defined("".join(lines[last : last + 1]))
            symbol = documented or _enclosing(lines, first - 1)
            place = f"`{symbol}` in {path}" if symbol else path
            # A doc comment mostly tells callers how to call, which they see where they need it.
            is_doc = _FOR_CALLERS.match(lines[first - 1]) or comment.startswith(f"{documented} ")
            # Quote from near the passage, which may be far into a long comment.
            own, opening = comment.split("\n"), passage.text[:20]
            at = next((at for at, line in enumerate(own) if opening in line), 0)
            quoted = quotation("comment", f"{path}:{first + at}", "\n".join(own[max(0, at - 6) :]))
            yield Candidate(
                ref_of("comment", passage.paragraph),
                f"About {place}: {passage.text}",
                passage.score - (1.25 if is_doc else 0),
                [quoted],
                [path],
                when=f"when changing {place}",
            )


def read_comments(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the first and last line, and the words, of each comment on lines of its own."""
    line, counted = 1, 0
    for match in _COMMENT.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        words = _OTHER_MARKS.sub("", without_marks(match[0][:_COMMENT_CHARS]))
        yield line, line + match[0].count("\n"), words


def _enclosing(lines: list[str], at: int) -> str | None:
    """Return the name of the nearest definition above that is indented less."""
    depth = _indent(lines[at])
    for line in reversed(lines[max(0, at - _LINES_ABOVE) : at]):
        # A signature of several lines ends in a bracket, at the depth of its name.
        if line.strip()[:1].isalpha() and _indent(line) < depth:
            depth = _indent(line)
            if name := _defined(line):
                return name
    return None


def _defined(line: str) -> str | None:
    is_nameless = re.match(r"\s*+(?:\w++ =>|(?:go |defer )?func\()", line)
    return None if is_nameless else defined_name(line[:_LINE_CHARS])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
