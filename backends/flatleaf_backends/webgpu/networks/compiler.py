"""From an ONNX file to a program: trace the graph, fuse its operators, and pack their weights."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from flatleaf import ModelUnavailable
from flatleaf.backend import Precision
from flatleaf.errors import describe
from flatleaf.geometry import Array
from flatleaf_backends.cpu.int8 import with_rounded_weights
from flatleaf_backends.webgpu.device import Unsupported
from flatleaf_backends.webgpu.networks.arrays import ON_CONSTANTS, REARRANGEMENTS
from flatleaf_backends.webgpu.networks.graph import Graph, Node
from flatleaf_backends.webgpu.networks.operators import OPERATORS
from flatleaf_backends.webgpu.networks.program import (
    LAYOUTS,
    MOST_STEPS,
    Do,
    Program,
    Tensor,
    Window,
    arranged,
    groups,
)
from flatleaf_backends.webgpu.networks.tracing import Step, Trace, View, require

# Small, and still 3 × 5 after five halvings, so that no two axes can be taken for each other.
PROBE = (96, 160)
TAKE_STEPS = ("enter", "convolve", "window")


def compiled(path: Path, precision: Precision) -> Program:
    try:
        model = onnx.load(path)
        # With exact weights, one word in fifty would differ from what the CPU reads.
        graph = Graph(with_rounded_weights(model) if precision == "reduced" else model)
    except Exception as error:
        raise ModelUnavailable(f"{path} cannot be loaded ({describe(error)})") from error
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    # Some graphs reshape in a way that is right for a single picture only.
    for pictures in (2, 1):
        try:
            return _program(graph, pictures, metadata)
        except Unsupported as error:
            refusal = str(error)
    return Program(metadata, refusal)


def _program(graph: Graph, pictures: int, metadata: dict[str, str]) -> Program:
    takes = graph.takes
    require(len(takes) == 4 and takes[1] and graph.takes_floats, "its input is not a float image")
    trace = Trace(takes[0] or pictures, takes[2] or PROBE[0], takes[3] or PROBE[1])
    entered = trace.as_image(trace.emit("enter", Tensor(0, 0, takes[1] or 0)))
    values = _traced(graph, trace, entered)
    outputs = [_output(trace, values.get(name)) for name in graph.outputs]
    steps = _fused(trace.steps, [tensor for tensor, _ in outputs])
    return Program(
        metadata,
        takes=[takes[0] or (1 if pictures == 1 else None), *takes[1:]],
        grids=trace.grids,
        alike=sorted(trace.alike),
        operators=[step.operator for step in steps],
        outputs=outputs,
        weights=_packed(steps),
    )


def _traced(graph: Graph, trace: Trace, entered: View) -> dict[str, Any]:
    values: dict[str, Any] = {"": None, **graph.constants, graph.input: entered}
    # Numbers that come from the probe's shape. Only a reshape means the same at any other size.
    measured: set[str] = set()
    for node in graph.nodes():
        try:
            inputs = [values[name] for name in node.inputs]
            values[node.outputs[0]] = result = _value(trace, node, inputs)
            if node.operator == "Shape" or measured.intersection(node.inputs):
                if isinstance(result, View):
                    require(node.operator == "Reshape", "it depends on the input's size")
                else:
                    measured.add(node.outputs[0])
        except Unsupported as error:
            raise Unsupported(f"there is no shader for its {node.operator} ({error})") from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            # Whether the graph is odd or wrong, ONNX Runtime is the one to say.
            raise Unsupported(f"there is no shader for this use of {node.operator}") from error
    return values


def _value(trace: Trace, node: Node, inputs: list[Any]) -> View | Array:
    operator, first = node.operator, inputs[0]
    if not any(isinstance(each, View) for each in inputs):
        require(operator in ON_CONSTANTS, "on constants")
        return np.asarray(ON_CONSTANTS[operator](node.options, *inputs))
    if operator == "Shape":
        return np.array(first.places.shape[node.options.get("start") : node.options.get("end")])
    if operator in REARRANGEMENTS:
        places = REARRANGEMENTS[operator](node.options, first.places, *inputs[1:])
        require(operator != "Slice" or places.size < first.places.size, "it may cut larger inputs")
        return View(first.tensor, places)
    require(operator in OPERATORS, "not implemented")
    return OPERATORS[operator](trace, node.options, *inputs)


def _output(trace: Trace, view: Any) -> tuple[Tensor, str]:
    require(isinstance(view, View), "an output does not come from the input")
    for layout in LAYOUTS:
        if np.array_equal(view.places, arranged(trace.stored(view.tensor), layout)):
            return view.tensor, layout
    raise Unsupported("an output has its axes in an unknown order")


def _fused(steps: list[Step], outputs: list[Tensor]) -> list[Step]:
    uses = Counter([*outputs, *(tensor for step in steps for tensor in step.operator.inputs)])
    kept: list[Step] = []
    makers: dict[Tensor, int] = {}
    for step in steps:
        source, other = step.operator.source, step.operator.other
        maker = makers.get(source) if uses[source] == 1 else None
        in_time = maker is not None and (other is None or makers[other] < maker)
        if maker is None or not in_time or not _absorb(kept[maker], step):
            maker = len(kept)
            kept.append(step)
        makers[step.operator.output] = maker
    return kept


def _absorb(maker: Step, step: Step) -> bool:
    """Make `step` part of the one that makes its input, if that can be done."""
    first, second = maker.operator, step.operator
    if first.shader not in TAKE_STEPS or second.shader != "window":
        return False
    if second.mode == Window.POINTWISE:
        if (first.other and second.other) or len(first.after) == MOST_STEPS:
            return False
        if maker.gain is not None and not first.after and second.after[0][0] == Do.ROUND:
            # The CPU gets from a sum to its level in a single multiplication.
            ((_, unit, least, most),) = second.after
            maker.gain = maker.gain / np.float32(unit)
            second.after = [(Do.ROUND, 1, least, most), (Do.SCALE, unit, 0, 0)]
        first.after += second.after
        first.other = first.other or second.other
    else:
        in_place = second.kernel == (1, 1) and second.source.grid == second.output.grid
        linear = maker.gain is None and not first.after
        if second.mode != Window.DEPTHWISE or not (in_place and linear) or maker.weights is None:
            return False
        assert step.weights is not None
        gain = step.weights.ravel()
        maker.weights, maker.bias = maker.weights * gain, _bias(maker) * gain + _bias(step)
    first.output = second.output
    return True


def _bias(step: Step) -> Array:
    return np.zeros(step.operator.output.channels) if step.bias is None else step.bias


def _packed(steps: list[Step]) -> Array:
    """All weights in one array, with their channels padded to whole groups."""
    parts, length = [np.zeros(4, np.float32)], 1
    for step in steps:
        if step.weights is not None:
            depthwise = step.operator.shader == "window" and step.operator.mode == Window.DEPTHWISE
            weights = _padded(step.weights if depthwise else _padded(step.weights, 1), 2)
            step.operator.weights_at, step.operator.bias_at = length, length + weights.size // 4
            by_output = [_padded(it, 0) for it in (_bias(step), step.gain) if it is not None]
            parts += [weights.ravel(), *by_output]
            length = step.operator.bias_at + sum(map(len, by_output)) // 4
    return np.concatenate(parts, dtype=np.float32, casting="unsafe")


def _padded(array: Array, axis: int) -> Array:
    margins = [(0, 0)] * array.ndim
    margins[axis] = (0, 4 * groups(array.shape[axis]) - array.shape[axis])
    return np.pad(array, margins)
