"""What a file of the code map is searched by."""

import posixpath
import re

from teamlore_core.models.code import CodeFile, Export
from teamlore_core.sentences import clip
from teamlore_engine.pipeline.chunking import Fits, chunk_text
from teamlore_graph.records import Chunk

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+")
# One short passage finds a file as surely as several that list all its names, in half the time.
_GIST_CHARS = 600


def code_chunks(file: CodeFile, fits: Fits) -> list[Chunk]:
    described = (_described(export, file) for export in file.exports if "." not in export.name)
    gist = clip(" ".join([file.summary, *described]), _GIST_CHARS)
    return chunk_text(in_words(posixpath.splitext(file.ref)[0]), gist or file.ref, fits)


def code_keywords(file: CodeFile) -> str:
    """Return what the gist has no room for: members, the rest of the docs, and identifiers."""
    documented = dict.fromkeys(word for export in file.exports for word in export.summary.split())
    return " ".join([file.ref, *(export.name for export in file.exports), *file.words, *documented])


def in_words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def _described(export: Export, file: CodeFile) -> str:
    name = in_words(export.name)
    return name if export.summary in file.summary else f"{name}: {export.summary}"
