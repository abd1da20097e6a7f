"""Go. A name is public if it begins with a capital.

An import means every file of a package, which is found through go.mod.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from teamlore.local.codemap.comments import comment_above, leading_comments
from teamlore.local.codemap.imports import Import, Package, Resolver, joined
from teamlore.local.codemap.syntax import Definition, Module, Syntax, children, field_text, text

_GROUPS = {
    "type_declaration": "type",
    "const_declaration": "constant",
    "var_declaration": "variable",
}
_SHAPES = {"struct_type": "struct", "interface_type": "interface"}
_MEMBER_KINDS = {"field_declaration": "field", "method_elem": "method"}
_RECEIVER_TYPE = re.compile(r"(\w+)\s*(?:\[[^\[\]]*\])?[\s,]*\)$")
_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)


def read(syntax: Syntax) -> Module:
    definitions = [each for node in children(syntax.root) for each in _definitions(node)]
    return Module(
        leading_comments(syntax.root, ("package_clause",)),
        [each for each in definitions if each.name.rpartition(".")[2][:1].isupper()],
        [Import(field_text(each, "path")[1:-1]) for each in syntax.all("import_spec")],
    )


def _definitions(node: Node) -> Iterator[Definition]:
    if node.type == "function_declaration":
        yield Definition(field_text(node), "function", node, comment_above(node))
    elif node.type == "method_declaration":
        # Other packages reach the methods of an unexported type too, through interfaces.
        if owner := _RECEIVER_TYPE.search(field_text(node, "receiver")):
            yield Definition(f"{owner[1]}.{field_text(node)}", "method", node, comment_above(node))
    elif node.type in _GROUPS:
        for spec in children(node, ("var_spec_list",)):
            doc = comment_above(spec) or comment_above(node)
            yield from _specified(spec, _GROUPS[node.type], doc)


def _specified(spec: Node, kind: str, doc: str) -> Iterator[Definition]:
    shape = spec.child_by_field_name("type") if kind == "type" else None
    for name in map(text, spec.children_by_field_name("name")):
        yield Definition(name, _SHAPES.get(shape.type, kind) if shape else kind, spec, doc)
        for member in children(shape, ("field_declaration_list",)) if name[:1].isupper() else ():
            if member_kind := _MEMBER_KINDS.get(member.type):
                for own in map(text, member.children_by_field_name("name")):
                    yield Definition(f"{name}.{own}", member_kind, member, comment_above(member))


class GoResolver(Resolver):
    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        for module, folder in self._modules:
            if f"{imported.module}/".startswith(f"{module}/"):
                return self._packages.get(joined(folder, imported.module[len(module) + 1 :]), [])
        return Package(imported.module)

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """Each module's name and folder. One within another comes first."""
        found = [
            (module[1], posixpath.dirname(ref))
            for ref in self._listing.named("go.mod")
            if (module := _MODULE.search(self._listing.text(ref)))
        ]
        return sorted(found, key=lambda each: -len(each[0]))

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for ref in self._listing.refs:
            if ref.endswith(".go") and not ref.endswith("_test.go"):
                found.setdefault(posixpath.dirname(ref), []).append(ref)
        return found
