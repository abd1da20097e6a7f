"""Python: `__all__` says what is public, or else the lack of a leading underscore."""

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

_WRAPPERS = frozenset(
    """block decorated_definition expression_statement if_statement elif_clause else_clause
    try_statement except_clause finally_clause with_statement""".split()  # noqa: SIM905
)
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_SEQUENCES = ("list", "tuple", "expression_list", "parenthesized_expression", "binary_operator")


def read(syntax: Syntax) -> Reading:
    root = syntax.root
    listed = _listed_names(root)
    definitions = []
    for each in _definitions(root):
        if not each.name.startswith("_") if listed is None else each.name in listed:
            definitions += [each, *(_members(each) if each.kind == "class" else ())]
    doc = _docstring(root) or leading_comments(root, _IMPORTS)
    return Reading(doc, definitions, list(_imports(syntax)))


def _definitions(block: Node | None) -> Iterator[Definition]:
    for node in children(block, _WRAPPERS):
        if node.type in ("function_definition", "class_definition"):
            doc = _docstring(node.child_by_field_name("body"))
            yield Definition(field_text(node), node.type.removesuffix("_definition"), node, doc)
        elif node.type == "type_alias_statement":
            yield Definition(field_text(node, "left").partition("[")[0], "type", node)
        elif node.type == "assignment" and node.parent and not _is_scripted(node.parent):
            left = node.child_by_field_name("left")
            doc = _string_in(node.parent.next_named_sibling) or comment_above(node.parent)
            is_several = left is not None and left.type.endswith(("pattern_list", "tuple_pattern"))
            for name in map(text, children(left) if is_several else [left]):
                if name.isidentifier():
                    yield Definition(name, "constant" if name.isupper() else "variable", node, doc)


def _is_scripted(statement: Node) -> bool:
    """Tell whether it stands under `if __name__ == "__main__"`."""
    guard = statement.parent and statement.parent.parent
    return guard is not None and "__name__" in field_text(guard, "condition")


def _members(owner: Definition) -> Iterator[Definition]:
    kinds = {"function": "method", "variable": "field"}
    for each in _definitions(owner.node.child_by_field_name("body")):
        if not each.name.startswith("_"):
            kind = kinds.get(each.kind, each.kind)
            yield Definition(f"{owner.name}.{each.name}", kind, each.node, each.doc)


def _listed_names(root: Node) -> set[str] | None:
    """Return the names in `__all__`, or None if there is none or it takes running to tell."""
    values: list[Node] = []
    for node in children(root, _WRAPPERS):
        if node.type.endswith("assignment") and field_text(node, "left") == "__all__":
            values += node.children_by_field_name("right")
        elif node.type == "call" and field_text(node, "function").startswith("__all__."):
            values += children(node.child_by_field_name("arguments"))
    items = [
        item
        for value in values
        for item in (children(value, _SEQUENCES) if value.type in _SEQUENCES else [value])
    ]
    if not values or any(item.type != "string" for item in items):
        return None
    return set(map(_content, items))


def _docstring(block: Node | None) -> str:
    return _string_in(next(children(block), None))


def _string_in(statement: Node | None) -> str:
    is_expression = statement is not None and statement.type == "expression_statement"
    value = next(children(statement), None) if is_expression else None
    return _content(value) if value and value.type == "string" else ""


def _content(string: Node) -> str:
    return "".join(text(part) for part in children(string) if part.type == "string_content")


def _imports(syntax: Syntax) -> Iterator[Import]:
    for node in syntax.all("import_statement"):
        yield from map(Import, _imported_names(node))
    for node in syntax.all("import_from_statement"):
        yield Import("".join(field_text(node, "module_name").split()), _imported_names(node))


def _imported_names(statement: Node) -> tuple[str, ...]:
    names = statement.children_by_field_name("name")
    return tuple(field_text(each) or text(each) for each in names)
