"""Go: names that begin with a capital."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from teamlore.local.codemap.syntax import (
    Definition,
    Import,
    Reading,
    Syntax,
    children,
    comment_above,
    field_text,
    leading_comments,
    text,
)

_GROUPS = {
    "type_declaration": "type",
    "const_declaration": "constant",
    "var_declaration": "variable",
}
_SHAPES = {"struct_type": "struct", "interface_type": "interface"}
_MEMBER_KINDS = {"field_declaration": "field", "method_elem": "method"}
_RECEIVER_TYPE = re.compile(r"(\w+)\s*(?:\[[^\[\]]*\])?[\s,]*\)$")


def read(syntax: Syntax) -> Reading:
    definitions = [each for node in children(syntax.root) for each in _definitions(node)]
    return Reading(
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
            yield from _specified(
                spec, _GROUPS[node.type], comment_above(spec) or comment_above(node)
            )


def _specified(spec: Node, kind: str, doc: str) -> Iterator[Definition]:
    shape = spec.child_by_field_name("type") if kind == "type" else None
    for name in map(text, spec.children_by_field_name("name")):
        yield Definition(name, _SHAPES.get(shape.type, kind) if shape else kind, spec, doc)
        for member in children(shape, ("field_declaration_list",)) if name[:1].isupper() else ():
            if member_kind := _MEMBER_KINDS.get(member.type):
                for own in map(text, member.children_by_field_name("name")):
                    yield Definition(f"{name}.{own}", member_kind, member, comment_above(member))
