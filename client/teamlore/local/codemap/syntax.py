"""Helpers for tree-sitter's syntax trees, and the types that each language reads from one."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from teamlore.local.codemap.imports import Import


@dataclass(frozen=True)
class Definition:
    name: str
    kind: str
    node: Node
    doc: str = ""

    @property
    def line(self) -> int:
        """The line of its name, below any annotations."""
        return (self.node.child_by_field_name("name") or self.node).start_point[0] + 1


@dataclass(frozen=True)
class Module:
    """A file's own doc comment, its public definitions and its imports."""

    doc: str
    definitions: list[Definition]
    imports: list[Import]


class Syntax:
    """A tree, with its nodes by type. It is walked without recursion, so any depth will do."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self._by_type: dict[str, list[Node]] = defaultdict(list)
        waiting = [root]
        while waiting:
            node = waiting.pop()
            self._by_type[node.type].append(node)
            waiting += node.named_children[::-1]

    def all(self, *types: str) -> list[Node]:
        return [node for each in types for node in self._by_type.get(each, ())]

    def identifiers(self) -> Iterator[str]:
        for kind, nodes in self._by_type.items():
            if "identifier" in kind:
                yield from (text(node) for node in nodes if not node.child_count)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, name: str = "name") -> str:
    return text(node.child_by_field_name(name))


def children(node: Node | None, through: Collection[str] = ()) -> Iterator[Node]:
    """Yield a node's children, less comments. Syntax errors and `through` types yield theirs."""
    waiting = node.named_children[::-1] if node else []
    while waiting:
        child = waiting.pop()
        if child.type in through or child.is_error:
            waiting += child.named_children[::-1]
        elif not is_comment(child):
            yield child


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")
