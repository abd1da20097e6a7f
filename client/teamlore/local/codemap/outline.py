"""All that the map takes from one file's text, before its imports are resolved."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from msgspec import Struct
from tree_sitter import Language, Parser

from teamlore.local.codemap.prose import file_summary, first_sentence
from teamlore.local.codemap.readers import go, java, javascript, python, rust
from teamlore.local.codemap.syntax import Definition, Import, Syntax
from teamlore.local.file_kinds import language_of
from teamlore_core import limits
from teamlore_core.models.code import Export
from teamlore_core.sentences import clip
from teamlore_core.sketches import FILE_SKETCH, SYMBOL_SKETCH, sketch
from teamlore_core.tokens import count_tokens

_GRAMMARS = {
    "python": (tree_sitter_python.language, python.read),
    "javascript": (tree_sitter_javascript.language, javascript.read),
    "typescript": (tree_sitter_typescript.language_typescript, javascript.read),
    "tsx": (tree_sitter_typescript.language_tsx, javascript.read),
    "go": (tree_sitter_go.language, go.read),
    "rust": (tree_sitter_rust.language, rust.read),
    "java": (tree_sitter_java.language, java.read),
}
_PARSED_CHARS = 1_000_000
_NAME_CHARS = 200
_MAIN_EXPORTS = 4
_WORDS = 150
_WORD_LETTERS = range(3, 30)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


class Outline(Struct, kw_only=True, omit_defaults=True):
    summary: str = ""
    exports: list[Export] = []
    imports: list[Import] = []
    words: list[str] = []
    lines: int = 0
    tokens: int = 0
    sketch: list[int] = []


def grammar_of(ref: str) -> str | None:
    return "tsx" if ref.lower().endswith(".tsx") else language_of(ref)


def outline_of(text: str, grammar: str | None) -> Outline:
    source = text.encode()
    outline = Outline(
        lines=text.count("\n") + (text[-1:] not in ("", "\n")),
        tokens=count_tokens(text),
        sketch=sketch(source, FILE_SKETCH),
    )
    if grammar and len(text) <= _PARSED_CHARS:
        syntax = Syntax(_parser(grammar).parse(source).root_node)
        reading = _GRAMMARS[grammar][1](syntax)
        named = [each for each in reading.definitions if _is_name(each.name)]
        outline.exports = _exports(named)
        outline.summary = file_summary(reading.doc) or _summary_from(named)
        outline.imports = list(dict.fromkeys(reading.imports))
        outline.words = _commonest_words(syntax.identifiers())
    return outline


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(_GRAMMARS[grammar][0]()))


def _is_name(name: str) -> bool:
    """Computed and quoted names are not, nor what a syntax error leaves."""
    parts = name.replace("$", "_").split(".")
    return len(name) <= _NAME_CHARS and all(map(str.isidentifier, parts))


def _exports(definitions: Sequence[Definition]) -> list[Export]:
    """Overloads make one export. Members are the first to go when there are too many."""
    by_name: dict[str, list[Definition]] = {}
    for definition in sorted(definitions, key=lambda each: each.name.count(".")):
        by_name.setdefault(definition.name, []).append(definition)
    exports = [
        Export(
            name=name,
            kind=forms[0].kind,
            line=forms[0].line,
            summary=first_sentence(next((each.doc for each in forms if each.doc), "")),
            sketch=sketch(b" ".join(each.node.text or b"" for each in forms), SYMBOL_SKETCH),
        )
        for name, forms in list(by_name.items())[: limits.NAMES_PER_FILE]
    ]
    return sorted(exports, key=lambda each: each.line)


def _summary_from(definitions: Sequence[Definition]) -> str:
    """Take the longest definitions for the main ones, counting members that stand outside them."""
    owners = {each.name: each for each in reversed(definitions) if "." not in each.name}
    sizes: Counter[str] = Counter()
    for each in definitions:
        sizes[each.name.partition(".")[0]] += each.node.end_byte - each.node.start_byte
    names = sorted(sizes, key=lambda name: (name not in owners, -sizes[name]))[:_MAIN_EXPORTS]
    if not names:
        return ""
    main, *others = names
    if sentence := first_sentence(owners[main].doc if main in owners else ""):
        opening = sentence if main in sentence else f"{main}: {sentence}"
        summary = f"{opening} Also defines {', '.join(others)}." if others else opening
    else:
        summary = f"Defines {', '.join(names)}."
    return clip(summary, limits.SUMMARY_CHARS * 2 // 3)


def _commonest_words(identifiers: Iterable[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for identifier, count in Counter(identifiers).items():
        for word in _WORD.findall(identifier):
            if len(word) in _WORD_LETTERS:
                counts[word.lower()] += count
    return [word for word, _ in counts.most_common(_WORDS)]
