"""Rust. A name is public if it is `pub`, to the world or to the crate.

An import means the deepest module along its path that has a file.
"""

import posixpath
import tomllib
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from teamlore.local.codemap.comments import comment_above, leading_comments, without_marks
from teamlore.local.codemap.imports import Import, Package, Resolver, joined, parents
from teamlore.local.codemap.syntax import Definition, Module, Syntax, children, field_text, text

_KINDS = {
    **dict.fromkeys(("function_item", "function_signature_item"), "function"),
    **dict.fromkeys(("const_item", "static_item", "enum_variant"), "constant"),
    **dict.fromkeys(("struct_item", "union_item"), "struct"),
    **dict.fromkeys(("type_item", "associated_type"), "type"),
    "enum_item": "enum",
    "trait_item": "trait",
    "mod_item": "module",
    "macro_definition": "macro",
    "field_declaration": "field",
}
_PREAMBLE = ("use_declaration", "extern_crate_declaration", "inner_attribute_item")
_CRATE_ROOTS = ("lib.rs", "main.rs")
_FOLDERS_OF_CRATES = ("bin", "tests", "examples", "benches")


def read(syntax: Syntax) -> Module:
    root = syntax.root
    nodes = map(text, root.named_children)
    inner = "\n".join(without_marks(each) for each in nodes if each.startswith(("//!", "/*!")))
    definitions = [each for node in children(root) for each in _definitions(node)]
    return Module(inner or leading_comments(root, _PREAMBLE), definitions, list(_imports(syntax)))


def _definitions(node: Node) -> Iterator[Definition]:
    if node.type == "impl_item":
        owner = field_text(node, "type").partition("<")[0].rpartition("::")[2]
        yield from _members(owner, node)
    elif node.type in _KINDS and _is_public(node) and not _is_in_another_file(node):
        yield Definition(field_text(node), _KINDS[node.type], node, comment_above(node))
        if node.type != "function_item":
            yield from _members(field_text(node), node)


def _members(owner: str, holder: Node) -> Iterator[Definition]:
    are_all_public = holder.type in ("trait_item", "enum_item")
    for node in children(holder.child_by_field_name("body")):
        if node.type in _KINDS and (are_all_public or _is_public(node)):
            is_method = _KINDS[node.type] == "function" and holder.type != "mod_item"
            kind = "method" if is_method else _KINDS[node.type]
            yield Definition(f"{owner}.{field_text(node)}", kind, node, comment_above(node))


def _is_public(node: Node) -> bool:
    if node.type != "macro_definition":
        return any(part.type == "visibility_modifier" for part in children(node))
    above = node.prev_named_sibling
    while above and above.type in ("attribute_item", "line_comment", "block_comment"):
        if text(above).startswith("#[macro_export"):
            return True
        above = above.prev_named_sibling
    return False


def _is_in_another_file(node: Node) -> bool:
    return node.type == "mod_item" and node.child_by_field_name("body") is None


def _imports(syntax: Syntax) -> Iterator[Import]:
    inline = [each for each in syntax.all("mod_item") if not _is_in_another_file(each)]
    declared = filter(_is_in_another_file, syntax.all("mod_item"))
    paths = [(node, f"self::{field_text(node)}") for node in declared]
    paths += [(node, field_text(node)) for node in syntax.all("extern_crate_declaration")]
    paths += [(node, path) for node in syntax.all("use_declaration") for path in _used(node)]
    for node in syntax.all("scoped_identifier", "scoped_type_identifier"):
        if text(node).startswith(("crate::", "super::")) and _is_whole_path_in_code(node):
            paths.append((node, text(node)))
    for node, path in paths:
        around = [field_text(m) for m in inline if m.start_byte < node.start_byte < m.end_byte]
        yield Import(_relative_to_file("".join(path.split()), around))


def _is_whole_path_in_code(path: Node) -> bool:
    return path.parent is not None and not path.parent.type.startswith(("scoped_", "use_"))


def _used(declaration: Node) -> Iterator[str]:
    """Spell out `a::{b, c::{self, d as e}}` as whole paths."""
    waiting = [("", each) for each in declaration.children_by_field_name("argument")]
    while waiting:
        prefix, node = waiting.pop()
        if node.type == "use_list":
            waiting += [(prefix, each) for each in children(node)]
        elif node.type == "scoped_use_list":
            longer = f"{prefix}{field_text(node, 'path')}::"
            waiting += [(longer, each) for each in node.children_by_field_name("list")]
        else:
            path = field_text(node, "path") if node.type == "use_as_clause" else text(node)
            yield (prefix + path).removesuffix("::*").removesuffix("::self").strip(":")


def _relative_to_file(path: str, modules_around: list[str]) -> str:
    """Inside `mod tests { ... }`, `super` is the file itself."""
    segments, within = path.split("::"), list(modules_around)
    if not within or segments[0] not in ("self", "super"):
        return path
    while within and segments[:1] == ["super"]:
        del within[-1], segments[0]
    return "::".join(["self", *within, *(each for each in segments if each != "self")])


class RustResolver(Resolver):
    def resolve(self, ref: str, imported: Import) -> list[str] | Package:
        first, *rest = segments = imported.module.split("::")
        own = self._folder_of(ref)
        if first == "crate":
            return self._deepest(self._crate_of(ref), rest)
        if first in ("self", "super") or self._files(joined(own, first)):
            up = [".."] * segments.count("super")
            down = [each for each in segments if each not in ("self", "super")]
            return self._deepest(joined(own, *up), down)
        if first in self._crates:
            return self._deepest(self._crates[first], rest)
        return [] if first[:1].isupper() else Package(first)  # As in `use Colour::*`.

    def _deepest(self, folder: str, segments: list[str]) -> list[str]:
        for count in range(len(segments), 0, -1):
            if files := self._files(joined(folder, *segments[:count])):
                return files[:1]
        return (self._files(folder) or self._roots_in(folder))[:1]

    def _files(self, module: str) -> list[str]:
        candidates = f"{module}.rs", joined(module, "mod.rs")
        return [each for each in candidates if each in self._listing.refs]

    def _roots_in(self, folder: str) -> list[str]:
        return [ref for name in _CRATE_ROOTS if (ref := joined(folder, name)) in self._listing.refs]

    def _folder_of(self, ref: str) -> str:
        """Return the folder in which the file's submodules are."""
        folder, name = posixpath.split(ref)
        is_root = name in ("mod.rs", *_CRATE_ROOTS) or self._holds_crates(folder)
        return folder if is_root else ref[: -len(".rs")]

    def _crate_of(self, ref: str) -> str:
        roots = (f for f in parents(ref) if self._roots_in(f) or self._holds_crates(f))
        return next(roots, posixpath.dirname(ref))

    def _holds_crates(self, folder: str) -> bool:
        return posixpath.basename(folder) in _FOLDERS_OF_CRATES and not self._files(folder)

    @cached_property
    def _crates(self) -> dict[str, str]:
        """By name, the source folder of each crate in the repository."""
        found = {}
        for ref in self._listing.named("Cargo.toml"):
            try:
                name = tomllib.loads(self._listing.text(ref))["package"]["name"]
            except (tomllib.TOMLDecodeError, KeyError, TypeError):
                continue
            found[str(name).replace("-", "_")] = joined(ref, "../src")
        return found
