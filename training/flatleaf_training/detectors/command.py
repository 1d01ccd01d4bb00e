"""`flatleaf train detector`."""

import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from flatleaf_training import options

# The heights of the crops' lines, on signs and in print. The window sees only one size.
HEIGHTS = {"ctpn": ((14, 240), (10, 36)), "window": ((7, 32), (8, 24))}


def detector(
    method: Annotated[
        Literal["ctpn", "window"], typer.Argument(help="layout.ctpn or layout.sliding_window.")
    ],
    out: options.Out,
    fonts: options.FontFolder,
    text: options.TextFolder,
    pictures: options.Pictures = None,
    real: options.RealPages = None,
    seconds: options.Seconds = 3600,
    batch: options.BatchSize = 32,
    side: Annotated[int, typer.Option(min=128, help="Of a crop, in pixels.")] = 384,
    pool: options.PoolSize = 20_000,
    workers: options.Workers = None,
    learning_rate: float = 3e-3,
    seed: options.Seed = 0,
    resume: options.Resume = None,
    backbone: Annotated[
        Path | None,
        typer.Option(exists=True, help="For ctpn: a checkpoint of `train lines` to start from."),
    ] = None,
) -> None:
    """Train CTPN, or the sliding window's patch classifier."""
    if backbone and method != "ctpn":
        raise typer.BadParameter("only ctpn has one", param_hint="--backbone")
    deadline = time.time() + seconds
    from flatleaf_training.detectors.crops import Crops
    from flatleaf_training.pool import Pool

    draw = Crops(fonts, text, pictures or [], real or [], side, *HEIGHTS[method])
    with Pool(draw, pool, workers, seed) as crops:
        # The workers draw while JAX starts.
        from flatleaf_training.checkpoint import Checkpoint
        from flatleaf_training.detectors import ctpn, window
        from flatleaf_training.export import export
        from flatleaf_training.loop import Plan, initialise, train

        network, loss, metadata = {
            "ctpn": (ctpn.CTPN(), ctpn.loss, ctpn.METADATA),
            "window": (window.PatchClassifier(), window.loss, window.METADATA),
        }[method]
        plan = Plan(
            deadline=deadline, learning_rate=learning_rate, muon=True, seed=seed, resume=resume
        )
        variables = initialise(network, (1, 96, 96, 1), seed)
        if backbone:
            variables = ctpn.with_backbone(variables, Checkpoint.load(backbone).variables)
        variables = train(network, variables, loss, crops.batches(batch, batch), plan, out)
        path = out / f"{method}.onnx"
        export(network, variables, path, channels=1, storage="int8", metadata=metadata)
        typer.echo(f"Wrote {path}, after drawing {crops.drawn} crops.")
