"""Asks the server about a change of any size."""

from collections.abc import Iterable, Sequence
from typing import get_args

from msgspec.structs import replace

from teamlore.cli.check.diffs import prepare_diff
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid
from teamlore_core.models.check import Checked, Finding, FindingKind
from teamlore_core.sentences import clip

KINDS: tuple[FindingKind, ...] = get_args(FindingKind)


def check_diff(client: Client, namespace: str, diff: str) -> Checked:
    prepared = prepare_diff(diff)
    checked = _merged([client.check(namespace, diff=part) for part in prepared.parts])
    if prepared.by_name:
        checked.warnings.append(
            f"The change is too large to read whole, so its largest files ({prepared.by_name}) "
            "were checked by name only."
        )
    if prepared.secret:
        checked.warnings.append(
            f"Files that may hold secrets ({prepared.secret}) were checked by name only."
        )
    if prepared.garbled:
        checked.warnings.append(
            "Some characters were not read, as the encoding of these files is not UTF-8: "
            f"{clip(', '.join(prepared.garbled), 300)}."
        )
    if len(prepared.parts) > 1:
        checked.warnings.append(f"The change was checked in {len(prepared.parts)} parts.")
    return checked


def parse_kinds(given: Iterable[str]) -> set[FindingKind]:
    """Read kinds that are parted by commas or spaces. `any` stands for all."""
    names = set(" ".join(given).lower().replace(",", " ").replace("-", "_").split())
    if unknown := sorted(names - {"any", *KINDS}):
        raise Invalid(f"{unknown[0]} is no kind of finding. Use {', '.join(KINDS)} or any.")
    return {kind for kind in KINDS if names & {kind, "any"}}


def _merged(replies: Sequence[Checked]) -> Checked:
    findings: dict[tuple[str, str], Finding] = {}
    for finding in (finding for reply in replies for finding in reply.findings):
        key = (finding.memory.id, finding.kind)
        first = findings.get(key, finding)
        findings[key] = replace(first, files=list(dict.fromkeys(first.files + finding.files)))
    return Checked(
        findings=list(findings.values()),
        files=sum(reply.files for reply in replies),
        dismissed=sum(reply.dismissed for reply in replies),
        warnings=list(dict.fromkeys(warning for reply in replies for warning in reply.warnings)),
    )
