"""`doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from teamlore.cli.options import Json, Namespace
from teamlore.cli.output import emit, say

if TYPE_CHECKING:
    from teamlore.cli.diagnosis import Check

app = typer.Typer()


@app.command(rich_help_panel="Administration")
def doctor(namespace: Namespace = None, as_json: Json = False) -> None:
    """Name what is wrong between this folder and the store, and how to mend it."""
    from teamlore.cli.diagnosis import diagnose

    checks = diagnose(Path.cwd(), namespace)
    is_well = all(check.ok for check in checks)
    emit({"ok": is_well, "checks": checks}, as_json, lambda _: say(*map(_line, checks)))
    if not is_well:
        raise typer.Exit(1)


def _line(check: "Check") -> str:
    verdict = "WARNING" if check.warning else "ok" if check.ok else "PROBLEM"
    return f"{verdict:<9}{check.name:<9}{check.detail}"
