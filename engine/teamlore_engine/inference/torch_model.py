"""A model as sentence-transformers runs it."""

import logging
import re
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teamlore_core.errors import Misconfigured
from teamlore_core.text import clip
from teamlore_engine.inference.model import Description, Inputs, ModelKind

_E5 = re.compile(r"(?:^|[/_-])e5-(?:small|base|large)(?!.*instruct)", re.IGNORECASE)
# Attention takes time and memory by the square of the length, and no passage is longer than this.
_LONGEST_WINDOW = 512

_log = logging.getLogger(__name__)


class TorchModel:
    def __init__(self, kind: ModelKind, name: str, **options: Any) -> None:
        self.kind = kind
        # Some checkpoints hold 16-bit weights, which processors run slowly and ONNX cannot take.
        options["model_kwargs"] = {"dtype": "float32", **options.get("model_kwargs", {})}
        self.model = _load(kind, name, options)
        if not hasattr(getattr(self.model, "tokenizer", None), "pad_token_id"):
            raise Misconfigured(
                f"The model {name} is not a transformer. Teamlore cannot use static embeddings."
            )
        window = self.model.max_seq_length or _LONGEST_WINDOW
        self.model.max_seq_length = min(window, _LONGEST_WINDOW)
        self.description = _describe(kind, name, self.model)
        # The tokenizer keeps truncation settings between calls, so threads must take turns.
        self._lock = threading.Lock()

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        import torch

        with self._lock:
            if self.kind == "PairEncoder":
                outputs = np.concatenate([self._encode_pair(*pair) for pair in inputs])
            elif self.kind == "CrossEncoder":
                outputs = self.model.predict(
                    list(inputs), activation_fn=torch.nn.Identity(), show_progress_bar=False
                )
            else:
                outputs = self.model.encode(
                    list(inputs), prompt="", normalize_embeddings=True, show_progress_bar=False
                )
        return np.asarray(outputs, dtype=np.float32).reshape(len(inputs), -1)

    def pair_states(self, tensors: Mapping[str, Any]) -> Any:
        """Return the mean state of each text's tokens, in the three layers before the last."""
        import torch

        layers = self.model.model(**tensors, output_hidden_states=True).hidden_states[-4:-1]
        states = torch.stack(layers).mean(dim=0)
        is_end = tensors["input_ids"] == self.model.tokenizer.sep_token_id
        text = is_end.long().cumsum(dim=1)
        masks = [((text == each) & ~is_end).unsqueeze(2).float() for each in (0, 1)]
        return torch.cat([(states * mask).sum(dim=1) / mask.sum(dim=1) for mask in masks], dim=1)

    def _encode_pair(self, *pair: str) -> Any:
        import torch

        tensors = self.model.tokenizer(*pair, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            return self.pair_states(tensors.to(self.model.device)).cpu().numpy()

    def fits(self, text: str) -> bool:
        with self._lock:
            tokens = self.model.tokenizer(text, verbose=False)["input_ids"]
        return len(tokens) <= self.description.window


def _load(kind: ModelKind, name: str, options: dict[str, Any]) -> Any:
    """Load the model, asking the hub only if it is not here yet."""
    import sentence_transformers  # Takes seconds.
    import transformers

    load = getattr(sentence_transformers, "CrossEncoder" if kind == "PairEncoder" else kind)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        return load(name, local_files_only=True, **options)
    except (OSError, ValueError):
        _log.warning("Downloading %s; this happens once", name)
    try:
        return load(name, **options)
    except Exception as error:
        raise Misconfigured(
            f"The model {name} could not be loaded: {clip(str(error), 200)}"
        ) from error


def _describe(kind: ModelKind, name: str, model: Any) -> Description:
    description = Description(window=model.max_seq_length, pad_id=model.tokenizer.pad_token_id or 0)
    if kind != "SentenceTransformer":
        return description
    if _E5.search(name) and not model.prompts.get("query"):  # E5 needs these but does not say so.
        description.query_prefix, description.passage_prefix = "query: ", "passage: "
    else:
        description.query_prefix = model.prompts.get("query") or ""
        prefix = model.prompts.get("document") or model.prompts.get("passage")
        description.passage_prefix = prefix or ""
    return description
