"""Messages about the side effects of a write, shared by the CLI, the MCP tools and jobs."""

from collections.abc import Sequence

from teamlore_core.models.relations import MemoryRef
from teamlore_core.redaction.personal import PERSONAL_KINDS


def of_masking(masked: Sequence[str], to_keep: str) -> list[str]:
    """Name what was redacted. `to_keep` tells this caller how to keep personal data."""
    if not masked:
        return []
    notice = f"Masked or dropped: {', '.join(masked).replace('_', ' ')}."
    if PERSONAL_KINDS.intersection(masked):
        notice += f" If the note needs that personal data, {to_keep}."
    return [notice]


def of_revivals(revived: Sequence[MemoryRef]) -> list[str]:
    return [f"“{each.title}” ({each.id}) was superseded, and is current again." for each in revived]
