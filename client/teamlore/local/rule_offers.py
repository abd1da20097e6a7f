"""Offers a rule for a note's wording. A person decides whether to add it."""

import re

from teamlore_core.claims import NEGATION, is_tentative
from teamlore_core.models.rules import CheckRule, RuleKind

# The name must end its clause, or "never use global state" would ban a module called `global`.
_BAN = re.compile(
    rf"(?:{NEGATION}) (?P<verb>use|import|call|add|depend on) (?P<the>the )?"
    r"`?(?P<name>[\w@][\w@./-]*\w)"
    r"(?P<call>\(\))?`?(?(the) (?:gem|package|library|module|crate))"
    r"(?=[.,:;!]|$| (?:in|for|to|because|here|anywhere|again|directly)\b)",
    re.IGNORECASE,
)
_PRONOUNS = ("it", "this", "that", "them", "these", "those")


def offered_rule(note: str) -> CheckRule | None:
    """Return the rule that a note such as "Never use pickle" asks for."""
    ban = _BAN.search(note)
    if not ban or is_tentative(note) or ban["name"].lower() in _PRONOUNS:
        return None
    verb, name = ban["verb"].lower(), ban["name"]
    if ban["call"] or verb == "call":
        return CheckRule(kind="forbid_pattern", value=rf"\b{re.escape(name)}\(")
    kind: RuleKind = "forbid_dependency" if verb in ("add", "depend on") else "forbid_import"
    # Prose gives a capital to a name that code spells without one.
    return CheckRule(kind=kind, value=name.lower() if name.istitle() else name)
