"""Draws candidates from comments that warn or explain, in any language."""

import re
from collections.abc import Iterator

from teamlore.local.candidates.candidate import Candidate, quotation, ref_of
from teamlore.local.candidates.commits import SWEEPING_FILES, Commit
from teamlore.local.candidates.prose import best_passage, names_in
from teamlore.local.candidates.tree import Tree
from teamlore.local.codemap.comments import without_marks
from teamlore.local.git import git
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
_INLINE_TESTS = re.compile(r"#\[cfg\((?:all\()?test\b.*+\s*+(?:#.*+\s*+){0,3}(?:pub\S* )?mod .+\{")
_FOR_CALLERS = re.compile(r"\s*+(?:///|//!|/\*\*|#:)")
_PRIVATE = re.compile(
    r"\s*+(?:private|internal|pub\(|(?:async )?fn |(?:func (?:\([^)]*+\) )?|type |var )[a-z])"
)
# A member of a Go type that other packages can see.
_EXPORTED = re.compile(r"\t[A-Z]\w*+(?: ++[\w\[\]*.]++(?: ++`.*)?$|\(.*\) \S)")
_STATEMENT = re.compile(r"(?!use |package )(?=.*\w{3})[\w.!(][^`@#]{7,80}[\w)\]\"'?]")
_RECEIVER = re.compile(r"(?<=\bfun )[\w<>?]++\.|^\w++\.prototype\.")


def comment_candidates(tree: Tree) -> Iterator[Candidate]:
    for path, text in tree.product.items():
        lines = text.split("\n")
        for first, last, comment in read_comments(_INLINE_TESTS.split(text, maxsplit=1)[0]):
            if not (passage := best_passage(comment)):
                continue
            below = next((s for s in lines[last : last + 4] if not re.match(r"\s*+[@#]", s)), "")
            documented = _defined(below)
            symbol = documented or _enclosing(lines, first - 1)
            place = f"`{symbol}` in {path}" if symbol else path
            # The line that it stands over is what "this" and "here" mean.
            code = " ".join(below.partition(" //")[0].split()).rstrip("{;,: ")
            is_whole = _STATEMENT.fullmatch(code) and code.count("(") == code.count(")")
            at = f", at `{code}`" if is_whole and not documented else ""
            # What it names, or the line that it stood over, may have been removed since.
            names = names_in(re.sub(r"https?://\S+", "", passage.text))
            is_gone = any(len(name) > 3 and name not in tree.names for name in names)
            score = passage.score - is_gone - (_indent(lines[first - 1]) > 0 and not code)
            # A doc comment mostly tells callers how to call, which they see where they need it.
            is_doc = _FOR_CALLERS.match(lines[first - 1]) or comment.startswith(f"{documented} ")
            is_member = _EXPORTED.match(below) or _opens_with_exported_name(path, comment, below)
            if is_doc or is_member:
                score -= 0.75 if _PRIVATE.match(below) else 5.0
            # Quote from near the passage, which may be far into a long comment.
            own = comment.split("\n")
            row = next((row for row, line in enumerate(own) if passage.text[:20] in line), 0)
            quoted = quotation("comment", f"{path}:{first + row}", "\n".join(own[row:]))
            yield Candidate(
                ref_of("comment", passage.paragraph),
                passage.text,
                score,
                [quoted],
                [path],
                when=f"when changing {place}",
                lines=(first + row, last),
                place=f" (About {place}{at}.)",
            )


def add_origin(tree: Tree, comment: Candidate, commits: dict[str, Commit]) -> None:
    """Add the commit that wrote a comment, and mark it down as far as it may be out of date."""
    (first, last), comment.lines = comment.lines or (1, 1), None
    options = ("--line-porcelain", "-w", "--no-textconv", f"-L{first},{last + 2}")
    blame = git(tree.root, "blame", *options, tree.tip, "--", comment.files[0]) or ""
    if not (times := [int(each) for each in re.findall(r"(?m)^author-time (\d+)$", blame)]):
        return
    age = tree.years_since(max(times[: last - first + 1]))
    # Code that was rewritten under it may have outgrown it, and so may the rest of the project.
    comment.score -= min(1.5, age - tree.years_since(max(times))) + min(2.0, age / 4)
    commit = commits.get(blame.partition(" ")[0])
    is_cut_off = "\nboundary\n" in blame.partition("\n\t")[0]
    if commit and len(commit.files) <= SWEEPING_FILES and not is_cut_off:
        comment.evidence += commit.evidence


def read_comments(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the first and last line, and the words, of each comment on lines of its own."""
    line, counted = 1, 0
    for match in _COMMENT.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        words = _OTHER_MARKS.sub("", without_marks(match[0][:_COMMENT_CHARS]))
        yield line, line + match[0].count("\n"), words


def _opens_with_exported_name(path: str, comment: str, below: str) -> bool:
    """Go documents a constant, a variable or a method so."""
    name = comment.partition(" ")[0]
    return path.endswith(".go") and name[:1].isupper() and name in re.findall(r"\w+", below)[:2]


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
    is_nameless = re.match(r"\s*+(?:\w++ =>|(?:go |defer |return )?func\()", line)
    return None if is_nameless else defined_name(_RECEIVER.sub("", line[:_LINE_CHARS]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
