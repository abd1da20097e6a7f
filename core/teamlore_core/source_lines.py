"""Reads lines of source in any language, as far as patterns can."""

import re
from collections.abc import Iterator

from teamlore_core.diffs import Hunk

_PROSE_FILE = re.compile(
    r"(?i)\.(?:md|mdx|markdown|rst|adoc|asciidoc)$|(?:^|/)docs?/.*\.(?:txt|png|jpe?g|svg|pdf)$"
    r"|(?:^|/)(?:readme|licen[cs]e|notice|changelog|changes|authors|notes)(?:\.txt)?$"
)
_GENERATED_FILE = re.compile(
    r"(?:[.-]lock(?:\.\w+)?|go\.sum|\.min\.\w+|\.map|\.snap|\.svg|\.csv|\.tsv|\.po)$"
    r"|(?:^|/)(?:node_modules|vendor|third_party)/"
)
_MANIFEST = re.compile(
    r"(?i)(?:^|/)(?:(?:requirements|constraints)[\w./-]{0,60}\.(?:txt|in)|pyproject\.toml|Pipfile"
    r"|setup\.(?:py|cfg)|(?:package|composer)\.json|go\.mod|Cargo\.toml|Gemfile|gems\.rb|[\w.-]{1,60}\.gemspec|pom\.xml"
    r"|build\.gradle(?:\.kts)?|(?:docker-)?compose[\w.-]{0,30}\.ya?ml)$"
)
_STRING_OR_COMMENT = re.compile(
    r"""(?P<string>"(?:[^"\\]|\\.)*+"|(?<![a-z]{2})'(?:[^'\\]|\\.)*+')"""
    r"|(?<!\S)(?:#(?!include|\[)|//|-- ).*|^\s*+\*(?:\s.*|/|$)|(?<![\w/*])/\*.*?(?:\*/|$)"
    r"|<!--.*?(?:-->|$)|(?<=>)[^<>{}=();]++(?=</(?!artifactId))"
)
_BLOCK_START = re.compile(r"""\s*+(?:r?(\"\"\"|''')|\{?(/\*)|(<!--))""")
_BLOCK_END = {"/*": "*/", "<!--": "-->"}
_THREE_WORDS = re.compile(r"(?<![^\s\"'])[A-Za-z][\w'’]*+[,.:;]? [A-Za-z][\w'’]*+[,.:;]? [A-Za-z]")
_SQL_OR_COMMAND = re.compile(r"\b(?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|FROM|install)\b| -")
_SENTENCE = re.compile(r"\s*+(?:[A-Za-z][\w'’-]*+[,.;]?(?: |$)){5,}+")
_KEYWORD = re.compile(r"\s*+(?:from|import|return|RUN|FROM|CMD|COPY)\b")
_IMPORT = re.compile(
    r"""(?:\bfrom|\bimport|\brequire)[ (]{1,2}["']([@\w][\w@./-]*+)["']"""
    r"""|^\s*+(?:import )?(?:\w++ )?"(\w++\.\w++/[\w./-]++)"$"""
    r"|^\s*+(?:from|import|use|using|extern crate) (\w++)(?![\w, ]* from )"
    r"|\b(?:install|add|image:|FROM|gem) (?:-\S++ )*+[\"']?([@\w][\w@/-]*+)"
)
_REQUIREMENT = re.compile(r"""(?:^\s*+|["'>:])([@A-Za-z][\w@./-]*+)(?! \w+ \w)""")
_DEFINITION = re.compile(
    r"\s*+(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final"
    r"|abstract|async|unsafe|data|sealed|override) )*+"
    r"(?:(?:def|class|function\*?|func(?: \([^)]*+\))?|fn|fun|interface|struct|enum|trait|type"
    r"|module|record) (?:self\.)?(?P<declared>[A-Za-z_$][\w$]*+)"
    r"|(?:(?:const|let|var|val) )?(?P<assigned>[A-Za-z_$][\w$]*+)(?:: [^=]++| ?)=(?!=)"
    r"|(?:[\w<>\[\],.*&]++ ){0,2}?(?P<method>[A-Za-z_$][\w$]*+)\([^()]*+\)[\w\s:<>\[\],.|]*+\{$)"
)
_CONTROL = frozenset({"if", "for", "while", "switch", "catch", "function", "return"})


def is_prose(path: str) -> bool:
    return _PROSE_FILE.search(path) is not None


def is_generated(path: str) -> bool:
    return _GENERATED_FILE.search(path) is not None


def is_manifest(path: str) -> bool:
    """Say whether the file lists what a project depends on."""
    return _MANIFEST.search(path) is not None


def code_lines(hunk: Hunk, sign: str) -> Iterator[tuple[int, str, str]]:
    """Yield the number, text and code of each added (`+`) or removed (`-`) line that has code."""
    awaited = None
    for own_sign, number, text in hunk.numbered():
        if own_sign not in (sign, " "):
            continue
        if awaited:
            awaited = None if awaited in text else awaited
        elif (start := _BLOCK_START.match(text)) and not _only_closes(text):
            mark = start[start.lastindex or 0]
            end = _BLOCK_END.get(mark, mark)
            awaited = None if end in text[start.end() :] else end
        elif own_sign == sign and (code := _code_of(text)):
            yield number, text, code


def packages_in(code: str, path: str) -> list[str]:
    """Return the names of what the line imports, installs or depends on."""
    names = [match[match.lastindex or 0] for match in _IMPORT.finditer(code)]
    if is_manifest(path):
        names += _REQUIREMENT.findall(code)
    return [part for name in names for part in name.lstrip("@").split("/")]


def defined_name(text: str) -> str | None:
    """Return the function, class, method or top-level value that the line begins to define."""
    match = _DEFINITION.match(text)
    if not match:
        return None
    name = match[match.lastgroup or 0]
    is_local = match["assigned"] and text[0].isspace() and not (name.isupper() or "=>" in text)
    return None if is_local or name in _CONTROL else name


def _only_closes(text: str) -> bool:
    # Quotes on a line of their own may open a docstring or close any string. The sentences
    # between them are dropped anyway, which costs less than taking code for a docstring.
    return text.strip().rstrip(",)") in ('"""', "'''")


def _code_of(text: str) -> str:
    code = _STRING_OR_COMMENT.sub(_unless_prose, text).strip()
    is_sentence = _SENTENCE.match(code) and not _KEYWORD.match(code)
    return "" if is_sentence and not _SQL_OR_COMMAND.search(code) else code


def _unless_prose(match: re.Match[str]) -> str:
    string = match["string"] or ""
    return "" if _THREE_WORDS.search(string) and not _SQL_OR_COMMAND.search(string) else string
