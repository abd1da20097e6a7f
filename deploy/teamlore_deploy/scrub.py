"""`teamlore scrub`: copies what is live into a new Neo4j, since Neo4j never wipes what it deletes.

The old store stays in place until the new one is whole, so the command may be cut short anywhere.
"""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import Settings
from teamlore_deploy.data_folder import DataFolder
from teamlore_deploy.embedded import neo4j_child
from teamlore_deploy.ports import LOOPBACK, free_ports
from teamlore_deploy.programs import Programs
from teamlore_deploy.supervisor import Supervisor
from teamlore_graph import disk
from teamlore_graph.archives import files, schedule, snapshots
from teamlore_graph.database import Database
from teamlore_graph.store.namespaces import purge_deleted

# Room for the snapshot, the new store and its transaction log, in multiples of the old store.
_SPACE_FACTOR = 3


@dataclass(frozen=True)
class Outcome:
    backups_kept: list[str]
    backups_deleted: list[str]

    def report(self) -> str:
        lines = ["The store's files now hold nothing that was forgotten. Start the server again."]
        if self.backups_deleted:
            lines += ["Deleted these backups; the next is due at once:"]
            lines += [f"  {file}" for file in self.backups_deleted]
        if self.backups_kept:
            lines += ["These backups may still hold it. Delete them, or pass --delete-backups:"]
            lines += [f"  {file}" for file in self.backups_kept]
        return "\n".join([*lines, "Backups and exports that you made yourself were not touched."])


def scrub(settings: Settings, data: Path, *, delete_backups: bool) -> Outcome:
    if settings.neo4j_uri:
        raise Misconfigured(
            "TEAMLORE_NEO4J_URI is set, and only the store of `teamlore serve` can be scrubbed. "
            "Take a backup, restore it into an empty Neo4j with --keep-tokens, and delete the old."
        )
    folder = DataFolder(data)
    if not folder.neo4j.is_dir():
        raise Misconfigured(f"There is no store in {folder.path}. Pass --data.")
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with folder.claimed():
        Supervisor(folder, console.print).stop_leftovers()
        folder.clear_staging()
        _require_scrubbable(folder)
        try:
            programs = Programs(settings.cache_folder, console)
            _build_new_store(folder, programs, settings, delete_backups)
            folder.replace_store()
        except OSError as error:
            raise Misconfigured(f"The store was not scrubbed: {error}.") from None
        finally:
            folder.clear_staging()
        backups = files.backups_in(Path(settings.backup_dir or folder.backups).expanduser())
        if not delete_backups:
            return Outcome(backups_kept=list(map(str, backups)), backups_deleted=[])
        for file in backups:
            file.unlink()
        return Outcome(backups_kept=[], backups_deleted=list(map(str, backups)))


def _require_scrubbable(folder: DataFolder) -> None:
    if folder.store.is_symlink() or not folder.store.is_dir():
        raise Misconfigured(f"{folder.store} is missing or a link, so it cannot be replaced.")
    size = sum(file.stat().st_size for file in folder.store.rglob("*"))
    needed = _SPACE_FACTOR * size // 2**20 + disk.RESERVE_MB
    if (free := disk.free_mb(folder.neo4j)) < needed:
        raise Misconfigured(f"Scrubbing needs {needed} MB, and {folder.neo4j} has {free} MB free.")


def _build_new_store(
    folder: DataFolder, programs: Programs, settings: Settings, is_backup_due: bool
) -> None:
    folder.staging.mkdir(mode=0o700)
    copy = folder.staging / f"copy{files.SUFFIX}"
    programs.console.print("Copying what is live")
    with _running_neo4j(folder, folder.neo4j, programs, settings) as database:
        purge_deleted(database)
        view = database.unscoped
        expected = snapshots.census(view)
        snapshots.write(view, copy)
    programs.console.print("Loading it into new files")
    with _running_neo4j(folder, folder.staging, programs, settings) as database:
        view = database.unscoped
        snapshots.load(view, copy)
        if snapshots.census(view) != expected:
            raise Misconfigured("The new store differs from the old, which was left in place.")
        if is_backup_due:
            schedule.reset(view)


@contextmanager
def _running_neo4j(
    folder: DataFolder, home: Path, programs: Programs, settings: Settings
) -> Iterator[Database]:
    (port,) = free_ports(1)
    login = {"neo4j_user": "neo4j", "neo4j_password": folder.password("neo4j")}
    supervisor = Supervisor(folder, programs.console.print)
    try:
        supervisor.start(neo4j_child(folder, home, programs, settings, port))
        uri = f"bolt://{LOOPBACK}:{port}"
        with closing(Database(replace(settings, neo4j_uri=uri, **login))) as database:
            supervisor.watch_until(database.is_up)
            yield database
    finally:
        supervisor.stop()
