"""Outlines one file: all that the code map takes from its text, before imports are resolved."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct
from tree_sitter import Language, Parser

from teamlore.local.codemap.comments import file_summary, first_sentence
from teamlore.local.codemap.imports import Import
from teamlore.local.codemap.languages import GRAMMARS
from teamlore.local.codemap.syntax import Definition, Syntax
from teamlore.local.file_kinds import language_of
from teamlore.sdk.state import state_folder
from teamlore_core import __version__, limits
from teamlore_core.atomic import atomic_write
from teamlore_core.citations import citations_in
from teamlore_core.models.code import Export
from teamlore_core.sketches import FILE_SKETCH, SYMBOL_SKETCH, sketch
from teamlore_core.text import clip, count_tokens

_PARSED_CHARS = 1_000_000
_NAME_CHARS = 200
_MAIN_EXPORTS = 4
_WORDS = 150
_CITATIONS = 50
_WORD_LETTERS = range(3, 30)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


class Outline(Struct, kw_only=True, omit_defaults=True):
    """The fields of a `CodeFile` that depend on the text alone."""

    summary: str = ""
    exports: list[Export] = []
    imports: list[Import] = []
    words: list[str] = []
    citations: list[str] = []
    lines: int = 0
    tokens: int = 0
    sketch: list[int] = []


class OutlineCache:
    """Keeps a repository's outlines between runs. It only saves time, so its errors are ignored."""

    def __init__(self, root: Path) -> None:
        self._name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
        self._stored: dict[str, Outline] = {}
        self._used: dict[str, Outline] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._stored = msgspec.json.decode(self._file().read_bytes(), type=dict[str, Outline])

    def outline(self, text: str, content_hash: str, grammar: str | None) -> Outline:
        key = f"{__version__} {grammar} {content_hash}"
        self._used[key] = self._stored.get(key) or outline_of(text, grammar)
        return self._used[key]

    def save(self, *, drop_unused: bool) -> None:
        kept = self._used if drop_unused else self._stored | self._used
        if kept.keys() != self._stored.keys():
            with suppress(OSError):
                atomic_write(self._file(), msgspec.json.encode(kept))

    def _file(self) -> Path:
        return Path(state_folder("code"), f"{self._name}.json")


def grammar_of(ref: str) -> str | None:
    return "tsx" if ref.lower().endswith(".tsx") else language_of(ref)


def outline_of(text: str, grammar: str | None) -> Outline:
    source = text.encode()
    outline = Outline(
        lines=text.count("\n") + (text[-1:] not in ("", "\n")),
        tokens=count_tokens(text),
        sketch=sketch(source, FILE_SKETCH),
        citations=citations_in(text[:_PARSED_CHARS])[:_CITATIONS],
    )
    if grammar and len(text) <= _PARSED_CHARS:
        syntax = Syntax(_parser(grammar).parse(source).root_node)
        module = GRAMMARS[grammar].read(syntax)
        named = [each for each in module.definitions if _is_name(each.name)]
        outline.exports = _exports(named)
        outline.summary = file_summary(module.doc) or _summary_from(named)
        outline.imports = list(dict.fromkeys(module.imports))
        outline.words = _commonest_words(syntax.identifiers())
    return outline


@cache
def _parser(grammar: str) -> Parser:
    return Parser(Language(GRAMMARS[grammar].language()))


def _is_name(name: str) -> bool:
    """Rule out computed and quoted names, and the fragments that a syntax error leaves."""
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
    """Sum up a file that has no doc comment by its longest definitions, members included."""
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
