"""Java. The class `a.b.C` is in a file whose path ends in `a/b/C.java`."""

from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from teamlore.local.codemap.comments import comment_above, leading_comments
from teamlore.local.codemap.imports import Import, Package, Resolver, nearest
from teamlore.local.codemap.syntax import Definition, Module, Syntax, children, field_text, text

_TYPES = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_MEMBER_KINDS = _TYPES | {
    "method_declaration": "method",
    "annotation_type_element_declaration": "method",
    "field_declaration": "field",
    "constant_declaration": "constant",
    "enum_constant": "constant",
}


def read(syntax: Syntax) -> Module:
    definitions = []
    for node in children(syntax.root):
        if node.type in _TYPES and "public" in _modifiers(node):
            owner = Definition(field_text(node), _TYPES[node.type], node, comment_above(node))
            definitions += [owner, *_members(owner)]
    doc = leading_comments(syntax.root, ("package_declaration", "import_declaration"))
    return Module(doc, definitions, list(_imports(syntax)))


def _members(owner: Definition) -> Iterator[Definition]:
    for node in children(owner.node.child_by_field_name("body"), ("enum_body_declarations",)):
        modifiers = _modifiers(node)
        is_implied = owner.kind in ("interface", "annotation") or node.type == "enum_constant"
        is_public = "public" in modifiers or (is_implied and "private" not in modifiers)
        if node.type in _MEMBER_KINDS and is_public:
            for named in node.children_by_field_name("declarator") or [node]:
                name = f"{owner.name}.{field_text(named)}"
                yield Definition(name, _MEMBER_KINDS[node.type], node, comment_above(node))


def _modifiers(node: Node) -> set[str]:
    lists = (part for part in children(node) if part.type == "modifiers")
    return {modifier.type for each in lists for modifier in each.children}


def _imports(syntax: Syntax) -> Iterator[Import]:
    """Types from the file's own package or a `*` import are known only by their names' use."""
    named: list[str] = []
    whole = [_path(node) for node in syntax.all("package_declaration")]
    for node in syntax.all("import_declaration"):
        is_whole = any(part.type == "asterisk" for part in children(node))
        (whole if is_whole else named).append(_path(node))
    mentioned = {name for name in syntax.identifiers() if name[:1].isupper()}
    not_imported = tuple(sorted(mentioned - {path.rpartition(".")[2] for path in named}))
    yield from map(Import, named)
    yield from (Import(package, not_imported) for package in whole)


def _path(declaration: Node) -> str:
    return "".join(text(part) for part in children(declaration) if part.type.endswith("identifier"))


class JavaResolver(Resolver):
    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        parts = imported.module.split(".")
        package = list(takewhile(lambda part: not part[:1].isupper(), parts))
        # What follows the first class is a nested class or a static member, in the same file.
        classes = parts[len(package) :][:1] or imported.names
        files = [file for name in classes for file in self._file(ref, package, name)]
        return files or Package(".".join(package))

    def _file(self, ref: str, package: list[str], name: str) -> list[str]:
        ending = "/".join(["", *package, f"{name}.java"])
        named = self._listing.named(f"{name}.java")
        return nearest(ref, (each for each in named if f"/{each}".endswith(ending)))
