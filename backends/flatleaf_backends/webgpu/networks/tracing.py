"""Follow a graph's tensors through one small input.

The device keeps every tensor channels last, and never moves data to reshape or transpose it. So a
value of the graph is a `View`: an array of the shape that ONNX would give it, which holds where
each element is stored. NumPy reshapes that, and each operator checks that it is what it can take.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from flatleaf.geometry import Array
from flatleaf_backends.webgpu.device import Unsupported
from flatleaf_backends.webgpu.networks.program import Do, Grid, Operator, Pair, Tensor, Window

WHOLE_PICTURE = Grid(0, (0, 0), (1, 1), (1, 1))


def require(condition: object, what: str) -> None:
    if not condition:
        raise Unsupported(what)


@dataclass(frozen=True)
class View:
    tensor: Tensor
    places: Array
    """pixel × channels + channel, for each element."""

    def pixels_along(self, axis: int) -> Array:
        """The pixel at each position of the other axes, given that this axis holds the channels."""
        places, channels = np.moveaxis(self.places, axis, -1), self.tensor.channels
        pixels = places[..., 0] // channels
        require(np.array_equal(places, _places(pixels, channels, -1)), "not along the channels")
        return np.asarray(pixels)


@dataclass
class Step:
    """An operator with its weights: (taps, inputs, outputs). Depthwise ones have one input."""

    operator: Operator
    weights: Array | None = None
    bias: Array | None = None
    gain: Array | None = None
    """What a quantised convolution's sums are multiplied by, for each output."""


class Trace:
    """The operators so far."""

    def __init__(self, pictures: int, height: int, width: int) -> None:
        self.pictures = pictures
        self.grids: list[Grid] = []
        self.alike: set[Pair] = set()
        self.steps: list[Step] = []
        self._sizes = [np.array([height, width])]

    def grid(self, parent: int, times: Any = (1, 1), plus: Any = (0, 0), over: Any = (1, 1)) -> int:
        grid = Grid(parent, *((int(y), int(x)) for y, x in (times, plus, over)))
        if grid[1:] == ((1, 1), (0, 0), (1, 1)):
            return parent
        if grid not in self.grids:
            self.grids.append(grid)
            self._sizes.append(grid.sizes(self._sizes[parent]))
            require(self._sizes[-1].min() > 0, "a tensor is empty")
        return self.grids.index(grid) + 1

    def one_pixel(self, tensor: Tensor) -> bool:
        """Whether the tensor has a single pixel a picture, whatever the input."""
        return tensor.grid > 0 and self.grids[tensor.grid - 1] == WHOLE_PICTURE

    def stored(self, tensor: Tensor) -> Array:
        """Its places as (pictures, height, width, channels)."""
        shape = (self.pictures, *self._sizes[tensor.grid], tensor.channels)
        return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)

    def as_image(self, tensor: Tensor) -> View:
        return View(tensor, self.stored(tensor).transpose(0, 3, 1, 2))

    def image(self, view: View) -> Tensor:
        """The tensor behind a view that must be (pictures, channels, height, width)."""
        require(np.array_equal(view.places, self.as_image(view.tensor).places), "not an image")
        return view.tensor

    def along(self, tensor: Tensor, pixels: Array, axis: int) -> View:
        return View(tensor, _places(pixels, tensor.channels, axis))

    def pair(self, first: Tensor, second: Tensor) -> None:
        """Note that two tensors are combined pixel by pixel."""
        require(np.array_equal(self._sizes[first.grid], self._sizes[second.grid]), "sizes differ")
        if first.grid != second.grid:
            self.alike.add((first.grid, second.grid))

    def emit(
        self,
        shader: str,
        source: Tensor,
        *,
        grid: int | None = None,
        channels: int | None = None,
        weights: Array | None = None,
        bias: Array | None = None,
        gain: Array | None = None,
        **fields: Any,
    ) -> Tensor:
        grid = source.grid if grid is None else grid
        output = Tensor(len(self.steps) + 1, grid, int(channels or source.channels))
        self.steps.append(Step(Operator(shader, source, output, **fields), weights, bias, gain))
        return output

    def pointwise(self, view: View, do: Do, *numbers: float, other: Tensor | None = None) -> View:
        after = [(float(do), *map(float, numbers), 0, 0, 0)[:4]]
        return replace(view, tensor=self.emit("window", view.tensor, after=after, other=other))

    def scaled(self, view: View, gain: Any, offset: Any) -> View:
        """gain × view + offset, for constants that vary with the channel at most."""
        shape = view.places.shape
        require(np.broadcast_shapes(shape, np.shape(gain), np.shape(offset)) == shape, "it grows")
        if np.size(gain) == np.size(offset) == 1:
            return self.pointwise(view, Do.SCALE, np.ravel(gain)[0], np.ravel(offset)[0])
        weights, bias = (self._by_channel(view, each) for each in (gain, offset))
        output = self.emit(
            "window", view.tensor, mode=Window.DEPTHWISE, weights=weights[None, None], bias=bias
        )
        return replace(view, tensor=output)

    def product(self, source: Tensor, weights: Array, bias: Array | None, **fields: Any) -> Tensor:
        """A dense convolution. It is tiled unless most of each tile would be empty."""
        channels = weights.shape[-1]
        tiled = channels > 8 and not self.one_pixel(source) and "spread" not in fields
        return self.emit(
            "convolve" if tiled else "window",
            source,
            mode=Window.DENSE,
            channels=channels,
            weights=weights,
            bias=bias,
            **fields,
        )

    def _by_channel(self, view: View, constant: Any) -> Array:
        channel = view.places % view.tensor.channels
        values = np.zeros(view.tensor.channels, np.float32)
        values[channel] = spread = np.broadcast_to(np.float32(constant), channel.shape)
        require(np.array_equal(values[channel], spread), "a constant varies over the picture")
        return values


def _places(pixels: Array, channels: int, axis: int) -> Array:
    places: Array = pixels[..., None] * channels + np.arange(channels, dtype=np.int32)
    return np.moveaxis(places, -1, axis)
