"""Loads a model: picks its revision and its runtime, and converts it the first time."""

import logging
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from teamlore_core.errors import Misconfigured
from teamlore_core.settings import NO_MODEL, Settings
from teamlore_engine.inference.model import Model, ModelKind
from teamlore_engine.inference.onnx_model import MODEL_FILE, REASON_FILE, OnnxModel
from teamlore_engine.inference.torch_model import TorchModel
from teamlore_graph.keys import derived_key

# The commit of each default model, past or present, since a name can come to mean other weights.
PINNED = {
    "ibm-granite/granite-embedding-small-english-r2": "2ab6fa8ea2d674564defd37171ae19079b864b33",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "cross-encoder/nli-deberta-v3-xsmall": "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
_RETRY_SECONDS = 300

_log = logging.getLogger(__name__)


def load_model(
    kind: ModelKind, name: str, settings: Settings, revision: str | None = None
) -> Model:
    """Load that commit of the model, by default the pinned one."""
    revision = revision or PINNED.get(name)
    if settings.runtime == "torch" or (settings.runtime == "auto" and _has_gpu()):
        return TorchModel(kind, name, revision=revision)
    folder = converted(kind, name, revision, settings.cache_folder / "models")
    if (folder / MODEL_FILE).exists():
        return OnnxModel(folder, kind)
    _log.warning("%s runs on torch, which is slower; %s says why", name, folder / REASON_FILE)
    return TorchModel(kind, name, revision=revision)


def revision_of(name: str) -> str | None:
    """Return the pinned commit, else the one that is cached here, else the hub's latest.

    A folder has none, and neither has a model that cannot be found: loading it says why.
    """
    if Path(name).is_dir():
        return None
    if name in PINNED:
        return PINNED[name]
    from huggingface_hub import hf_hub_download

    repository = name if "/" in name else f"sentence-transformers/{name}"
    for is_cached in (True, False):
        try:
            # The cache keeps a commit's files in a folder named for it.
            file = hf_hub_download(repository, "config.json", local_files_only=is_cached)
        except Exception:  # Of many kinds, from the disk, the hub and its HTTP library.
            continue
        return Path(file).parent.name
    return None


class LazyModel:
    """A model that the server can do without. It is loaded when first needed."""

    def __init__(self, kind: ModelKind, name: str, settings: Settings) -> None:
        self._load = partial(load_model, kind, name, settings)
        self._model: Model | None = None
        self._failure = "", -float(_RETRY_SECONDS)
        self._loading = threading.Lock()
        self._waits_until = 0.0

    def get(self) -> Model:
        """Return the model, or raise Misconfigured. A failure is remembered for a while."""
        with self._loading:
            reason, failed_at = self._failure
            if self._model is None and time.monotonic() - failed_at < _RETRY_SECONDS:
                raise Misconfigured(reason)
            try:
                self._model = self._model or self._load()
            except Misconfigured as error:
                self._failure = str(error), time.monotonic()
                raise
            return self._model

    def get_within(self, seconds: float) -> Model | None:
        """Load it in the background. Callers wait only for the first `seconds` of that."""
        if self._model is None:
            if not self._loading.locked():
                self._waits_until = time.monotonic() + seconds
                loader = threading.Thread(target=self._load_quietly, daemon=True)
                loader.start()
                loader.join(seconds)
            elif self._loading.acquire(timeout=max(0, self._waits_until - time.monotonic())):
                self._loading.release()
        return self._model

    def _load_quietly(self) -> None:
        with suppress(Misconfigured):  # `get` gives the reason to whoever asks next.
            self.get()


def optional_model(
    name: str, settings: Settings, kind: ModelKind = "CrossEncoder"
) -> LazyModel | None:
    return None if name == NO_MODEL else LazyModel(kind, name, settings)


def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):  # Spares importing torch just to ask.
        return False
    import torch

    return bool(torch.cuda.is_available())


def converted(kind: ModelKind, name: str, revision: str | None, cache: Path) -> Path:
    """Return the folder of the converted model, converting it if no process has yet."""
    # A local folder has no revision, and can change under its name.
    files = sorted(Path(name).rglob("*")) if Path(name).is_dir() else []
    weights = revision or [file.stat().st_mtime_ns for file in files]
    key = derived_key(kind, name, version("onnxruntime"), weights)
    folder = cache / f"{re.sub(r'[^A-Za-z0-9.]+', '-', name)[-60:].strip('-')}-{key[:8]}"
    if folder.exists():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            _convert(kind, name, revision, folder)
    return folder


def _convert(kind: ModelKind, name: str, revision: str | None, folder: Path) -> None:
    """Run the export in a process of its own, keeping its libraries' output off the console."""
    draft = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    _log.warning("Converting %s for this processor; this happens once", name)
    command = [sys.executable, "-P", "-m", "teamlore_engine.inference.onnx_export"]
    command += [kind, name, revision or "", str(draft)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        reason = f"Converting {name} failed with status {done.returncode}. {last_line}".strip()
        if (draft / REASON_FILE).exists():
            reason = (draft / REASON_FILE).read_text("utf-8")
        shutil.rmtree(draft)
        raise Misconfigured(reason)
    draft.rename(folder)
