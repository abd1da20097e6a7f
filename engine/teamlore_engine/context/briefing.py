"""Answers `why`: gathers what is known of one path, and words it as a briefing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from teamlore_core.errors import NotFound
from teamlore_core.models.code import Briefing, BriefingRequest, CodeFile
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.paths import normal_path
from teamlore_core.quoting import inert, quoted
from teamlore_core.text import clip, count_tokens, split_sentences
from teamlore_core.times import now
from teamlore_engine.backend import Backend
from teamlore_engine.code import links, ranker
from teamlore_engine.code.files import symbol_of
from teamlore_engine.codemap.anchors import covering, stored_anchors
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.context.items import ContextItem, assemble, item_key, of_memory
from teamlore_engine.recall.ranking import in_precedence
from teamlore_graph.access import Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.selection import Selection
from teamlore_graph.store import inbox

_LONG_FILE_LINES = 500
_OVERSIZED_LINES = 1_000
# The default budget is fixed for a short file. For a long one it is a share of the file's tokens,
# but at least enough for the frame and one decision.
_SHORT_FILE_BUDGET = 300
_SHARE_OF_FILE = 0.02
_LEAST_BUDGET = 80
# A commit of more files than this says little of any one of them.
_SWEEPING_FILES = 20
_MOST_GUIDANCE = 50
_COMMITS_SHOWN = 5
_CO_CHANGES_SHOWN = 3
# So many decisions and gotchas come before the file's structure, and the others after it.
_LEADING = 3
_LIST_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 20, 40, 80)


def why(backend: Backend, caller: Caller, request: BriefingRequest) -> Briefing:
    """What a file does, what governs it, and what to know before changing it."""
    namespace = caller.namespace(request.namespace)
    filters = Filters(task=request.task, session=request.session)
    if request.shared_only:
        filters = Filters(scope=["shared", "coding"], lifetime="persistent")
    view = backend.database.view(caller.access)
    code_map = backend.code_maps.of(view, namespace.id)
    selection = Selection(caller.access, caller.spaces(namespace), filters)
    facts = facts_about(completed_path(request.path, code_map), view, selection, code_map)
    items = list(items_of(facts, namespace.name))
    budget = facts.budget if request.budget is None else request.budget
    text, given = assemble(items, budget)
    # `shared_only` is for a sidecar file, which nobody may ever read.
    if not (request.preview or request.shared_only):
        backend.counter.add("volunteered", (item.key for item in given if item.is_memory))
    left_out = len(items) - len(given)
    return replace(facts, text=text, tokens=count_tokens(text), budget=budget, left_out=left_out)


def facts_about(
    path: str, view: View, selection: Selection, code_map: CodeMap, *, is_asked_for: bool = True
) -> Briefing:
    """Return a briefing that has no text yet. Each of its lists has the most important first."""
    anchored = list(covering([path], code_map, stored_anchors(view, selection)))
    found = links.of_paths(view, selection.of_guidance(), code_map, [path], anchored)
    ranked = ranker.rank(view, selection.of_guidance(), found, most_linked=_MOST_GUIDANCE)
    guidance = [each.record for each in ranked if is_asked_for or each.is_likely_linked]
    evidence = [each.record for each in anchored if not each.record.is_guidance]
    evidence.sort(key=lambda each: (-each.valid_from, each.id))
    records, at = {r.id: r for r in sorted(guidance + evidence, key=lambda r: bool(r.stale))}, now()
    in_effect = [r.id for r in records.values() if r.status == "current" and r.valid_from <= at]
    disputes = inbox.disputed_by(view, in_effect, selection.audiences, at)
    newer = {id_: [ref.id for ref in disputes.get(id_, ())] for id_ in in_effect}
    current = [records[id_] for id_ in in_precedence(in_effect, newer) if id_ in newer]

    def replies(found: Iterable[Record]) -> list[Memory]:
        return [r.reply(view.access, Memory, disputed_by=disputes.get(r.id, [])) for r in found]

    notes = [r for r in current if r.kind != "commits" and not r.is_decision]
    gotchas = [r for r in notes if r.captured != "trace" and (r.kind == "notes" or r.pinned)]
    commits = [r for r in current if r.kind == "commits" and len(r.files) <= _SWEEPING_FILES]
    notable = sorted(commits, key=lambda r: (not r.is_dead_end, not r.recognised_as, -r.valid_from))
    # What was replaced is part of the file's history, and explains what holds now.
    retired = [r for r in records.values() if r.status in ("superseded", "rejected")]
    importers = code_map.dependants(path)
    file = code_map.files.get(path) or CodeFile(ref=path, digest="")
    return Briefing(
        path=path,
        text="",
        tokens=0,
        left_out=0,
        budget=_default_budget(file),
        digest=file.digest or None,
        summary=file.summary,
        lines=file.lines,
        file_tokens=file.tokens,
        oversized=file.lines > _OVERSIZED_LINES,
        exports=list(map(symbol_of, file.exports)),
        imports=file.imports + file.packages,
        dependants=[each for each in importers if not code_map.files[each].is_test],
        tests=[each for each in importers if code_map.files[each].is_test],
        changes_with=_co_changes(path, commits, code_map),
        decisions=replies(r for r in current if r.is_decision),
        gotchas=replies(sorted(gotchas, key=lambda r: (not r.is_dead_end, r.captured is not None))),
        lookups=replies(r for r in notes if r.captured == "trace" and r.repeats),
        history=replies(sorted(retired + notable[:_COMMITS_SHOWN], key=lambda r: -r.valid_from)),
    )


def items_of(facts: Briefing, home: str, *, is_being_read: bool = False) -> Iterator[ContextItem]:
    """Yield first what the file itself cannot tell.

    Whoever is reading it sees its imports, and has not asked for its history.
    """

    def remembered(label: str, memories: Sequence[Memory]) -> Iterator[ContextItem]:
        for each in memories:
            is_titled_commit = each.kind == "commits" and each.title
            text = clip(each.content, 400) if is_titled_commit else each.content
            is_dead_end = each.recognised_as == "dead_end" and not each.captured
            yield of_memory(each, text, home, label="Dead end" if is_dead_end else label)

    path, is_mapped = facts.path, facts.digest is not None
    yield from remembered("Decision", facts.decisions[:_LEADING])
    yield from remembered("", facts.gotchas[:_LEADING])
    if is_mapped and (not is_being_read or facts.lines > _LONG_FILE_LINES):
        yield _headline(facts)
        # Classes come before their members, so that a short list spans the file.
        exports = sorted(facts.exports, key=lambda each: "." in each.name)
        yield from _listing(path, "Exports", [f"{each.name}:{each.line}" for each in exports])
    yield from _listing(path, "Used by", facts.dependants)
    yield from _listing(path, "Tested by", facts.tests)
    yield from _listing(path, "Usually changes with", facts.changes_with)
    yield from remembered("Often looked up", facts.lookups)
    yield from remembered("Decision", facts.decisions[_LEADING:])
    yield from remembered("", facts.gotchas[_LEADING:])
    if not is_being_read:
        yield from _listing(path, "Imports", facts.imports)
        yield from remembered("History", facts.history)


def _default_budget(file: CodeFile) -> int:
    if file.lines <= _LONG_FILE_LINES:
        return _SHORT_FILE_BUDGET
    return max(_LEAST_BUDGET, round(_SHARE_OF_FILE * file.tokens))


def completed_path(asked: str, code_map: CodeMap) -> str:
    """Complete a folder's `/`, or the end of a path. An unknown path may be about to exist."""
    path = normal_path(asked)
    if known := code_map.known_as(path):
        return known
    candidates = [] if asked.startswith("./") else code_map.ending_in(path)
    if len(candidates) > 1:
        raise NotFound(f"{path} could be any of these: {', '.join(candidates[:10])}.")
    return candidates[0] if candidates else path


def _co_changes(path: str, commits: list[Record], code_map: CodeMap) -> list[str]:
    """Return the files that came in at least two of the path's commits, and in half of them."""
    counts = Counter(file for commit in commits for file in commit.files if file != path)
    return [
        file
        for file, count in counts.most_common(_CO_CHANGES_SHOWN)
        if count >= max(2, len(commits) / 2) and (file in code_map.files or not code_map.files)
    ]


def _headline(facts: Briefing) -> ContextItem:
    path, size = facts.path, f"{facts.lines} lines" + (", oversized" if facts.oversized else "")
    summaries = filter(None, dict.fromkeys([*split_sentences(facts.summary)[:1], facts.summary]))
    versions = [f"- {inert(path)}, {size}", *(quoted(each, path, size) for each in summaries)]
    return ContextItem(item_key("file", path, "headline"), versions, first_version=1)


def _listing(path: str, label: str, names: Sequence[str]) -> Iterator[ContextItem]:
    versions = [
        inert(f"- {label}: {', '.join(names[:count])}")
        + (f" +{len(names) - count}" if count < len(names) else "")
        for count in sorted({min(each, len(names)) for each in (*_LIST_LENGTHS, len(names))})
    ]
    if names:
        yield ContextItem(item_key("file", path, label), versions)
