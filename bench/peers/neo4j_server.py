"""A Neo4j for Graphiti, of the product's release and with the product's memory settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console

from bench.peers.processes import is_listening
from teamlore_core.settings import Settings
from teamlore_deploy.data_folder import DataFolder
from teamlore_deploy.embedded import neo4j_child
from teamlore_deploy.ports import LOOPBACK, free_ports
from teamlore_deploy.programs import Programs
from teamlore_deploy.supervisor import Supervisor


@contextmanager
def running_neo4j(data: Path) -> Iterator[dict[str, str]]:
    """Yield the variables that tell a script how to reach it."""
    console = Console(stderr=True, markup=False, highlight=False)
    settings, folder = Settings(), DataFolder(data)
    with folder.claimed():
        supervisor = Supervisor(folder, console.print)
        try:
            supervisor.stop_leftovers()
            [port] = free_ports(1)
            programs = Programs(settings.cache_folder, console)
            supervisor.start(neo4j_child(folder, folder.neo4j, programs, settings, port))
            supervisor.watch_until(lambda: is_listening(port))
            yield {
                "NEO4J_URI": f"bolt://{LOOPBACK}:{port}",
                "NEO4J_PASSWORD": folder.password("neo4j"),
            }
        finally:
            supervisor.stop()
