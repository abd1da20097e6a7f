"""JavaScript and TypeScript. A name is public if `export` or `module.exports` gives it out.

An import is a relative path, an alias from tsconfig.json, or a package of the workspace.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from tree_sitter import Node

from teamlore.local.codemap.comments import comment_above, leading_comments
from teamlore.local.codemap.files import Listing
from teamlore.local.codemap.imports import Import, Package, Resolver, joined, parents
from teamlore.local.codemap.syntax import Definition, Module, Syntax, children, field_text, text
from teamlore.local.json_scanner import Scanner
from teamlore_core.errors import Invalid

_KINDS = {
    **dict.fromkeys(("function_declaration", "function_signature", "arrow_function"), "function"),
    **dict.fromkeys(("generator_function_declaration", "generator_function"), "function"),
    **dict.fromkeys(("function_expression", "method_definition"), "function"),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "class"), "class"),
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "namespace",
}
_MEMBER_KINDS = {
    **dict.fromkeys(("method_definition", "method_signature"), "method"),
    **dict.fromkeys(("field_definition", "public_field_definition"), "field"),
    **dict.fromkeys(("property_identifier", "enum_assignment"), "constant"),
    "abstract_method_signature": "method",
    "property_signature": "field",
}
_COMMON_JS = re.compile(r"module\.exports|(?:module\.)?exports\.(?P<name>[\w$]+)")
_PATTERNS = ("object_pattern", "array_pattern", "pair_pattern", "rest_pattern")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".d.ts"),
    ".jsx": (".tsx",),
    ".mjs": (".mts",),
    ".cjs": (".cts",),
}
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_PACKAGE = re.compile(r"((?:@[^/]+/)?[^/]*)/?(.*)", re.DOTALL)

_Declared = dict[str, list[Definition]]
# A pattern with at most one `*`, and the paths from the root that it stands for.
_Aliases = list[tuple[str, list[str]]]


def read(syntax: Syntax) -> Module:
    statements = list(children(syntax.root))
    declared: _Declared = {}
    for statement in statements:
        for each in _declared(statement):
            declared.setdefault(each.name, []).append(each)
    exported = [each for statement in statements for each in _exported(statement, declared)]
    members = [member for each in exported for member in _members(each)]
    requires = [each.type for each in statements[:1] if re.search(r"\brequire\(", text(each))]
    doc = leading_comments(syntax.root, ("import_statement", "expression_statement", *requires))
    return Module(doc, exported + members, list(_imports(syntax)))


def _declared(statement: Node) -> Iterator[Definition]:
    node = statement.child_by_field_name("declaration") or statement
    if node.type in ("ambient_declaration", "expression_statement"):
        node = next(children(node), node)
    if node.type in _KINDS:
        yield Definition(field_text(node), _KINDS[node.type], node, comment_above(statement))
    elif node.type in ("lexical_declaration", "variable_declaration"):
        plain = "constant" if field_text(node, "kind") == "const" else "variable"
        for declarator in children(node):
            value = declarator.child_by_field_name("value")
            if not _is_required(value):
                kind = _KINDS.get(value.type, plain) if value else plain
                for name in _bound_names(declarator.child_by_field_name("name")):
                    yield Definition(name, kind, declarator, comment_above(statement))


def _bound_names(target: Node | None) -> list[str]:
    if target is None or target.type not in _PATTERNS:
        return [text(target)]
    bound = ("identifier", "shorthand_property_identifier_pattern")
    return [text(each) for each in children(target, _PATTERNS) if each.type in bound]


def _exported(statement: Node, declared: _Declared) -> Iterator[Definition]:
    """Names that were imported are not among the declared, which keeps re-exports out."""
    if statement.type == "expression_statement":
        yield from _assigned_to_exports(statement, declared)
    elif statement.type == "export_statement" and not statement.child_by_field_name("source"):
        yield from _declared(statement)
        for part in children(statement, ("export_clause",)):
            if part.type == "export_specifier":
                yield from _renamed(declared, field_text(part), field_text(part, "alias"))
            elif part.type == "identifier" or part == statement.child_by_field_name("value"):
                yield from _exported_value("default", part, statement, declared)


def _assigned_to_exports(statement: Node, declared: _Declared) -> Iterator[Definition]:
    assignment = next(children(statement), statement)
    target = _COMMON_JS.fullmatch(field_text(assignment, "left"))
    value = assignment.child_by_field_name("right")
    if target and value and (target["name"] or value.type != "object"):
        yield from _exported_value(target["name"] or "default", value, statement, declared)
    elif target:
        for entry in children(value):
            name = field_text(entry, "key") or field_text(entry) or text(entry)
            member = entry.child_by_field_name("value") or entry
            yield from _exported_value(name, member, entry, declared)


def _exported_value(name: str, value: Node, place: Node, declared: _Declared) -> list[Definition]:
    if value.type.endswith("identifier"):
        return _renamed(declared, text(value), name)
    if _is_required(value):
        return []
    if name == "default":
        # As in `export default memo(Button)`.
        arguments = children(value.child_by_field_name("arguments"))
        wrapped = (declared.get(text(each)) for each in arguments if each.type == "identifier")
        if inner := next(filter(None, wrapped), None):
            return inner
        name = field_text(value) or name
    return [Definition(name, _KINDS.get(value.type, "constant"), value, comment_above(place))]


def _renamed(declared: _Declared, name: str, alias: str) -> list[Definition]:
    known_as = name if alias in ("", "default") else alias
    return [replace(each, name=known_as) for each in declared.get(name, ())]


def _members(owner: Definition) -> Iterator[Definition]:
    if owner.kind == "function":
        return
    holder = owner.node.child_by_field_name("value") if owner.kind == "class" else None
    for node in children((holder or owner.node).child_by_field_name("body")):
        if node.type == "export_statement":
            yield from (replace(e, name=f"{owner.name}.{e.name}") for e in _declared(node))
        elif node.type in _MEMBER_KINDS and not _is_hidden(node):
            name = field_text(node) or field_text(node, "property") or text(node)
            if name != "constructor" and not name.startswith("_"):
                kind = _MEMBER_KINDS[node.type]
                yield Definition(f"{owner.name}.{name}", kind, node, comment_above(node))


def _is_hidden(member: Node) -> bool:
    return any(p.type == "accessibility_modifier" and text(p) != "public" for p in children(member))


def _is_required(value: Node | None) -> bool:
    return value is not None and (value.text or b"").startswith(b"require(")


def _imports(syntax: Syntax) -> Iterator[Import]:
    statements = syntax.all("import_statement", "export_statement", "import_require_clause")
    sources = [each.child_by_field_name("source") for each in statements]
    for call in syntax.all("call_expression"):
        callee = call.child_by_field_name("function")
        is_plain = callee is not None and callee.type in ("import", "identifier")
        if is_plain and text(callee) in ("import", "require"):
            sources.append(next(children(call.child_by_field_name("arguments")), None))
    yield from (Import(text(each)[1:-1]) for each in sources if each and each.type == "string")


class JsResolver(Resolver):
    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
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
        places = (joined(each, name) for each in parents(f"{folder}/") for name in _CONFIGS)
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
                chain += set(self._file(joined(ref, "..", other))) - set(chain)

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
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]
