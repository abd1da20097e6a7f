"""Imports files and folders of logs, once or as they grow."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from teamlore.agents.transcripts import logs
from teamlore.agents.transcripts.capture import Project, retire_overruled, spool_new
from teamlore.agents.transcripts.distiller import Distilled, distil
from teamlore.local.git import repository_root
from teamlore.local.project import find_namespace
from teamlore.local.spool import Spool
from teamlore.sdk.client import Client
from teamlore_core.errors import Invalid, Unavailable
from teamlore_core.models.jobs import Job
from teamlore_core.names import name_key

_EVENTS_TO_FIND_FOLDER = 50
_namespace_of = cache(find_namespace)


@dataclass
class Outcome:
    """`skipped` logs are not known to be this project's. `withdrawn` counts retired choices."""

    namespace: str
    logs: list[str] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    withdrawn: int = 0
    skipped: list[str] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)
    delayed_by: str | None = None

    @property
    def has_errors(self) -> bool:
        has_failed = any(job.errors or job.state != "completed" for job in self.jobs)
        return bool(self.unreadable or self.refused or self.delayed_by or has_failed)


@dataclass
class Import:
    """Each pass reads the logs that have changed since the one before.

    The logs of the project in the folder `here` are taken even if it has another namespace.
    """

    paths: Sequence[Path]
    root: Path
    namespace: str
    task: str | None = None
    of_any_project: bool = False
    here: Path | None = None
    follows: bool = False
    _sizes: dict[Path, int] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for path in self.paths:
            if not path.exists():
                raise Invalid(f"{path} does not exist.")

    def preview(self) -> Outcome:
        outcome = Outcome(self.namespace)
        for distilled, _ in self._changed(outcome):
            outcome.notes += [note.as_item(self.task) for note in distilled.notes]
        return outcome

    def send(self, client: Client) -> Outcome:
        outcome = Outcome(self.namespace)
        project = Project(client.url, self.namespace, self.root, self.task)
        for distilled, has_grown in self._changed(outcome):
            new = spool_new(distilled, project, is_live=has_grown)
            outcome.notes += [note.as_item(self.task) for note in new]
        # A person who asks once should not wait for the breaker, or for the refused.
        replayed = Spool(client.url).replay(client, insist=not self.follows)
        outcome.refused = list(dict.fromkeys(replayed.refusals))
        outcome.delayed_by = str(replayed.stopped_by) if replayed.stopped_by else None
        try:
            outcome.jobs = [client.wait(r["job_id"]) for r in replayed.replies if "job_id" in r]
            outcome.withdrawn = retire_overruled(client, self.namespace)
        except (Unavailable, TimeoutError) as error:
            outcome.delayed_by = str(error)
        return outcome

    def _changed(self, outcome: Outcome) -> Iterator[tuple[Distilled, bool]]:
        """Yield each log's notes, and whether it has grown while we watched."""
        for file, size in self._files():
            earlier, self._sizes[file] = self._sizes.get(file), size
            if size == earlier:
                continue
            try:
                log = logs.read_log(file)
                if not self._is_ours(log):
                    outcome.skipped.append(str(file))
                    continue
                final, parents = not self.follows, logs.parent_prompts(log)
                distilled = distil(log, self.root, final=final, parents=parents)
            except Invalid as error:
                is_expected = file not in self.paths or (self.follows and not size)
                if not (is_expected and isinstance(error, logs.NotALog)):
                    outcome.unreadable[str(file)] = str(error)
                continue
            outcome.logs.append(str(file))
            yield distilled, earlier is not None
        if not (self.follows or outcome.logs or outcome.skipped or outcome.unreadable):
            raise logs.no_logs_error(self.paths)

    def _files(self) -> Iterator[tuple[Path, int]]:
        for path in self.paths:
            for file in logs.possible_logs(path) if path.is_dir() else [path]:
                with suppress(FileNotFoundError):
                    yield file, file.stat().st_size

    def _is_ours(self, log: logs.Log) -> bool:
        """A tool keeps every project's logs in one folder, and another's must not be shared."""
        if self.of_any_project:
            return True
        cwd = next((event.cwd for event in islice(log, _EVENTS_TO_FIND_FOLDER) if event.cwd), None)
        if log.tool == "aider":  # It names no folder, but is kept in its project.
            folder = log.path.resolve().parent
            return self._is_our_folder(folder) or (
                log.path in self.paths and not _namespace_of(folder)
            )
        if cwd is None or "\0" in cwd or not Path(cwd).is_absolute():
            return log.path in self.paths
        folder = Path(os.path.realpath(cwd))
        if os.path.isdir(folder):  # noqa: PTH112 (it raises no error)
            return self._is_our_folder(folder)
        # A folder that is gone, such as a worktree, still tells by the repository that held it.
        above = next(filter(os.path.isdir, folder.parents), None)
        if above and _namespace_of(above):
            return self._is_our_folder(above)
        return log.path in self.paths

    def _is_our_folder(self, folder: Path) -> bool:
        own = _namespace_of(folder)
        if own and name_key(own) == name_key(self.namespace):
            return True
        if self.here is None or own != _namespace_of(self.here):
            return False
        return own is not None or (repository_root(folder) or folder) == self.root
