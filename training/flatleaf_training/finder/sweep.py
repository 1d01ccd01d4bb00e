"""Compare shapes of the page finder that were trained alike."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from flatleaf_backends.cpu.network import OnnxNetwork
from flatleaf_training.finder.fitting import fit, save
from flatleaf_training.finder.network import Finder, factored
from flatleaf_training.finder.shape import Block, Shape
from flatleaf_training.loop import Plan
from flatleaf_training.pool import Pool, Samples

SHAPES = (
    Shape(),
    Shape(width=0.5),
    Shape(depth=1),
    Shape(width=0.67, kernel=5),
    Shape(Block.SEPARABLE, width=1.33, depth=3),
    Shape(Block.FIRE, width=1.33, depth=3),
)
RANKS = (0.75, 0.5)  # to which the first shape is factored after its training


@dataclass(frozen=True)
class Result:
    shape: str
    overlap: float
    kilobytes: float
    milliseconds: float


def train_all(
    shapes: Sequence[Shape], pool: Pool, batch: int, plan: Plan, out: Path, jobs: int
) -> list[Path]:
    """Train each shape to the same plan, and return the ONNX files."""

    def folder(network: Finder) -> Path:
        return out / str(network.shape).replace(" ", "-")

    def train_one(shape: Shape) -> list[Path]:
        network = Finder(shape)
        variables = fit(network, pool, batch, plan, folder(network))
        ranks = RANKS if shape == shapes[0] and shape.block == Block.PLAIN else ()
        variants = [(network, variables), *(factored(network, variables, rank) for rank in ranks)]
        return [save(variant, weights, folder(variant)) for variant, weights in variants]

    next(pool.batches(1, at_least=pool.capacity))  # or the first shape would see less variety
    with ThreadPoolExecutor(jobs) as threads:
        return [path for paths in threads.map(train_one, shapes) for path in paths]


def measure(weights: Path, held_out: Samples) -> Result:
    """Score the exported file itself, on one core."""
    network = OnnxNetwork(weights, "full")
    overlaps, seconds = [], []
    for pixels, maps in zip(held_out["pixels"], held_out["maps"], strict=True):
        batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
        started = time.perf_counter()
        found, truth = network(batch)[0][0, 0] > 0.5, maps[..., 0] > 127
        seconds.append(time.perf_counter() - started)
        overlaps.append(((found & truth).sum() + 1) / ((found | truth).sum() + 1))
    shape = network.metadata["shape"]
    return Result(
        shape, float(np.mean(overlaps)), weights.stat().st_size / 1000, 1000 * min(seconds)
    )


def report(results: Sequence[Result], out: Path) -> None:
    (out / "sweep.json").write_text(json.dumps([asdict(result) for result in results], indent=1))
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    by_size, by_time = figure.subplots(1, 2, sharey=True)
    for result, marker in zip(results, "osD^vPX*" * len(results), strict=False):
        by_size.scatter(result.kilobytes, result.overlap, 60, marker=marker, label=result.shape)
        by_time.scatter(result.milliseconds, result.overlap, 60, marker=marker)
    by_size.set(xlabel="file size (kB)", ylabel="overlap with the page", xlim=0)
    by_time.set(xlabel="time on one core (ms)", xlim=0)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(out / "sweep.png")
