"""Converts a model for ONNX Runtime: the arguments are its kind, name and revision, and a folder.

It runs as a process of its own, so that torch's memory goes back to the system afterwards. If no
conversion agrees with the original, the folder is left without a model, and torch is used.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

from teamlore_core.errors import Misconfigured
from teamlore_engine.inference.model import PROBES, Inputs, ModelKind
from teamlore_engine.inference.onnx_model import (
    DESCRIPTION_FILE,
    MODEL_FILE,
    REASON_FILE,
    TOKENIZER_FILE,
    OnnxModel,
)
from teamlore_engine.inference.smoothing import smooth
from teamlore_engine.inference.torch_model import TorchModel

# The error that a conversion may add, as a share of how much the model's outputs vary.
_TOLERANCE = 0.15
_EXPORTED, _SMOOTHED, _WEIGHTS = "exported.onnx", "smoothed.onnx", "weights.bin"


class _Traceable(torch.nn.Module):  # type: ignore[misc]
    """The whole pipeline, pooling included, as a function of the tokenizer's tensors."""

    def __init__(self, original: TorchModel, names: list[str]) -> None:
        super().__init__()
        self.kind, self.model, self.names = original.kind, original.model, names
        self.pair_states = original.pair_states

    def forward(self, *tensors: Any) -> Any:
        features = dict(zip(self.names, tensors, strict=True))
        if self.kind == "PairEncoder":
            return self.pair_states(features)
        if self.kind == "CrossEncoder":
            return self.model.model(**features).logits
        return torch.nn.functional.normalize(self.model(features)["sentence_embedding"], dim=1)


def convert(kind: ModelKind, name: str, revision: str | None, folder: Path) -> None:
    original = TorchModel(
        kind, name, revision=revision, device="cpu", model_kwargs={"attn_implementation": "eager"}
    )
    probes = _probes(kind)
    expected = original.run(probes)
    reason = "No conversion gave the same outputs."
    try:
        (folder / DESCRIPTION_FILE).write_bytes(msgspec.json.encode(original.description))
        original.model.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
        for _ in _conversions(original, folder):
            outputs = OnnxModel(folder, kind).run(probes)
            if _error(kind, expected, outputs) <= _TOLERANCE:
                _set_weights_apart(folder / MODEL_FILE)
                return
    except Exception as error:  # Any architecture may come here, and not all can be traced.
        reason = repr(error)
    finally:
        for draft in (_EXPORTED, _SMOOTHED):
            (folder / draft).unlink(missing_ok=True)
    (folder / MODEL_FILE).unlink(missing_ok=True)
    (folder / REASON_FILE).write_text(reason, encoding="utf-8")


def _set_weights_apart(file: Path) -> None:
    """ONNX Runtime maps such weights, so processes share them, and unused words cost no memory."""
    onnx.save(onnx.load(file), file, save_as_external_data=True, location=_WEIGHTS)
    shutil.copymode(file, file.with_name(_WEIGHTS))  # Or only its owner could read it.


def _conversions(original: TorchModel, folder: Path) -> Iterator[None]:
    """Write ever more faithful conversions to the folder, starting with the fastest."""
    exported = folder / _EXPORTED
    tokenizer, config = original.model.tokenizer, original.model[0].auto_model.config
    sample = tokenizer(
        ["a short text", "and one that is longer"], padding=True, return_tensors="pt"
    )
    names = list(sample)
    torch.onnx.export(
        _Traceable(original, names).eval(),
        tuple(sample.values()),
        str(exported),
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names} | {"output": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )
    if config.model_type == "bert":
        fused = optimize_model(
            str(exported), "bert", config.num_attention_heads, config.hidden_size, opt_level=0
        )
        fused.save_model_to_file(str(exported))
    yield from _quantizations(exported, folder / MODEL_FILE)
    text = " ".join(text for pair in PROBES for text in pair)
    smooth(exported, folder / _SMOOTHED, tokenizer([text], truncation=True, return_tensors="np"))
    yield from _quantizations(folder / _SMOOTHED, folder / MODEL_FILE)
    exported.replace(folder / MODEL_FILE)
    yield


def _quantizations(source: Path, target: Path) -> Iterator[None]:
    # Seven bits keep processors without VNNI from overflowing.
    for seven_bits in (False, True):
        quantize_dynamic(
            source,
            target,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=seven_bits,
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        yield


def _probes(kind: ModelKind) -> Inputs:
    long_text = " ".join(statement for _, statement in PROBES[:8])
    if kind == "SentenceTransformer":
        return [*(text for pair in PROBES for text in pair), long_text]
    mismatched = [(PROBES[at - 1][1], statement) for at, (_, statement) in enumerate(PROBES)]
    return [*PROBES, *mismatched, (PROBES[0][0], long_text)]


def _error(kind: ModelKind, expected: Any, outputs: Any) -> float:
    if kind == "SentenceTransformer":  # What matters of vectors is the cosines between them.
        pairs = np.triu_indices(len(expected), 1)
        expected, outputs = (expected @ expected.T)[pairs], (outputs @ expected.T)[pairs]
    return float(np.std(expected - outputs) / np.std(expected))


if __name__ == "__main__":
    try:
        convert(cast(ModelKind, sys.argv[1]), sys.argv[2], sys.argv[3] or None, Path(sys.argv[4]))
    except Misconfigured as refusal:
        Path(sys.argv[4], REASON_FILE).write_text(str(refusal), encoding="utf-8")
        sys.exit(1)
