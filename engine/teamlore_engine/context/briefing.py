"""Words a dossier as a briefing that fits a budget."""

from collections.abc import Iterator, Sequence

from teamlore_core.errors import NotFound
from teamlore_core.models.code import Briefing, BriefingRequest, CodeFile
from teamlore_core.models.memories import Filters
from teamlore_core.paths import normal_path
from teamlore_core.quoting import inert, quoted
from teamlore_core.sentences import clip, split_sentences
from teamlore_core.tokens import count_tokens
from teamlore_engine.backend import Backend
from teamlore_engine.code.files import symbol_of
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.context import offers
from teamlore_engine.context.dossier import OVERSIZED_LINES, FileFacts, dossier
from teamlore_engine.context.items import ContextItem, assemble
from teamlore_graph.access import Access, Caller
from teamlore_graph.keys import derived_key
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection

_LONG_FILE_LINES = 500
_SHARE_OF_FILE = 0.02
# The frame and one decision take about this much.
_LEAST_BUDGET = 80
_SHORT_FILE_BUDGET = 300
_LEADING = 3
_LIST_SIZES = (1, 2, 3, 4, 6, 8, 12, 20, 40, 80)


def why(backend: Backend, caller: Caller, request: BriefingRequest) -> Briefing:
    namespace = caller.namespace(request.namespace)
    filters = Filters(task=request.task, session=request.session)
    if request.shared_only:
        filters = Filters(scope=["shared", "coding"], lifetime="persistent")
    with backend.database.view(caller.access) as view:
        code_map = backend.code_maps.of(view, namespace.id)
        selection = Selection(caller.access, caller.spaces(namespace), filters)
        known = dossier(view, selection, code_map, _path_in(code_map, request.path))
    offered = list(offers_of(known, caller.access, namespace.name))
    budget = default_budget(known.file) if request.budget is None else request.budget
    text, given = assemble(offered, budget)
    file = known.file or CodeFile(ref=known.path, digest="")
    lists = ("decisions", "gotchas", "lookups", "history")
    return Briefing(
        path=known.path,
        text=text,
        tokens=count_tokens(text),
        budget=budget,
        left_out=len(offered) - len(given),
        digest=file.digest or None,
        summary=file.summary,
        lines=file.lines,
        file_tokens=file.tokens,
        oversized=file.lines > OVERSIZED_LINES,
        exports=list(map(symbol_of, file.exports)),
        imports=file.imports + file.packages,
        dependants=known.dependants,
        tests=known.tests,
        changes_with=known.changes_with,
        **{name: [known.reply(r, caller.access) for r in getattr(known, name)] for name in lists},
    )


def default_budget(file: CodeFile | None) -> int:
    if file is None or file.lines <= _LONG_FILE_LINES:
        return _SHORT_FILE_BUDGET
    return max(_LEAST_BUDGET, round(_SHARE_OF_FILE * file.tokens))


def offers_of(
    known: FileFacts, access: Access, home: str, *, is_being_read: bool = False
) -> Iterator[ContextItem]:
    """Yield first what the file itself cannot tell. One that is being read tells its own names."""

    def remembered(label: str, records: Sequence[Record]) -> Iterator[ContextItem]:
        for record in records:
            memory = known.reply(record, access)
            kind = "Dead end" if record.is_dead_end and not record.captured else label
            is_titled = record.kind == "commits" and record.title
            text = clip(record.content, 400) if is_titled else record.content
            yield offers.of_memory(memory, text, (), home=home, asked_for=False, label=kind)

    file = known.file
    yield from remembered("Decision", known.decisions[:_LEADING])
    yield from remembered("", known.gotchas[:_LEADING])
    if file and (not is_being_read or file.lines > _LONG_FILE_LINES):
        yield _headline(file)
        # Owners before members, so that a short list spans the file.
        exports = sorted(file.exports, key=lambda each: "." in each.name)
        yield from _listing(known, "Exports", [f"{each.name}:{each.line}" for each in exports])
    yield from _listing(known, "Used by", known.dependants)
    yield from _listing(known, "Tested by", known.tests)
    yield from _listing(known, "Usually changes with", known.changes_with)
    yield from remembered("Often looked up", known.lookups)
    yield from remembered("Decision", known.decisions[_LEADING:])
    yield from remembered("", known.gotchas[_LEADING:])
    if file and not is_being_read:
        yield from _listing(known, "Imports", file.imports + file.packages)
    yield from remembered("History", known.history)


def _path_in(code_map: CodeMap, asked: str) -> str:
    """Complete a folder's `/`, or the end of a path. One that is unknown may be about to exist."""
    path = normal_path(asked)
    if path in code_map.files or path in code_map.folders:
        return path
    if f"{path}/" in code_map.folders:
        return f"{path}/"
    candidates = [] if asked.startswith("./") else code_map.ending_in(path)
    if len(candidates) > 1:
        raise NotFound(f"{path} could be any of these: {', '.join(candidates[:10])}.")
    return candidates[0] if candidates else path


def _headline(file: CodeFile) -> ContextItem:
    size = f"{file.lines} lines" + (", oversized" if file.lines > OVERSIZED_LINES else "")
    summaries = dict.fromkeys([*split_sentences(file.summary)[:1], file.summary])
    sizes = [quoted(each, file.ref, size) for each in summaries if each]
    return ContextItem(
        _key(file.ref, "headline"), [f"- {inert(file.ref)}, {size}", *sizes], first_size=1
    )


def _listing(known: FileFacts, label: str, names: Sequence[str]) -> Iterator[ContextItem]:
    folder = known.path.rpartition("/")[0] + "/"
    short = [
        "./" + name.removeprefix(folder) if name.startswith(folder) else name for name in names
    ]
    counts = sorted({min(size, len(names)) for size in (*_LIST_SIZES, len(names))})
    sizes = [
        inert(f"- {label}: {', '.join(short[:count])}")
        + (f" +{len(names) - count}" if count < len(names) else "")
        for count in counts
    ]
    if names:
        yield ContextItem(_key(known.path, label), sizes)


def _key(path: str, part: str) -> str:
    return f"file:{derived_key(path, part)[:16]}"
