"""Briefings kept as files in the repository, for readers and tools that cannot ask the server."""

import re
from pathlib import Path

from teamlore.local.codemap.files import has_digest
from teamlore.sdk.client import Client
from teamlore_core.decoding import decode_text
from teamlore_core.errors import Invalid
from teamlore_core.models.code import Briefing

FOLDER = ".teamlore/why"

_HEADER = "<!-- Written by `teamlore why --write{budget}`; edits are lost. -->"
_BUDGET = re.compile(r"\A<!-- Written by `teamlore why --write --budget (\d{1,7})`")


class Sidecars:
    """A sidecar may be committed, so it holds only what the whole team reads for good."""

    def __init__(self, client: Client, namespace: str, root: Path) -> None:
        self._client, self._namespace, self._root = client, namespace, root
        self._folder = root / FOLDER

    def paths(self) -> list[str]:
        files = (each for each in self._folder.rglob("*.md") if _is_sidecar(each))
        return sorted(file.relative_to(self._folder).as_posix()[: -len(".md")] for file in files)

    def write(self, path: str, budget: int | None) -> str:
        """Write or refresh one, or remove it if its file is gone. Return what was done."""
        file, stored = self._file(path), self._stored(path)
        if not (self._root / path).is_file():
            if stored is None:
                raise Invalid(f"{path} is not a file of this repository.")
            file.unlink()
            return "removed"
        budget = _budget_in(stored) if budget is None else budget
        wanted = _rendered(self._briefing(path, budget), budget)
        if wanted == stored:
            return "unchanged"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(wanted, encoding="utf-8", newline="\n")
        return "written"

    def fault(self, path: str) -> str | None:
        """Say why the sidecar is outdated, if it is."""
        stored = self._stored(path)
        if stored is None:
            return "it has no sidecar"
        if not (self._root / path).is_file():
            return "the file is gone"
        briefing = self._briefing(path, _budget_in(stored))
        if briefing.digest and not has_digest(self._root / path, briefing.digest):
            return "the file has changed since `teamlore import code`"
        is_same = _rendered(briefing, _budget_in(stored)) == stored
        return None if is_same else "its briefing has changed"

    def _briefing(self, path: str, budget: int | None) -> Briefing:
        return self._client.why(self._namespace, f"./{path}", budget=budget, shared_only=True)

    def _file(self, path: str) -> Path:
        file = self._folder / f"{path}.md"
        # Neither `..` nor a link that the repository holds may lead a write elsewhere.
        if not file.resolve().is_relative_to(self._root.resolve() / FOLDER):
            raise Invalid(f"The sidecar of {path} would lie outside {FOLDER}.")
        return file

    def _stored(self, path: str) -> str | None:
        file = self._file(path)
        if not file.is_file():
            return None
        if not _is_sidecar(file):
            raise Invalid(f"{file} was not written by `teamlore why`. Move it away first.")
        return decode_text(file.read_bytes(), str(file))


def _is_sidecar(file: Path) -> bool:
    try:
        return decode_text(file.read_bytes()).startswith(_HEADER.partition("{")[0])
    except (OSError, Invalid):
        return False


def _budget_in(stored: str | None) -> int | None:
    given = _BUDGET.match(stored or "")
    return int(given[1]) if given else None


def _rendered(briefing: Briefing, budget: int | None) -> str:
    """The fence keeps notes from being read as Markdown. No line of a briefing can close it."""
    header = _HEADER.format(budget="" if budget is None else f" --budget {budget}")
    return f"{header}\n\n```text\n{briefing.text or 'Nothing is known of this file.'}\n```\n"
