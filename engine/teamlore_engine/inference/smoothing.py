"""Evens out a converted model's activations, so that eight bits can hold them.

In some models, such as ModernBERT, a few channels are far larger than the rest, which quantisation
then rounds to zero. Dividing such a channel, and multiplying its weights by as much, leaves the
product as it was (SmoothQuant, Xiao et al. 2022).
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

_TINY = 1e-3


def smooth(source: Path, target: Path, sample: Mapping[str, Any]) -> None:
    """Write an equivalent model, going by the activations on the sample of inputs."""
    model = onnx.load(source)
    graph = model.graph
    weights = {each.name: each for each in graph.initializer if len(each.dims) == 2}
    products = [n for n in graph.node if n.op_type == "MatMul" and n.input[1] in weights]
    peaks = _peaks(model, [node.input[0] for node in products], sample)
    for node in products:
        weight, name = weights[node.input[1]], f"{node.output[0]}.smoothed"
        matrix = numpy_helper.to_array(weight)
        scales = np.sqrt(peaks[node.input[0]].clip(_TINY) / np.abs(matrix).max(axis=1).clip(_TINY))
        weight.CopyFrom(numpy_helper.from_array(matrix * scales[:, None], weight.name))
        graph.initializer.append(numpy_helper.from_array(1 / scales, f"{name}.by"))
        scaling = helper.make_node("Mul", [node.input[0], f"{name}.by"], [name])
        graph.node.insert(list(graph.node).index(node), scaling)
        node.input[0] = name
    onnx.save(model, target)


def _peaks(
    model: onnx.ModelProto, names: Sequence[str], sample: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the largest magnitude in each channel of the named activations."""
    names, outputs = sorted(set(names)), model.graph.output
    outputs.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    del outputs[-len(names) :]
    values = session.run(names, {each.name: sample[each.name] for each in session.get_inputs()})
    return {
        name: np.abs(value).reshape(-1, value.shape[-1]).max(axis=0)
        for name, value in zip(names, values, strict=True)
    }
