"""Python. `__all__` says what is public, or else the lack of a leading underscore.

An absolute import may start from any folder that could be on `sys.path`.
"""

import posixpath
import sys
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from teamlore.local.codemap.comments import comment_above, leading_comments
from teamlore.local.codemap.imports import Import, Package, Resolver, joined, nearest, parents
from teamlore.local.codemap.syntax import Definition, Module, Syntax, children, field_text, text

_WRAPPERS = frozenset(
    """block decorated_definition expression_statement if_statement elif_clause else_clause
    try_statement except_clause finally_clause with_statement""".split()  # noqa: SIM905
)
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_SEQUENCES = ("list", "tuple", "expression_list", "parenthesized_expression", "binary_operator")
_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


def read(syntax: Syntax) -> Module:
    root = syntax.root
    listed = _listed_names(root)
    definitions = []
    for each in _definitions(root):
        if not each.name.startswith("_") if listed is None else each.name in listed:
            definitions += [each, *(_members(each) if each.kind == "class" else ())]
    doc = _docstring(root) or leading_comments(root, _IMPORTS)
    return Module(doc, definitions, list(_imports(syntax)))


def _definitions(block: Node | None) -> Iterator[Definition]:
    for node in children(block, _WRAPPERS):
        if node.type in ("function_definition", "class_definition"):
            doc = _docstring(node.child_by_field_name("body"))
            yield Definition(field_text(node), node.type.removesuffix("_definition"), node, doc)
        elif node.type == "type_alias_statement":
            yield Definition(field_text(node, "left").partition("[")[0], "type", node)
        elif node.type == "assignment" and node.parent and not _is_under_main_guard(node.parent):
            left = node.child_by_field_name("left")
            doc = _string_in(node.parent.next_named_sibling) or comment_above(node.parent)
            is_several = left is not None and left.type.endswith(("pattern_list", "tuple_pattern"))
            for name in map(text, children(left) if is_several else [left]):
                if name.isidentifier():
                    yield Definition(name, "constant" if name.isupper() else "variable", node, doc)


def _is_under_main_guard(statement: Node) -> bool:
    """Say whether it is under `if __name__ == "__main__"`."""
    guard = statement.parent and statement.parent.parent
    return guard is not None and "__name__" in field_text(guard, "condition")


def _members(owner: Definition) -> Iterator[Definition]:
    kinds = {"function": "method", "variable": "field"}
    for each in _definitions(owner.node.child_by_field_name("body")):
        if not each.name.startswith("_"):
            kind = kinds.get(each.kind, each.kind)
            yield Definition(f"{owner.name}.{each.name}", kind, each.node, each.doc)


def _listed_names(root: Node) -> set[str] | None:
    """Return the names in `__all__`, or None if there is none or it is computed."""
    values: list[Node] = []
    for node in children(root, _WRAPPERS):
        if node.type.endswith("assignment") and field_text(node, "left") == "__all__":
            values += node.children_by_field_name("right")
        elif node.type == "call" and field_text(node, "function").startswith("__all__."):
            values += children(node.child_by_field_name("arguments"))
    groups = (children(each, _SEQUENCES) if each.type in _SEQUENCES else [each] for each in values)
    items = [item for group in groups for item in group]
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


class PythonResolver(Resolver):
    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        module = imported.module.lstrip(".")
        if dots := len(imported.module) - len(module):
            return self._files(joined(ref, *[".."] * dots), module, imported.names)
        top, _, rest = module.partition(".")
        if top not in sys.stdlib_module_names:
            # The mapped folder may itself be the package.
            if top == self._listing.root.name and self._is_package(""):
                return self._files("", rest, imported.names)
            found = [self._files(root, module, imported.names) for root in self._roots(ref, top)]
            if by_first := {files[0]: files for files in found if files}:
                return by_first[nearest(ref, by_first)[0]]
        return Package(top)

    def _files(self, root: str, module: str, names: tuple[str, ...]) -> list[str]:
        """`from a import b` means the module `a.b` if there is one, and otherwise `a`."""
        path = joined(root, *module.split("."))
        own = self._file(path)
        found = [self._file(joined(path, name)) or own for name in names] or [own]
        return [each for each in found if each]

    def _file(self, path: str) -> str | None:
        candidates = ((path + ending).lstrip("/") for ending in _ENDINGS)
        return next((each for each in candidates if each in self._listing.refs), None)

    def _roots(self, ref: str, top: str) -> Iterator[str]:
        yield from (folder for folder in parents(ref) if not self._is_package(folder))
        yield from self._shared_roots.get(top, ())

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self._listing.refs

    @cached_property
    def _shared_roots(self) -> dict[str, set[str]]:
        """By top-level name, the folders from which any file of the repository may import it."""
        roots: dict[str, set[str]] = {}
        projects = {posixpath.dirname(r) for n in _PROJECT_FILES for r in self._listing.named(n)}
        for ref in self._listing.refs:
            if not ref.endswith((".py", ".pyi")):
                continue
            parts = ref.rpartition(".")[0].split("/")
            for folder, top in zip(reversed(parents(ref)), parts, strict=True):
                is_project = folder in projects or posixpath.basename(folder) == "src"
                if self._is_package(folder) and not is_project:
                    break
                if is_project or self._is_package(posixpath.join(folder, top)):
                    roots.setdefault(top, set()).add(folder)
        return roots
