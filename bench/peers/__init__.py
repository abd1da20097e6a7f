"""Runs a peer product on a workload, in an environment of its own."""

import json
import os
import shutil
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from bench.peers.embeddings_server import serving_embeddings
from bench.peers.environment import python_for, spacy_model
from bench.peers.exchange import Answers, Exchange, Workload
from bench.peers.hindsight_server import running_hindsight
from bench.peers.neo4j_server import running_neo4j
from bench.peers.postgres_server import running_postgres
from bench.peers.processes import gigabytes
from teamlore_deploy.ports import LOOPBACK
from teamlore_engine.embedding.embedder import Embedder

__all__ = ["NAMES", "Answers", "Workload", "load", "run"]

NAMES = ("mem0", "Hindsight", "Graphiti")
_QUIET = {
    "MEM0_TELEMETRY": "false",
    "GRAPHITI_TELEMETRY_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "HF_HUB_OFFLINE": "1",
    "PYTHON_DOTENV_DISABLED": "1",
    "PYTHONPATH": "",
    "no_proxy": LOOPBACK,
}


def load(name: str, workload: Workload, folder: Path, embedder: Embedder) -> float:
    """Load the items, unless `folder` already holds them, and return the seconds that it took."""
    started, exchange = time.monotonic(), Exchange(folder.resolve() / name.lower())
    if not exchange.holds(workload):
        exchange.marker.unlink(missing_ok=True)
        if exchange.store.exists():
            shutil.rmtree(exchange.store)
        _session(name.lower(), replace(workload, queries=[], warm_ups=[]), folder, embedder)
    return time.monotonic() - started


def run(
    name: str, workload: Workload, folder: Path, embedder: Embedder, own_model: Path | None = None
) -> Answers:
    """Time each query, on servers that have done no loading since they started.

    `own_model` is the folder of an ONNX model for Hindsight to run in place of `embedder`.
    """
    load(name, workload, folder, embedder)
    return _session(name.lower(), workload, folder, embedder, own_model)


def _session(
    peer: str, workload: Workload, folder: Path, embedder: Embedder, own_model: Path | None = None
) -> Answers:
    exchange = Exchange(folder.resolve() / peer)
    exchange.write_workload(workload)
    with serving_embeddings(embedder) as url:
        variables = {**os.environ, **_QUIET, "EMBEDDINGS_URL": url}
        if peer == "graphiti":
            with running_neo4j(exchange.store) as neo4j:
                return _run_script(peer, exchange, variables | neo4j)
        return _on_postgres(peer, exchange, variables, own_model)


def _on_postgres(
    peer: str, exchange: Exchange, variables: dict[str, str], own_model: Path | None
) -> Answers:
    with running_postgres(exchange.store) as postgres:
        variables = variables | {"POSTGRES_URL": postgres.url}
        scans = postgres.hnsw_scans()
        if peer == "mem0":
            variables |= {"MEM0_DIR": str(exchange.store), "PYTHONPATH": str(spacy_model())}
            answers = _run_script(peer, exchange, variables)
        else:
            with running_hindsight(exchange.store, variables, own_model) as (port, pid):
                answers = _run_script(peer, exchange, variables | {"PORT": str(port)})
                answers.figures |= {"api": gigabytes(pid), "postgres": gigabytes(postgres.pid)}
        answers.figures["hnsw_scans"] = postgres.hnsw_scans() - scans
    return answers


def _run_script(peer: str, exchange: Exchange, variables: dict[str, str]) -> Answers:
    script = Path(__file__).with_name(f"run_{peer}.py")
    subprocess.run([python_for(peer), script, exchange.folder], env=variables, check=True)
    return Answers(**json.loads(exchange.answers.read_text()))
