"""Which guidance governs a file or a folder, and where there is none."""

from msgspec import Struct

from teamlore_core.models.memories import Memory
from teamlore_core.models.relations import MemoryRef
from teamlore_core.models.rules import CheckRule


class Reason(Struct, kw_only=True):
    """Evidence in words. It may be about a superseded memory, which it was `inherited_from`."""

    text: str
    inherited_from: MemoryRef | None


class Guidance(Struct, kw_only=True):
    """`files` counts those that it governs. At 0, the evidence is so weak that only `why` tells."""

    memory: Memory
    files: int
    reasons: list[Reason]


class RuleInForce(Struct, kw_only=True):
    memory: MemoryRef
    rule: CheckRule


class TreeEntry(Struct, kw_only=True):
    """A file or a `folder/`. Of its `files`, so many are `governed`.

    `guidance` counts the memories that govern any of them, and `leading` is the first of those.
    """

    path: str
    files: int
    governed: int
    guidance: int
    leading: MemoryRef | None
    rules: int


class Coverage(Struct, kw_only=True):
    """The tree has the code map's files, and any others that guidance is stated to apply to.

    `files` is 0 for a path that the tree lacks. `left_out` counts the guidance beyond the list.
    """

    path: str
    has_code_map: bool
    files: int
    governed: int
    entries: list[TreeEntry]
    guidance: list[Guidance]
    left_out: int
    rules: list[RuleInForce]
