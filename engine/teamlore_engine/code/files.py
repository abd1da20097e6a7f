"""Finds files: by meaning, and by what they export, where they are and what they import."""

import re
from itertools import compress

from teamlore_core import limits
from teamlore_core.errors import Invalid, NotFound
from teamlore_core.models import Page, Paging
from teamlore_core.models.code import (
    CodeFile,
    Export,
    FindRequest,
    FoundFile,
    FoundFiles,
    MappedFile,
    Symbol,
)
from teamlore_core.models.recall import RecallRequest
from teamlore_core.paths import glob_matches, is_glob, normal_path
from teamlore_engine.backend import Backend
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.recall.search import recall_code
from teamlore_graph.access import Caller
from teamlore_graph.cursors import page_by_name
from teamlore_graph.keywords import index_terms, query_terms

_BY_MEANING = 5
_EXPORTS_SHOWN = 3
# A test has all the words of the file that it tests, so it is moved down by so many places.
_TEST_RANK_PENALTY = 4.5
_SEPARATORS = re.compile(r"::|[/.]")


def find(backend: Backend, caller: Caller, request: FindRequest) -> FoundFiles:
    """Files by meaning, or exactly by their exports, folder and imports."""
    code_map = _code_map(backend, caller, request.namespace)
    query = (request.query or "").strip()
    is_exact = bool(request.exports or request.under or request.depends_on)
    if not (query or is_exact):
        raise Invalid("Say what to find: give `query`, `exports`, `under` or `depends_on`.")
    if not code_map.files:
        raise NotFound(f"{request.namespace} has no code map yet. Run `teamlore import code`.")
    matching = {path: file for path, file in code_map.files.items() if meets(file, request)}
    if not query:
        listed = list(matching.values())[: request.limit or limits.PAGE_ITEMS]
        return FoundFiles(files=[_found(each, request) for each in listed], total=len(matching))

    limit = min(request.limit or _BY_MEANING, limits.RECALL_RESULTS // 2)
    asked = RecallRequest(namespace=request.namespace, query=query, limit=2 * limit)
    results = recall_code(backend, caller, asked, matching if is_exact else None).results
    setback = 0 if "test" in query_terms(query) else _TEST_RANK_PENALTY
    scored = [(matching[each.ref], each.score) for each in results if each.ref in matching]
    ranked = sorted(enumerate(scored), key=lambda each: each[0] + setback * each[1][0].is_test)
    found = [_found(file, request, score) for _, (file, score) in ranked[:limit]]
    return FoundFiles(files=found, total=len(matching))


def list_code(
    backend: Backend, caller: Caller, namespace: str, source: str | None, paging: Paging
) -> Page[MappedFile]:
    """The files of the code map, each with the digest that it was sent with."""
    code_map = _code_map(backend, caller, namespace)
    files = code_map.by_source.get(source, []) if source else list(code_map.files.values())
    page = page_by_name(files, *paging, lambda each: each.ref)
    return Page([MappedFile(ref=each.ref, digest=each.digest) for each in page.items], page.next)


def symbol_of(export: Export) -> Symbol:
    return Symbol(name=export.name, kind=export.kind, line=export.line)


def meets(file: CodeFile, request: FindRequest) -> bool:
    """Say whether the file meets the request's `under`, `depends_on` and `exports`."""
    under, wanted = normal_path(request.under or ".").rstrip("/"), request.depends_on
    is_under = under == "." or f"{file.ref}/".startswith(f"{under}/")
    return (
        (is_under or (is_glob(under) and glob_matches(f"{under}/**", file.ref)))
        and (not wanted or any(_is_named(each, wanted) for each in (*file.imports, *file.packages)))
        and (not request.exports or bool(_exports_named(file, request.exports)))
    )


def _code_map(backend: Backend, caller: Caller, namespace: str) -> CodeMap:
    view = backend.database.view(caller.access)
    return backend.code_maps.of(view, caller.namespace(namespace).id)


def _is_named(imported: str, wanted: str) -> bool:
    """`session` names `core/session.ts`, `session/index.ts` and `session.store`, not `sessions`."""
    path, pattern = (_SEPARATORS.sub("/", each) for each in (imported, normal_path(wanted)))
    return glob_matches(f"**/{pattern.strip('/')}/**", path)


def _exports_named(file: CodeFile, pattern: str) -> list[Export]:
    """A member goes by its own name, unless the pattern names an owner too."""
    names = [each.name if "." in pattern else each.name.rpartition(".")[2] for each in file.exports]
    return list(compress(file.exports, (glob_matches(pattern, name) for name in names)))


def _found(file: CodeFile, request: FindRequest, score: float | None = None) -> FoundFile:
    if request.exports:
        exports = _exports_named(file, request.exports)
    else:
        terms = set(query_terms(request.query or ""))
        shared = [(len(terms.intersection(index_terms(e.name))), e) for e in file.exports]
        exports = [e for count, e in sorted(shared, key=lambda each: -each[0]) if count]
        del exports[_EXPORTS_SHOWN:]
    symbols = list(map(symbol_of, exports))
    return FoundFile(path=file.ref, summary=file.summary, exports=symbols, score=score)
