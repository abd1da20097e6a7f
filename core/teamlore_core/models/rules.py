"""Rules that a memory carries, and that the check enforces. They are data, and never run code."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from teamlore_core import limits
from teamlore_core.models import Key, Request

RuleKind = Literal[
    "forbid_pattern",
    "forbid_import",
    "forbid_dependency",
    "require_pattern",
    "require_import",
    "require_dependency",
    "require_change",
]
RULE_KINDS: tuple[RuleKind, ...] = get_args(RuleKind)

_Paths = Annotated[list[Key], Meta(max_length=limits.PATHS_PER_RULE)]


class CheckRule(Request, kw_only=True):
    """`value` is an RE2 pattern, a module or a package; for `require_change`, a path.

    The rule holds in `paths`, by default everywhere, but not in `except_paths`. A path is a file,
    a `folder/` or a glob.
    """

    kind: RuleKind
    value: Key
    paths: _Paths = []  # noqa: RUF012
    except_paths: _Paths = []  # noqa: RUF012
    message: Annotated[str, Meta(max_length=limits.EVIDENCE_CHARS)] | None = None

    def __str__(self) -> str:
        place = f" in {', '.join(self.paths)}" if self.paths else ""
        exception = f", except {', '.join(self.except_paths)}" if self.except_paths else ""
        return f"{self.kind} `{self.value}`{place}{exception}"


CheckRules = Annotated[list[CheckRule], Meta(max_length=limits.RULES_PER_MEMORY)]
