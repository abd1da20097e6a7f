"""Runs a peer product on a workload, in an environment of its own."""

import json
import os
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from bench.peers.environment import peers_python, spacy_model
from bench.peers.exchange import Answers, Exchange, Workload
from bench.peers.neo4j_server import running_neo4j

__all__ = ["Answers", "Workload", "run"]

_QUIET = {
    "MEM0_TELEMETRY": "false",
    "GRAPHITI_TELEMETRY_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "PYTHON_DOTENV_DISABLED": "1",
}


def run(
    peer: Literal["mem0", "graphiti"], workload: Workload, folder: Path, limit: int = 10
) -> Answers:
    """Load the items, unless `folder` already holds them, and time each query."""
    python = peers_python()
    exchange = Exchange(folder.absolute() / peer)
    exchange.write_workload(workload, limit)
    if not exchange.holds(workload):
        exchange.marker.unlink(missing_ok=True)
        if exchange.store.exists():
            shutil.rmtree(exchange.store)

    variables = {**os.environ, **_QUIET, "PYTHONPATH": ""}
    if peer == "mem0":
        variables |= {"MEM0_DIR": str(exchange.store), "PYTHONPATH": str(spacy_model())}
    script = Path(__file__).with_name(f"run_{peer}.py")
    with running_neo4j(exchange.store) if peer == "graphiti" else nullcontext({}) as server:
        subprocess.run([python, script, exchange.folder], env=variables | server, check=True)
    return Answers(**json.loads(exchange.answers.read_text()))
