"""JavaScript and TypeScript: relative paths, tsconfig's aliases, and workspace packages."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from teamlore.local.codemap.listing import Listing
from teamlore.local.codemap.resolvers.base import Package, folders_above, joined
from teamlore.local.codemap.syntax import Import
from teamlore.local.json_scanner import Scanner
from teamlore_core.errors import Invalid

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_PACKAGE = re.compile(r"((?:@[^/]+/)?[^/]*)/?(.*)", re.DOTALL)

# A pattern with at most one `*`, and the paths from the root that it stands for.
_Aliases = list[tuple[str, list[str]]]


class JavaScriptResolver:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._aliases = cache(self._aliases_for)

    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        module = imported.module.partition("?")[0]
        if module.startswith("."):
            return self._file(joined(ref, "..", module))
        package, inner = _PACKAGE.findall(module.removeprefix("node:"))[0]
        paths = list(self._aliased(ref, module))
        if package in self._workspaces:
            folder, entries = self._workspaces[package]
            inside = [inner, f"src/{inner}"] if inner else [*entries, "src", ""]
            paths += [joined(folder, each) for each in inside]
        return next(filter(None, map(self._file, paths)), None) or Package(package)

    def _file(self, path: str) -> list[str]:
        stem, suffix = posixpath.splitext(path)
        candidates = [stem + each for each in _COMPILED_FROM.get(suffix, ())] + [path]
        candidates += [base + each for base in (path, joined(path, "index")) for each in _SUFFIXES]
        return [each for each in candidates if each in self._listing.refs][:1]

    def _aliased(self, ref: str, module: str) -> Iterator[str]:
        for pattern, targets in self._aliases(posixpath.dirname(ref)):
            before, star, after = pattern.partition("*")
            if module.startswith(before) and module.endswith(after) if star else module == pattern:
                middle = module.removeprefix(before).removesuffix(after)
                yield from (joined(target.replace("*", middle)) for target in targets)

    def _aliases_for(self, folder: str) -> _Aliases:
        places = (joined(each, name) for each in folders_above(f"{folder}/") for name in _CONFIGS)
        config = next((each for each in places if each in self._listing.refs), None)
        base: str | None = None
        paths: tuple[str, dict[str, Any]] | None = None
        for ref, options in self._options(config) if config else ():
            if base is None and isinstance(options.get("baseUrl"), str):
                base = joined(ref, "..", options["baseUrl"])
            if paths is None and isinstance(options.get("paths"), dict):
                paths = posixpath.dirname(ref), options["paths"]
        home, patterns = paths or ("", {})
        aliases = [
            (pattern, [joined(home if base is None else base, each) for each in _strings(targets)])
            for pattern, targets in patterns.items()
        ]
        aliases.sort(key=lambda each: -len(each[0].partition("*")[0]))
        return aliases if base is None else [*aliases, ("*", [joined(base, "*")])]

    def _options(self, config: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the compiler options of a config, then of those that it extends or refers to."""
        chain = [config]
        for ref in chain:
            settings = self._settings(ref)
            if isinstance(options := settings.get("compilerOptions"), dict):
                yield ref, options
            references = settings.get("references")
            referred = references if isinstance(references, list) else []
            others = _strings(settings.get("extends"))[::-1]
            others += _strings([each.get("path") for each in referred if isinstance(each, dict)])
            for other in others:
                chain += [
                    each for each in self._file(joined(ref, "..", other)) if each not in chain
                ]

    @cached_property
    def _workspaces(self) -> dict[str, tuple[str, list[str]]]:
        """By name, the folder and the entry files of each package in the repository."""
        found = {}
        for ref in self._listing.named("package.json"):
            settings = self._settings(ref)
            entries = _strings([settings.get(key) for key in ("source", "module", "main")])
            for name in _strings(settings.get("name")):
                found[name] = posixpath.dirname(ref), entries
        return found

    def _settings(self, ref: str) -> dict[str, Any]:
        try:
            return Scanner(self._listing.text(ref), json5=True).settings()
        except Invalid:
            return {}


def _strings(value: object) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
