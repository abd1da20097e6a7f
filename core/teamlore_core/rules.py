"""Says where a rule holds, and which lines have what it forbids or requires."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import re2

from teamlore_core.diffs import Hunk
from teamlore_core.errors import Invalid
from teamlore_core.models.rules import CheckRule
from teamlore_core.packages import declares, imports
from teamlore_core.paths import path_covers
from teamlore_core.source_lines import is_generated, is_manifest, is_prose

WAIVER = "teamlore-allow:"

_WAIVED = re.compile(rf"{WAIVER}[ \t]*[^\W_]", re.IGNORECASE)
_NAME = re.compile(r"[\w@~#][\w@./:\\+-]*")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--|;|<!--|\{/\*)")
_LINES_ABOVE = 50


def validate_rule(rule: CheckRule) -> None:
    """Raise Invalid for a rule that could never work as its writer meant."""
    if "[REDACTED_" in rule.value:
        raise Invalid("part of it looks like a secret, and was masked")
    if not rule.value.isprintable():
        raise Invalid("it has a control character; in single quotes, `\\b` stays as it is")
    if rule.kind.endswith("_pattern"):
        if _compiled(rule.value).search(""):
            raise Invalid(f"the pattern `{rule.value}` matches even an empty line")
    elif rule.kind != "require_change" and not _NAME.fullmatch(rule.value):
        raise Invalid(f"`{rule.value}` is not the name of one module or package")
    if rule.kind.startswith("require_") and not rule.paths:
        raise Invalid(f"{rule.kind} needs `paths`, to say which files it is about")


def applies_to(rule: CheckRule, path: str) -> bool:
    if any(path_covers(each, path) for each in rule.except_paths):
        return False
    if rule.kind.endswith("_dependency") and not is_manifest(path):
        return False
    covering = [each for each in rule.paths or ["**"] if path_covers(each, path)]
    if rule.kind != "require_change" and (is_prose(path) or is_generated(path)):
        # Documentation names what is forbidden, so it counts only where a path asks for its type.
        ending = posixpath.splitext(path)[1].lstrip(".") or posixpath.basename(path)
        return any(ending in re.split(r"[./{,}]", each)[1:] or each == path for each in covering)
    return bool(covering)


def matching_lines(rule: CheckRule, path: str, hunk: Hunk, sign: str) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each added (`+`) or removed (`-`) line that matches."""
    if not rule.kind.endswith("_pattern"):
        find = declares if rule.kind.endswith("_dependency") else imports
        yield from find(rule.value, path, hunk, sign)
        return
    pattern = _compiled(rule.value)
    lines = [(number, text) for own, number, text in hunk.numbered() if own == sign]
    # One search of them all is far quicker than one of each, and mostly finds nothing.
    if pattern.search("\n".join(text for _, text in lines)):
        yield from (line for line in lines if pattern.search(line[1]))


def is_found_in(rule: CheckRule, path: str, text: str) -> bool:
    """Say whether a text has what the rule names. A pattern may span its lines."""
    if rule.kind.endswith("_pattern"):
        return _compiled(rule.value).search(text) is not None
    return any(matching_lines(rule, path, Hunk.adding(text), "+"))


def forbidden_lines(rule: CheckRule, path: str, hunk: Hunk) -> Iterator[tuple[int, str]]:
    """Yield the added lines that match, but for those with a waiver on them or just above."""
    found = list(matching_lines(rule, path, hunk, "+"))
    lines = {number: text for sign, number, text in hunk.numbered() if found and sign != "-"}
    yield from (line for line in found if not any(map(is_waiver, _statement(lines, line[0]))))


def is_waiver(line: str) -> bool:
    """A waiver counts only if it gives a reason."""
    return _WAIVED.search(line) is not None


def _statement(lines: Mapping[int, str], number: int) -> Iterator[str]:
    """Yield a line, the rest of an import that it closes, and the comments right above."""
    is_open = lines[number].lstrip().startswith("} from")
    yield lines[number]
    for above in (lines.get(number - count, "") for count in range(1, _LINES_ABOVE)):
        if not (is_open or _COMMENT.match(above)):
            return
        is_open = is_open and "{" not in above
        yield above


@lru_cache(maxsize=1_000)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(f"(?m){pattern}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").replace("(?m)", "")
        is_perl = re.search(r"\(\?<?[=!]|\\[1-9]", pattern)
        hint = "; it has no look-around or back-references" if is_perl else ""
        raise Invalid(f"RE2 cannot read the pattern ({cause}){hint}") from None
