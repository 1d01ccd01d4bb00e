"""Make an exported network compute in 8 bits, which runs it two or three times as fast."""

from collections.abc import Iterable
from pathlib import Path

import onnx

import flatleaf_backends.cpu.network  # noqa: F401 (loads ONNX Runtime with its telemetry off)
from flatleaf.geometry import Array


class _Feed:
    """ONNX Runtime's `CalibrationDataReader`."""

    def __init__(self, batches: Iterable[Array]) -> None:
        self.inputs = ({"input": batch} for batch in batches)

    def get_next(self) -> dict[str, Array] | None:
        return next(self.inputs, None)


def quantise(path: Path, batches: Iterable[Array], exact_output: bool = False) -> None:
    """Rewrite a float32 model, with the ranges that its activations take on some inputs.

    With `exact_output`, the last convolution stays in floats.
    """
    from onnxruntime import quantization  # must come after the backend's import

    model = onnx.load(path)
    for node in model.graph.node:
        node.name = node.output[0]
    convolutions = [node.name for node in model.graph.node if node.op_type == "Conv"]
    quantization.quantize_static(
        model,
        path,
        _Feed(batches),
        op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
        nodes_to_exclude=convolutions[-1:] if exact_output else [],
        per_channel=True,
        # Seven-bit weights cannot overflow the 16-bit sums of processors without VNNI.
        reduce_range=True,
        activation_type=quantization.QuantType.QUInt8,
    )
