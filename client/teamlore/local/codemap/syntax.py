"""What the readers of all languages share: syntax trees, and what is read from them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from msgspec import Struct
from tree_sitter import Node

from teamlore.local.codemap.prose import is_licence, without_marks

_DECORATIONS = ("attribute_item", "decorator")


class Import(Struct, array_like=True, frozen=True):
    """A module as the source names it, and the names taken from it where those may be files."""

    module: str
    names: tuple[str, ...] = ()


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
class Reading:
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
    """Yield a node's children, and in place of wrappers and syntax errors, theirs."""
    waiting = node.named_children[::-1] if node else []
    while waiting:
        child = waiting.pop()
        if child.type in through or child.is_error:
            waiting += child.named_children[::-1]
        elif not is_comment(child):
            yield child


def body_of(node: Node, through: Collection[str] = ()) -> Iterator[Node]:
    return children(node.child_by_field_name("body"), through)


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def comment_above(node: Node) -> str:
    """Return the comments that stand right above a node, on lines of their own."""
    comments: list[str] = []
    while (above := node.prev_named_sibling) and _adjoins(above, node):
        if is_comment(above) and not _ends_a_line_of_code(above):
            comments.insert(0, without_marks(text(above)))
        elif above.type not in _DECORATIONS:
            break
        node = above
    return "\n".join(comments)


def leading_comments(root: Node, preamble: Collection[str]) -> str:
    """Return the comments that open a file, but for one that belongs to its first definition."""
    blocks: list[list[Node]] = []
    for node in root.named_children:
        adjoins = bool(blocks) and _adjoins(blocks[-1][-1], node)
        if is_comment(node):
            if not (adjoins and text(node)[:2] == text(blocks[-1][-1])[:2] != "/*"):
                blocks.append([])
            blocks[-1].append(node)
        elif node.type != "hash_bang_line":
            if adjoins and node.type not in preamble:
                blocks.pop()
            break
    comments = ("\n".join(without_marks(text(each)) for each in block) for block in blocks)
    return "\n\n".join(each for each in comments if not is_licence(each))


def _adjoins(above: Node, below: Node) -> bool:
    return below.start_point[0] - _last_row(above) <= 1


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row if column else row - 1  # Rust's doc comments take in their line end.


def _ends_a_line_of_code(comment: Node) -> bool:
    before = comment.prev_named_sibling
    return before is not None and _last_row(before) == comment.start_point[0]
