"""Hindsight's API with no LLM, in its fastest sound set-up."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tokenizers import Tokenizer

from bench.peers.environment import python_for
from bench.peers.processes import is_listening, running
from teamlore_deploy.ports import LOOPBACK, free_ports

_SETTINGS = {
    "HOST": LOOPBACK,
    "LLM_PROVIDER": "none",
    # With only the reranker off, the graph's results crowd out better ones.
    "ENABLE_RERANKING": "false",
    "RERANKER_PROVIDER": "rrf",
    "ENABLE_GRAPH_RETRIEVAL": "false",
    # No peer's memories have dates, so looking for one in each query would only cost time.
    "ENABLE_TEMPORAL_RETRIEVAL": "false",
    # Only a connection pooler needs this round trip.
    "DB_SESSION_SETUP_ON_ACQUIRE": "false",
    "OTEL_TRACES_ENABLED": "false",
    "LOG_LEVEL": "warning",
}


@contextmanager
def running_hindsight(
    store: Path, variables: dict[str, str], model: Path | None
) -> Iterator[tuple[int, int]]:
    """Yield its port and process id. Given the folder of an ONNX model, it embeds by itself."""
    [port] = free_ports(1)
    settings = _SETTINGS | {"PORT": port, "DATABASE_URL": variables["POSTGRES_URL"]}
    if model:
        described = json.loads((model / "description.json").read_text())
        settings |= {
            "EMBEDDINGS_PROVIDER": "onnx",
            "EMBEDDINGS_ONNX_MODEL_PATH": model / "model.onnx",
            "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": _tokenizer(model, described["pad_id"], store),
            "EMBEDDINGS_ONNX_QUERY_PREFIX": described["query_prefix"],
        }
    else:
        settings |= {
            "EMBEDDINGS_PROVIDER": "openai",
            "EMBEDDINGS_OPENAI_BASE_URL": variables["EMBEDDINGS_URL"],
            "EMBEDDINGS_OPENAI_MODEL": "local",
            "EMBEDDINGS_OPENAI_API_KEY": "unused",
        }
    inherited = {k: v for k, v in variables.items() if not k.startswith("HINDSIGHT_")}
    environment = inherited | {f"HINDSIGHT_API_{k}": str(v) for k, v in settings.items()}
    command, log = [python_for("hindsight").with_name("hindsight-api")], store / "hindsight.log"
    with running(command, log, lambda: is_listening(port), env=environment, cwd=store) as pid:
        yield port, pid


def _tokenizer(model: Path, pad_id: int, store: Path) -> Path:
    """Return a folder with the model's tokenizer, as transformers wants to find it."""
    folder = store / "tokenizer"
    folder.mkdir(exist_ok=True)
    file = shutil.copy(model / "tokenizer.json", folder)
    pad = Tokenizer.from_file(file).id_to_token(pad_id)
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": pad}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder
