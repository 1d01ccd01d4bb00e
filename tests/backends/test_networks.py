"""Graphs on the device against ONNX Runtime."""

from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from flatleaf_test_models import offer_model

from backends.gpu import needs_adapter, shared_backend
from flatleaf import ModelUnavailable
from flatleaf.usage import metered
from flatleaf_backends.conformance import REFERENCE
from flatleaf_backends.cpu.int8 import with_rounded_weights
from flatleaf_plugins import weights

pytestmark = needs_adapter
SHIPPED = sorted(Path(weights.__file__).parent.glob("*.onnx"))

# Each is a graph's body, the shapes of its random constants, and its fixed ones.
GRAPHS = {
    "strided and dilated": (
        "y = Conv <strides = [2, 1], dilations = [1, 2], pads = [1, 0, 2, 3]> (x, k, b)",
        {"k": (70, 6, 3, 2), "b": (70,)},
    ),
    "grouped": ("y = Conv <group = 2, pads = [1, 1, 1, 1]> (x, k)", {"k": (10, 3, 3, 3)}),
    "depthwise": (
        'c = Conv <group = 6, auto_pad = "SAME_LOWER"> (x, k) y = HardSwish(c)',
        {"k": (6, 1, 2, 4)},
    ),
    "transposed": (
        "y = ConvTranspose <strides = [2, 3], pads = [1, 0, 1, 1], output_padding = [1, 0]> (x, k)",
        {"k": (6, 5, 4, 3)},
    ),
    "pooled": (
        """m = MaxPool <kernel_shape = [2, 3], pads = [0, 1, 1, 1]> (x)
        y = AveragePool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]> (m)""",
        {},
    ),
    "a tensor that is both used and given out": (
        "z = Conv(x, k) r = Relu(z) y = Add(r, z)",
        {"k": (9, 6, 1, 1)},
    ),
    "a constant after an activation": (
        "c = Conv(x, k) r = Sigmoid(c) m = Mul(r, g) y = Sub(m, g)",
        {"k": (5, 6, 1, 1), "g": (5, 1, 1)},
    ),
    "gated and joined": (
        """m = GlobalAveragePool(x) s = HardSigmoid(m) g = Mul(s, x) c = Conv(x, k)
        j = Concat <axis = 1> (c, g, x) y = Softmax <axis = 1> (j)""",
        {"k": (3, 6, 1, 1)},
    ),
    "a classifier's head": (
        "m = GlobalAveragePool(x) f = Flatten(m) p = MatMul(f, k) y = Add(p, b)",
        {"k": (6, 13), "b": (13,)},
    ),
    "rounded": (
        """u = Constant <value = float {0.25}> () o = Constant <value = uint8 {3}> ()
        q = QuantizeLinear(x, u, o) y = DequantizeLinear(q, u, o)""",
        {},
    ),
    "grouped and quantised": (
        """u = Constant <value = float {0.25}> () o = Constant <value = uint8 {30}> ()
        w = Constant <value = int8[2, 3, 1, 1] {1, -2, 3, 4, 5, -6}> ()
        q = QuantizeLinear(x, u, o) d = DequantizeLinear(q, u, o) k = DequantizeLinear(w, u)
        c = Conv <group = 2> (d, k) r = QuantizeLinear(c, u, o) y = DequantizeLinear(r, u, o)""",
        {},
    ),
    "recurrent": (
        """t = Transpose <perm = [3, 0, 2, 1]> (x) a = Constant <value = int64[3] {0, -1, 6}> ()
        r = Reshape(t, a) h = LSTM <hidden_size = 8, direction = "bidirectional"> (r, e, l, b)
        u = Transpose <perm = [2, 1, 3, 0]> (h) c = Constant <value = int64[4] {0, 16, 1, -1}> ()
        v = Reshape(u, c) y = Transpose <perm = [2, 1, 0, 3]> (v)""",
        {"e": (2, 32, 6), "l": (2, 32, 8), "b": (2, 64)},
    ),
}
BEYOND = {
    "an unknown operator": ("y = Cos(x)", {}),
    "rows and columns swapped": (
        "t = Transpose <perm = [0, 1, 3, 2]> (x) y = Conv(t, k)",
        {"k": (4, 6, 1, 3)},
    ),
    "a softmax along the rows": ("y = Softmax <axis = 3> (x)", {}),
    "a number taken from the input's size": (
        """s = Shape <start = 3> (x) f = Cast <to = 1> (s) y = Mul(x, f)""",
        {},
    ),
}


def saved(folder, body, shapes):
    outputs = "float[] y, float[] z" if body.startswith("z =") else "float[] y"
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 17]>
        graph (float[n, 6, height, width] x) => ({outputs}) {{ {body} }}"""
    )
    for name, shape in shapes.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(noise(*shape) / 2, name))
    onnx.save(model, folder / "graph.onnx")
    return folder / "graph.onnx"


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def print_sample(channels, height, width):
    """From 0 to 255."""
    pixels = np.full((height, width), 235, np.uint8)
    cv2.putText(pixels, "Total 42.50", (4, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 20, 2)
    return np.tile(pixels.astype(np.float32), (1, channels, 1, 1))


def compare(path, batches, tolerance, backend=None):
    """The tolerance is a share of each output's largest value. Gives the device's usage."""
    backend = backend or shared_backend()
    with metered() as usage:
        results = backend.infer(backend.network(path), np.asarray, batches)
    for batch, outputs in zip(batches, results, strict=True):
        for found, expected in zip(outputs, REFERENCE.network(path)(batch), strict=True):
            most = tolerance * max(1, np.abs(expected).max())
            np.testing.assert_allclose(found, expected, rtol=0, atol=most, strict=True)
    return usage


@pytest.mark.parametrize("name", GRAPHS)
def test_operators_match_on_pictures_of_different_sizes(name, tmp_path):
    batches = [noise(1, 6, 7, 19), noise(1, 6, 1, 1), noise(1, 6, 12, 5)]
    assert not compare(saved(tmp_path, *GRAPHS[name]), batches, 1e-5).fell_back


@pytest.mark.parametrize("name", BEYOND)
def test_a_graph_beyond_the_shaders_runs_on_the_cpu_and_says_so(name, tmp_path, caplog):
    usage = compare(saved(tmp_path, *BEYOND[name]), [noise(1, 6, 5, 5)], 0)
    assert (usage.fell_back, usage.dispatches) == (True, 0)
    assert "graph.onnx runs on the CPU" in caplog.text


def test_many_pictures_cost_no_more_dispatches_than_one(tmp_path):
    path = saved(tmp_path, *GRAPHS["gated and joined"])
    many = [noise(1 + width % 3, 6, 4, width) for width in range(1, 40)]
    assert compare(path, many, 1e-5).dispatches == compare(path, many[:1], 1e-5).dispatches


def test_a_batch_beyond_one_buffer_takes_several_passes(tmp_path):
    path, small = saved(tmp_path, *GRAPHS["grouped"]), shared_backend(buffer_mib=0.009)
    usage = compare(path, [noise(7, 6, 8, 9), noise(1, 6, 3, 3)], 1e-5, backend=small)
    assert not usage.fell_back
    assert compare(path, [noise(1, 6, 40, 40)], 1e-5, backend=small).fell_back


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_our_networks_match(path):
    graph = onnx.load(path).graph
    channels = graph.input[0].type.tensor_type.shape.dim[1].dim_value
    batches = [print_sample(channels, 64, 160), print_sample(channels, 96, 128)]
    if path.stem == "reader":
        batches = [batch / 128 - 1 for batch in batches]
    assert not compare(path, batches, 2e-4).fell_back


@pytest.mark.parametrize(("model", "height"), [("det", 64), ("rec", 48)])
def test_ppocr_matches(model, height):
    path = offer_model(f"PP-OCRv6_small_{model}_onnx") / "inference.onnx"
    batches = [print_sample(3, height, width) / 128 - 1 for width in (96, 32)]
    assert not compare(path, batches, 2e-4).fell_back


def test_reduced_precision_is_16_bits_with_the_weights_that_the_cpu_rounds(tmp_path):
    path = offer_model("PP-OCRv6_small_rec_onnx") / "inference.onnx"
    onnx.save(with_rounded_weights(onnx.load(path)), tmp_path / "rounded.onnx")
    batch = print_sample(3, 48, 96) / 128 - 1
    (found,) = shared_backend().network(path, "reduced")(batch)
    (expected,) = REFERENCE.network(tmp_path / "rounded.onnx")(batch)
    np.testing.assert_allclose(found, expected, atol=0.05, strict=True)


def test_a_damaged_file_is_reported(tmp_path):
    (tmp_path / "bad.onnx").write_bytes(b"no graph")
    with pytest.raises(ModelUnavailable, match=r"bad\.onnx"):
        shared_backend().network(tmp_path / "bad.onnx")
