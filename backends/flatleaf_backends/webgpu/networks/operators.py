"""Which ONNX operators run on the device, and as what."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from flatleaf.geometry import Array
from flatleaf_backends.webgpu.networks import windows
from flatleaf_backends.webgpu.networks.arrays import Options
from flatleaf_backends.webgpu.networks.program import Do, Window
from flatleaf_backends.webgpu.networks.tracing import Trace, View, require

HUGE = 3e38
LARGEST_HEAD, MOST_UNITS = 32, 256


def _binary(multiply: bool, trace: Trace, _: Options, first: Any, second: Any) -> View:
    if not isinstance(first, View):
        first, second = second, first
    if not isinstance(second, View):
        return trace.scaled(first, *((second, 0) if multiply else (1, second)))
    # The later of the two comes first, so that the step can join the operator that made it.
    x, y = sorted([first, second], key=lambda view: (-view.places.size, -view.tensor.number))
    channels = x.tensor.channels
    require(channels == y.tensor.channels, "the channels differ")
    if by_picture := not np.array_equal(x.places, y.places):
        picture = x.places // trace.stored(x.tensor)[0].size
        wanted = picture * channels + x.places % channels
        require(trace.one_pixel(y.tensor) and (y.places == wanted).all(), "this broadcast")
    else:
        trace.pair(x.tensor, y.tensor)
    return trace.pointwise(x, Do.COMBINE, multiply, by_picture, other=y.tensor)


def _by_constant(divide: bool, trace: Trace, _: Options, x: View, constant: Any) -> View:
    require(isinstance(constant, np.ndarray), "its second input is not a constant")
    return trace.scaled(x, *((1 / constant, 0) if divide else (1, -constant)))


def _simple(do: Do, trace: Trace, options: Options, x: View) -> View:
    require(options.get("approximate", "none") == "none", "an approximation")
    return trace.pointwise(x, do)


def _clip(trace: Trace, options: Options, x: View, least: Any = None, most: Any = None) -> View:
    least = options.get("min", -HUGE) if least is None else least.item()
    most = options.get("max", HUGE) if most is None else most.item()
    return trace.pointwise(x, Do.CLAMP, least, most)


def _hard_sigmoid(trace: Trace, options: Options, x: View) -> View:
    line = trace.scaled(x, options.get("alpha", 0.2), options.get("beta", 0.5))
    return trace.pointwise(line, Do.CLAMP, 0, 1)


def _round(trace: Trace, _: Options, x: View, unit: Array, zero: Array) -> View:
    """Quantised graphs run in floats, but round where the CPU does, to read the same words."""
    levels = np.iinfo(zero.dtype)
    least, most = levels.min - zero.item(), levels.max - zero.item()
    return trace.pointwise(x, Do.ROUND, unit.item(), least, most)


def _batch_norm(trace: Trace, options: Options, x: View, *statistics: Array) -> View:
    scale, offset, mean, variance = (
        each.reshape(-1, *[1] * (x.places.ndim - 2)) for each in statistics
    )
    gain = scale / np.sqrt(variance + options.get("epsilon", 1e-5))
    return trace.scaled(x, gain, offset - mean * gain)


def _matrix_product(trace: Trace, _: Options, x: View, matrix: Any) -> View:
    require(isinstance(matrix, np.ndarray) and matrix.ndim == 2, "no constant matrix")
    return trace.along(trace.product(x.tensor, matrix[None], None), x.pixels_along(-1), -1)


def _concatenate(trace: Trace, options: Options, *parts: View) -> View:
    axis = options["axis"]

    def join(x: View, y: View) -> View:
        pixels = x.pixels_along(axis)
        require(np.array_equal(pixels, y.pixels_along(axis)), "the parts are arranged differently")
        trace.pair(x.tensor, y.tensor)
        channels = x.tensor.channels + y.tensor.channels
        joined = trace.emit("join", x.tensor, other=y.tensor, channels=channels)
        return trace.along(joined, pixels, axis)

    return reduce(join, parts)


def _softmax(trace: Trace, options: Options, x: View) -> View:
    if options["flattens"]:
        _require_last([options["axis"]], x)
    x.pixels_along(options["axis"])
    return View(trace.emit("softmax", x.tensor), x.places)


def _normalise(trace: Trace, options: Options, x: View, epsilon: Array) -> View:
    _require_last(options["axes"], x)
    x.pixels_along(-1)
    return View(trace.emit("normalise", x.tensor, options=(epsilon.item(), 0, 0, 0)), x.places)


def _attend(
    trace: Trace, options: Options, queries: View, scale: Array, keys: View, values: View
) -> View:
    """Each of the three must be (pictures, heads, pixels, size), cut from one tensor."""
    _require_last(options["axes"], queries)
    source = queries.tensor
    pictures, heads, _, size = queries.places.shape

    def by_head(stored: Array, start: int) -> Array:
        cut = stored[..., start : start + heads * size]
        return cut.reshape(pictures, -1, heads, size).swapaxes(1, 2)

    parts = (queries.places, keys.places.swapaxes(2, 3), values.places)
    starts = [int(part.flat[0]) for part in parts]
    for part, start in zip(parts, starts, strict=True):
        require(np.array_equal(part, by_head(trace.stored(source), start)), "this arrangement")
    require(source == keys.tensor == values.tensor, "it is not self-attention")
    require(size <= LARGEST_HEAD and heads * size % 4 == 0, "heads of this size")
    numbers = (*starts, scale.item())
    output = trace.emit("attend", source, channels=heads * size, mode=size, options=numbers)
    return View(output, by_head(trace.stored(output), 0))


def _recur(trace: Trace, options: Options, x: View, entry: Array, loop: Array, bias: Array) -> View:
    """An LSTM whose sequences are the rows of an image."""
    directions, _, units = loop.shape
    require(options.keys() <= {"hidden_size", "direction"}, "these options")
    require(options.get("direction") != "reverse", "this direction")
    require(units <= MOST_UNITS and units % 4 == 0, "this many units")

    def by_column(stored: Array) -> Array:
        return stored.reshape(-1, *stored.shape[2:]).swapaxes(0, 1)

    def by_unit(weights: Array) -> Array:
        """From (directions, 4 × units, inputs) to one matrix, with each unit's gates together."""
        gates = weights.reshape(directions, 4, units, -1).transpose(3, 0, 2, 1)
        return gates.reshape(1, -1, 4 * directions * units)

    require(np.array_equal(x.places, by_column(trace.stored(x.tensor))), "not along the rows")
    biases = by_unit(bias.reshape(directions, 2, -1).sum(1)).ravel()
    gates = trace.product(x.tensor, by_unit(entry), biases)
    output = trace.emit(
        "recur", gates, channels=directions * units, mode=units, weights=by_unit(loop)
    )
    states = by_column(trace.stored(output))
    return View(output, states.reshape(*states.shape[:2], directions, units).swapaxes(1, 2))


def _require_last(axes: list[Any], x: View) -> None:
    require(set(axes) <= {-1, x.places.ndim - 1}, "not along the last axis")


OPERATORS: dict[str, Callable[..., View]] = {
    "Add": partial(_binary, False),
    "AveragePool": partial(windows.pool, Window.AVERAGE),
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "Concat": _concatenate,
    "Conv": windows.convolve,
    "ConvTranspose": windows.enlarge,
    "Div": partial(_by_constant, True),
    "Gelu": partial(_simple, Do.GELU),
    "GlobalAveragePool": windows.global_mean,
    "HardSigmoid": _hard_sigmoid,
    "HardSwish": partial(_simple, Do.HARD_SWISH),
    "LSTM": _recur,
    "MatMul": _matrix_product,
    "MaxPool": partial(windows.pool, Window.MAXIMUM),
    "Mul": partial(_binary, True),
    "ReduceMean": windows.reduce_mean,
    "Relu": lambda trace, _, x: trace.pointwise(x, Do.CLAMP, 0, HUGE),
    "Resize": windows.resize,
    "Sigmoid": partial(_simple, Do.SIGMOID),
    "Softmax": _softmax,
    "Sub": partial(_by_constant, False),
    "flatleaf.Attend": _attend,
    "flatleaf.Normalise": _normalise,
    "flatleaf.Round": _round,
    "flatleaf.Swish": partial(_simple, Do.SWISH),
    "flatleaf.WholeConv": windows.convolve_levels,
}
