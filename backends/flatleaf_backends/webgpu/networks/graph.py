"""An ONNX graph as plain nodes, with the formulas that exporters spell out made single nodes."""

import math
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from flatleaf.geometry import Array

Pattern: TypeAlias = str | float | tuple[Any, ...]
"""A name for whatever is there, a constant, or (operator, *inputs)."""

_CENTRED = ("Sub", "x", ("ReduceMean", "x"))
_DEVIATION = ("Sqrt", ("Add", ("ReduceMean", ("Pow", _CENTRED, 2.0)), "epsilon"))
_SCORES = ("MatMul", ("Mul", "queries", "scale"), "keys")
# The new node's inputs are the names in its pattern, in the order in which they first appear.
FORMULAS: dict[str, Pattern] = {
    "Gelu": ("Mul", ("Mul", "x", ("Add", ("Erf", ("Div", "x", math.sqrt(2))), 1.0)), 0.5),
    "flatleaf.Swish": ("Mul", "x", ("Sigmoid", "x")),
    "flatleaf.Normalise": ("Div", _CENTRED, _DEVIATION),
    "flatleaf.Attend": ("MatMul", ("Softmax", _SCORES), "values"),
    "flatleaf.Round": ("DequantizeLinear", ("QuantizeLinear", "x", "unit", "zero"), "unit", "zero"),
}


@dataclass
class Node:
    operator: str
    inputs: list[str]
    outputs: list[str]
    options: dict[str, Any]


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        self.constants: dict[str, Array] = {
            tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer
        }
        given = next(each for each in graph.input if each.name not in self.constants)
        self.input = given.name
        self.takes = [dim.dim_value or None for dim in given.type.tensor_type.shape.dim]
        self.takes_floats = given.type.tensor_type.elem_type == onnx.TensorProto.FLOAT
        self._opset = max(each.version for each in model.opset_import if not each.domain)
        self._makers: dict[str, Node] = {}
        self._originals: dict[str, str] = {}
        for proto in graph.node:
            self._add(proto)
        self.outputs = [self._originals.get(each.name, each.name) for each in graph.output]

    def nodes(self) -> list[Node]:
        """Those that the outputs depend on, in order."""
        wanted, kept = set(self.outputs), []
        for node in reversed(self._makers.values()):
            if wanted.intersection(node.outputs):
                wanted.update(node.inputs)
                kept.append(node)
        return kept[::-1]

    def _add(self, proto: onnx.NodeProto) -> None:
        inputs = [self._originals.get(name, name) for name in proto.input]
        options = {each.name: _plain(helper.get_attribute_value(each)) for each in proto.attribute}
        operator = f"{proto.domain}.{proto.op_type}".lstrip(".")
        if operator == "Softmax":
            # It used to run over all the axes from this one on.
            old = self._opset < 13
            options = {"axis": 1 if old else -1, "flattens": old} | options
        node = Node(operator, inputs, list(proto.output), options)
        if operator == "Constant" and "value" in options:
            self.constants[node.outputs[0]] = numpy_helper.to_array(options["value"])
        elif operator == "Identity" or (operator == "Add" and self._is(inputs[1], 0)):
            self._originals[node.outputs[0]] = inputs[0]
        else:
            self._makers[node.outputs[0]] = node
            self._makers[node.outputs[0]] = self._fused(node)

    def _fused(self, node: Node) -> Node:
        if node.operator == "Conv" and node.options.get("group", 1) == 1:
            return self._in_whole_numbers(node)
        for operator, pattern in FORMULAS.items():
            names: dict[str, str] = {}
            axes: list[Any] = []
            if self._matches(pattern, node.outputs[0], names, axes):
                return Node(operator, list(names.values()), node.outputs, {"axes": axes})
        return node

    def _in_whole_numbers(self, convolution: Node) -> Node:
        """One of rounded inputs and quantised weights is given its levels and their units."""
        makers = [self._makers.get(name) for name in convolution.inputs]
        match makers:
            case [
                Node("flatleaf.Round", [_, unit, _]),
                Node("DequantizeLinear", [kernel, units, zeros]),
                Node("DequantizeLinear", [bias, *_]),
            ] if not np.any(self.constants.get(zeros, 1)):
                inputs = [convolution.inputs[0], unit, kernel, units, bias]
                return replace(convolution, operator="flatleaf.WholeConv", inputs=inputs)
        return convolution

    def _matches(self, pattern: Pattern, name: str, names: dict[str, str], axes: list[Any]) -> bool:
        if isinstance(pattern, str):
            return names.setdefault(pattern, name) == name
        if isinstance(pattern, float):
            return self._is(name, pattern)
        node = self._makers.get(name)
        if not node or (node.operator, len(node.inputs)) != (pattern[0], len(pattern) - 1):
            return False
        if node.operator in ("ReduceMean", "Softmax"):
            axes += node.options.get("axes", [node.options.get("axis")])
        parts = zip(pattern[1:], node.inputs, strict=True)
        return all(self._matches(part, source, names, axes) for part, source in parts)

    def _is(self, name: str, number: float) -> bool:
        value = self.constants.get(name)
        if value is None or value.size != 1 or value.ndim > 1:
            return False
        return math.isclose(value.item(), number, rel_tol=1e-6)


def _plain(value: Any) -> Any:
    return value.decode() if isinstance(value, bytes) else value
