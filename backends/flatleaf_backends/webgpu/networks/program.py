"""A compiled network. shaders/networks/common.wgsl says how its tensors are laid out."""

import io
import json
from dataclasses import asdict, dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from flatleaf.geometry import Array

Pair = tuple[int, int]
"""(y, x)"""
MOST_STEPS = 8


class Do(IntEnum):
    """Pointwise steps, which run at the end of another operator."""

    SCALE = 0  # gain, offset
    CLAMP = 1  # least, most
    ROUND = 2  # unit, least, most
    SIGMOID = 3
    SWISH = 4
    GELU = 5
    HARD_SWISH = 6
    COMBINE = 7  # whether to multiply, and whether `other` has one pixel a picture


class Window(IntEnum):
    """The modes of window.wgsl."""

    POINTWISE = 0
    DEPTHWISE = 1
    DENSE = 2
    MAXIMUM = 3
    AVERAGE = 4
    REPEAT = 5


class Grid(NamedTuple):
    """The height and width of some tensors: (those of `parent` × times + plus) // over."""

    parent: int
    times: Pair
    plus: Pair
    over: Pair

    def sizes(self, parents: Array) -> Array:
        return np.asarray((parents * self.times + self.plus) // self.over)


class Tensor(NamedTuple):
    """Grid 0 is the input's; grid n is `grids[n - 1]`."""

    number: int
    grid: int
    channels: int


@dataclass
class Operator:
    shader: str
    source: Tensor
    output: Tensor
    other: Tensor | None = None
    mode: int = 0
    kernel: Pair = (1, 1)
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: Pair = (0, 0)
    spread: Pair = (1, 1)
    options: tuple[float, float, float, float] = (0, 0, 0, 0)
    after: list[tuple[float, ...]] = field(default_factory=list)
    weights_at: int = 0
    bias_at: int = 0

    @property
    def inputs(self) -> list[Tensor]:
        return [self.source, self.other] if self.other else [self.source]


def groups(channels: int) -> int:
    return -(-channels // 4)


# How an output's axes can be made of (pictures, height, width, channels). The order of the axes
# comes first, and then how many of them each of the output's axes takes.
LAYOUTS = {
    "NCHW": ((0, 3, 1, 2), (1, 1, 1, 1)),
    "NHWC": ((0, 1, 2, 3), (1, 1, 1, 1)),
    "N(HW)C": ((0, 1, 2, 3), (1, 2, 1)),
    "NC(HW)": ((0, 3, 1, 2), (1, 1, 2)),
    "N(CHW)": ((0, 3, 1, 2), (1, 3)),
}


def arranged(pixels: Array, layout: str) -> Array:
    order, spans = LAYOUTS[layout]
    turned = pixels.transpose(order)
    sides = iter(turned.shape)
    return turned.reshape([np.prod([next(sides) for _ in range(span)]) for span in spans])


@dataclass
class Program:
    metadata: dict[str, str]
    refusal: str = ""
    """Why the graph could not be compiled. If so, the rest is empty."""
    takes: list[int | None] = field(default_factory=list)
    """The input's shape, as far as it is fixed."""
    grids: list[Grid] = field(default_factory=list)
    alike: list[Pair] = field(default_factory=list)
    """Grids that the graph takes to be equal, as they are for the sizes that it was made for."""
    operators: list[Operator] = field(default_factory=list)
    outputs: list[tuple[Tensor, str]] = field(default_factory=list)
    weights: Array = field(default_factory=lambda: np.zeros(4, np.float32))

    @property
    def is_quantised(self) -> bool:
        """Then its biases are whole numbers too large for 16 bits."""
        return any(op.shader == "convolve" and op.options[0] for op in self.operators)

    def saved(self) -> bytes:
        fields = asdict(self)
        file = io.BytesIO()
        np.save(file, fields.pop("weights"))
        return file.getvalue() + json.dumps(fields).encode()

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            weights, fields = np.load(file), json.load(file)
        fields["grids"] = [Grid(*grid) for grid in fields["grids"]]
        fields["operators"] = [_operator(operator) for operator in fields["operators"]]
        fields["outputs"] = [(Tensor(*tensor), layout) for tensor, layout in fields["outputs"]]
        return cls(**fields, weights=weights)


def _operator(fields: dict[str, Any]) -> Operator:
    for key in ("source", "output", "other"):
        fields[key] = fields[key] and Tensor(*fields[key])
    return Operator(**fields)
