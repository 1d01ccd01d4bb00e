"""Whether the reader lacks data or size: its loss on seen and unseen rows, as both grow.

python benchmarks/learning_curves.py FONTS TEXT docs/images/reader-learning.png
"""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jax
import numpy as np
import typer
from matplotlib.figure import Figure

from flatleaf_training.loop import Plan, initialise, train
from flatleaf_training.pool import Samples
from flatleaf_training.reader.data import Rows
from flatleaf_training.reader.network import Reader, loss

WIDTHS, ROWS = (8, 16), (256, 1024, 4096)
BATCH, SCORED = 8, 128


def _part(rows: Samples, which: Any) -> Samples:
    return {name: values[which] for name, values in rows.items()}


def _losses(width: int, seen: Samples, unseen: Samples, steps: int) -> list[float]:
    network, rng = Reader(width), np.random.default_rng(0)
    batches = (_part(seen, rng.integers(len(seen["pixels"]), size=BATCH)) for _ in count())
    plan = Plan(steps=steps, learning_rate=4e-3, muon=True, reports=1)
    with TemporaryDirectory() as folder:
        fresh = initialise(network, (1, 32, 64, 1))
        variables = train(network, fresh, loss, batches, plan, Path(folder))
    score = jax.jit(
        lambda rows: loss(lambda x: network.apply(variables, x), rows, jax.random.key(0))["ctc"]
    )
    return [float(score(_part(rows, slice(SCORED)))) for rows in (seen, unseen)]


def main(fonts: Path, text: Path, plot: Path, steps: int = 800) -> None:
    rows = Rows(fonts, text, count=SCORED + max(ROWS))(np.random.default_rng(0))
    unseen, figure = _part(rows, slice(-SCORED, None)), Figure((6, 3.5), layout="tight")
    axes = figure.subplots()
    for index, width in enumerate(WIDTHS):
        losses = [_losses(width, _part(rows, slice(size)), unseen, steps) for size in ROWS]
        print(f"width {width}: {dict(zip(ROWS, np.round(losses, 2).tolist(), strict=True))}")
        for name, style, values in zip(
            ("seen", "unseen"), ("--", "-"), np.transpose(losses), strict=True
        ):
            axes.plot(ROWS, values, f"C{index}o{style}", label=f"width {width}, {name}")
    axes.set(xscale="log", xlabel="Rows to learn from", ylabel="CTC loss a character")
    axes.set_xticks(ROWS, map(str, ROWS))
    axes.minorticks_off()
    axes.legend()
    figure.savefig(plot)


if __name__ == "__main__":
    typer.run(main)
