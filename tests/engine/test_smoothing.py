import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from teamlore_engine.inference.smoothing import smooth


def test_one_outsized_channel_no_longer_drowns_the_others_in_eight_bits(tmp_path):
    # Only after `teamlore_engine.inference` has turned its telemetry off.
    from onnxruntime import InferenceSession
    from onnxruntime.quantization import quantize_dynamic

    random = np.random.default_rng(0)
    inputs, weights = (random.normal(size=(64, 64)).astype("f4") for _ in range(2))
    inputs[:, 0] *= 1000
    weights[0] /= 1000
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [64, 64]) for name in "xy")
    product = helper.make_node("MatMul", ["x", "w"], ["y"])
    graph = helper.make_graph([product], "g", [x], [y], [numpy_helper.from_array(weights, "w")])
    plain, smoothed, small = (tmp_path / name for name in ("plain", "smoothed", "small"))
    onnx.save(
        helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), plain
    )

    def error_of(file):
        (outputs,) = InferenceSession(file).run(None, {"x": inputs})
        return np.std(outputs - inputs @ weights) / np.std(inputs @ weights)

    def error_in_eight_bits(file):
        quantize_dynamic(file, small, reduce_range=True)
        return error_of(small)

    smooth(plain, smoothed, {"x": inputs})
    assert error_of(smoothed) < 1e-5
    assert error_in_eight_bits(smoothed) < 0.05 < 0.5 < error_in_eight_bits(plain)
