"""Shows the repository's tree, with the guidance and the rules that govern each part of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from teamlore_core.models.coverage import Coverage, Guidance, Reason, RuleInForce, TreeEntry
from teamlore_core.models.memories import Filters, Memory
from teamlore_core.paths import folders_above, normal_path, path_covers
from teamlore_core.rules import applies_to
from teamlore_engine.backend import Backend
from teamlore_engine.check.findings import rules_in_force
from teamlore_engine.code import links
from teamlore_engine.code.governance import Governance, holds
from teamlore_engine.code.links import Link
from teamlore_engine.codemap.anchors import written_anchors
from teamlore_engine.codemap.map import CodeMap
from teamlore_engine.codemap.path_index import PathIndex
from teamlore_engine.context.briefing import completed_path
from teamlore_engine.memories.read import selected
from teamlore_graph.access import Access, Caller
from teamlore_graph.database import View
from teamlore_graph.records import Record
from teamlore_graph.store import code, dismissals

_MOST_GUIDANCE = 50
_REASONS = 3
_EVERYWHERE = "**"


def show_coverage(backend: Backend, caller: Caller, namespace: str, path: str | None) -> Coverage:
    """What governs a file, or each entry of a folder, by default the root. It counts as no use.

    Guidance governs a file if an agent that opens the file is told of it.
    """
    space, view = caller.namespace(namespace).id, backend.database.view(caller.access)
    selection = selected(caller, namespace, Filters(lifetime="persistent")).of_guidance()
    code_map, anchored = backend.code_maps.of(view, space), code.anchored(view, selection)
    tree = sorted({*code_map.files, *_stated_files(anchored, code_map)})
    place = _completed(path or "", tree, code_map)
    files = [each for each in tree if each == place or each.startswith(_folder(place))]
    # A path that the tree lacks may be about to exist.
    paths = files or list(filter(None, [place]))
    survey = _Survey(Governance(view, selection, code_map, paths, anchored))
    entries = _entries(place, files)
    rules = list(_rules(view, space, entries or dict.fromkeys(paths, paths), is_root=not place))
    rule_counts = Counter(entry for _, ruled in rules for entry in ruled)
    guidance = survey.guidance(caller.access)
    return Coverage(
        path=place,
        has_code_map=bool(code_map.files),
        files=len(files),
        governed=survey.governed(files),
        entries=[survey.entry(name, held, rule_counts[name]) for name, held in entries.items()],
        guidance=guidance[:_MOST_GUIDANCE],
        left_out=len(guidance[_MOST_GUIDANCE:]),
        rules=[rule for rule, _ in rules],
    )


class _Survey:
    """Sums up the guidance on files."""

    def __init__(self, governance: Governance) -> None:
        self._records, self._links = governance.records, governance.links
        # By path, the strength of each memory that governs it.
        self._strengths = {
            path: {
                id_: strength
                for id_, own in by_memory.items()
                if (strength := links.strength_of(own)) >= links.LIKELY
            }
            for path, by_memory in self._links.items()
        }

    def governed(self, files: Iterable[str]) -> int:
        return sum(bool(self._strengths.get(each)) for each in files)

    def entry(self, path: str, files: Sequence[str], rules: int) -> TreeEntry:
        ids = self._governing(files)
        return TreeEntry(
            path=path,
            files=len(files),
            governed=self.governed(files),
            guidance=len(ids),
            leading=self._records[ids[0]].reference() if ids else None,
            rules=rules,
        )

    def guidance(self, access: Access) -> list[Guidance]:
        """Return all that is linked to any file. What governs none comes last."""
        evidence: dict[str, list[Link]] = defaultdict(list)
        for by_memory in self._links.values():
            for id_, own in by_memory.items():
                evidence[id_] += own
        counts = Counter(id_ for each in self._strengths.values() for id_ in each)
        return [
            Guidance(
                memory=self._records[id_].reply(access, Memory),
                files=counts[id_],
                reasons=self._reasons(id_, evidence[id_]),
            )
            for id_ in dict.fromkeys([*self._governing(self._strengths), *sorted(evidence)])
        ]

    def _governing(self, files: Iterable[str]) -> list[str]:
        """Return what governs any of the files. As in a briefing, decisions come before notes."""
        totals: dict[str, float] = defaultdict(float)
        for path in files:
            for id_, strength in self._strengths.get(path, {}).items():
                totals[id_] += strength
        return sorted(
            totals, key=lambda id_: (not self._records[id_].is_decision, -totals[id_], id_)
        )

    def _reasons(self, memory_id: str, evidence: list[Link]) -> list[Reason]:
        ordered = sorted(evidence, key=lambda each: (each.memory_id != memory_id, -each.strength))
        about: dict[str, str] = {}
        for link in ordered:
            about.setdefault(link.reason, link.memory_id)
        return [
            Reason(
                text=text,
                inherited_from=None if id_ == memory_id else self._records[id_].reference(),
            )
            for text, id_ in list(about.items())[:_REASONS]
        ]


def _stated_files(anchored: Iterable[Record], code_map: CodeMap) -> Iterator[str]:
    """Yield files that the map may lack, such as a Dockerfile. A stale memory's may be gone."""
    for record in anchored:
        for anchor in written_anchors(record) if holds(record) and not record.stale else ():
            is_inside = not anchor.path.startswith(("/", "../"))
            is_file = anchor.is_file and not code_map.known_as(anchor.path)
            if anchor.origin == "stated" and is_inside and is_file:
                yield anchor.path


def _completed(asked: str, tree: Sequence[str], code_map: CodeMap) -> str:
    """Return a path from the root, which is itself the empty one."""
    path = normal_path(asked).lstrip("/")
    if path in ("", ".", "./"):
        return ""
    if any(each.startswith(_folder(path)) for each in tree):
        return _folder(path)
    return path if path in tree else completed_path(asked.lstrip("/"), code_map)


def _folder(path: str) -> str:
    return path and f"{path.rstrip('/')}/"


def _entries(place: str, files: Sequence[str]) -> dict[str, list[str]]:
    """Return a folder's entries with their files, folders first."""
    by_name = defaultdict(list)
    for path in files:
        if path != place:
            name, slash, _ = path.removeprefix(place).partition("/")
            by_name[not slash, name.casefold(), name].append(path)
    return {
        held[0] if is_file else _deepest_folder(held): held
        for (is_file, *_), held in sorted(by_name.items())
    }


def _deepest_folder(files: Sequence[str]) -> str:
    """Pass through folders that hold only another, as in `src/main/java/`. The files are sorted."""
    return [each for each in folders_above(files[0]) if files[-1].startswith(each)][-1]


def _rules(
    view: View, space: str, entries: dict[str, list[str]], *, is_root: bool
) -> Iterator[tuple[RuleInForce, set[str]]]:
    """Yield each rule that the check would enforce here, with the entries that it holds in.

    The root has them all, since a rule's files may not be in the tree.
    """
    records = rules_in_force(view, space)
    dismissed = dismissals.of_memories(view, (each.id for each in records))
    entry_of = {path: entry for entry, held in entries.items() for path in held}
    index = PathIndex(list(entry_of))
    for record in records:
        silenced = dismissed.get((record.id, "rule"), ())
        for rule in record.check_rules:
            ruled: set[str] = set()
            for path in (path for each in rule.paths or [_EVERYWHERE] for path in index.near(each)):
                is_new = entry_of[path] not in ruled and applies_to(rule, path)
                if is_new and not any(path_covers(each, path) for each in silenced):
                    ruled.add(entry_of[path])
            if ruled or (is_root and _EVERYWHERE not in silenced):
                yield RuleInForce(memory=record.reference(), rule=rule), ruled
