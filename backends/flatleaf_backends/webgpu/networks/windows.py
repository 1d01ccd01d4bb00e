"""The ONNX operators that look at a neighbourhood of pixels."""

from typing import Any

import numpy as np

from flatleaf.geometry import Array
from flatleaf_backends.webgpu.networks.arrays import Options, axes_of
from flatleaf_backends.webgpu.networks.program import Window
from flatleaf_backends.webgpu.networks.tracing import WHOLE_PICTURE, Trace, View, require

# Ways to place and round that all repeat each pixel, when the scale is a whole number.
REPEATING = {("asymmetric", "floor"), ("half_pixel", "round_prefer_floor")}


def convolve(trace: Trace, options: Options, x: View, kernel: Array, bias: Any = None) -> View:
    source, parts = trace.image(x), options.get("group", 1)
    fields = _sliding(trace, options, source.grid, kernel.shape[2:])
    outputs, inputs = kernel.shape[:2]
    weights = kernel.reshape(outputs, inputs, -1).T
    if parts == outputs == source.channels:
        mode = Window.DEPTHWISE
        output = trace.emit("window", source, mode=mode, weights=weights, bias=bias, **fields)
    else:
        # Groups become the blocks on the diagonal of one matrix.
        diagonal = np.kron(np.eye(parts), np.ones((inputs, outputs // parts)))
        output = trace.product(source, np.tile(weights, (1, parts, 1)) * diagonal, bias, **fields)
    return trace.as_image(output)


def convolve_levels(
    trace: Trace, options: Options, x: View, unit: Array, kernel: Array, units: Array, bias: Array
) -> View:
    """A quantised convolution, whose sums of whole numbers are as exact in floats as on the CPU.

    A single value that rounded the other way would disturb all those that are made from it.
    """
    source, (outputs, inputs) = trace.image(x), kernel.shape[:2]
    output = trace.emit(
        "convolve",
        source,
        channels=outputs,
        weights=kernel.reshape(outputs, inputs, -1).T,
        bias=bias,
        gain=np.broadcast_to(unit * units, outputs),
        options=(unit.item(), 0, 0, 0),
        **_sliding(trace, options, source.grid, kernel.shape[2:]),
    )
    return trace.as_image(output)


def enlarge(trace: Trace, options: Options, x: View, kernel: Array, bias: Any = None) -> View:
    """A transposed convolution: the mirrored kernel, over the input spread out with zeros."""
    plain = options.get("group", 1) == 1 and options.get("auto_pad", "NOTSET") == "NOTSET"
    require(plain and "output_shape" not in options, "groups or automatic padding")
    source, size = trace.image(x), kernel.shape[2:]
    spread, dilation, reach = _geometry(options, size)
    before, after = np.reshape(options.get("pads", [0] * 4), (2, 2))
    extra = reach + 1 - spread - before - after + options.get("output_padding", 0)
    output = trace.product(
        source,
        kernel[:, :, ::-1, ::-1].reshape(*kernel.shape[:2], -1).transpose(2, 0, 1),
        bias,
        grid=trace.grid(source.grid, spread, extra),
        kernel=size,
        dilation=dilation.tolist(),
        padding=(reach - before).tolist(),
        spread=spread.tolist(),
    )
    return trace.as_image(output)


def pool(mode: Window, trace: Trace, options: Options, x: View) -> View:
    counts_padding = options.get("count_include_pad") and (
        any(options.get("pads", [])) or "SAME" in options.get("auto_pad", "")
    )
    require(not options.get("ceil_mode") and not counts_padding, "ceil_mode or count_include_pad")
    source = trace.image(x)
    fields = _sliding(trace, options, source.grid, options["kernel_shape"])
    return trace.as_image(trace.emit("window", source, mode=mode, **fields))


def global_mean(trace: Trace, _: Options, x: View) -> View:
    return trace.as_image(trace.emit("mean", trace.image(x), grid=trace.grid(*WHOLE_PICTURE)))


def reduce_mean(trace: Trace, options: Options, x: View, axes: Array | None = None) -> View:
    require({axis % 4 for axis in axes_of(options, axes) or ()} == {2, 3}, "not over the picture")
    mean = global_mean(trace, options, x)
    return mean if options.get("keepdims", 1) else View(mean.tensor, mean.places[..., 0, 0])


def resize(trace: Trace, options: Options, x: View, _: Any, scales: Any, sizes: Any = None) -> View:
    placing = options.get("coordinate_transformation_mode", "half_pixel")
    rounding = options.get("nearest_mode", "round_prefer_floor")
    nearest = options.get("mode", "nearest") == "nearest" and (placing, rounding) in REPEATING
    require(nearest and sizes is None and "axes" not in options, "it does not repeat pixels")
    require(list(scales[:2]) == [1, 1] and not any(scales % 1), "the scale is not whole")
    source, spread = trace.image(x), scales[2:].astype(int).tolist()
    grid = trace.grid(source.grid, spread)
    return trace.as_image(
        trace.emit("window", source, mode=Window.REPEAT, grid=grid, spread=spread)
    )


def _geometry(options: Options, size: Any) -> tuple[Array, Array, Array]:
    """The stride, the dilation, and the distance from the first tap to the last."""
    stride, dilation = (np.array(options.get(name, (1, 1))) for name in ("strides", "dilations"))
    return stride, dilation, np.subtract(size, 1) * dilation


def _sliding(trace: Trace, options: Options, grid: int, size: Any) -> dict[str, Any]:
    stride, dilation, reach = _geometry(options, size)
    before, after = np.reshape(options.get("pads", [0] * 4), (2, 2))
    if "SAME" in (padding := options.get("auto_pad", "")):
        require(stride.max() == 1, "its padding depends on the input's size")
        before = (reach + (padding == "SAME_LOWER")) // 2
        after = reach - before
    return {
        "grid": trace.grid(grid, plus=before + after - reach - 1 + stride, over=stride),
        "kernel": tuple(size),
        "stride": stride.tolist(),
        "dilation": dilation.tolist(),
        "padding": before.tolist(),
    }
