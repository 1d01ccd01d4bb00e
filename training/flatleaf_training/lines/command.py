"""`flatleaf train lines`."""

import time
from typing import Annotated

import typer

from flatleaf_training import options

CALIBRATION_CROPS = 96


def lines(
    out: options.Out,
    fonts: options.FontFolder,
    text: options.TextFolder,
    pictures: options.Pictures = None,
    real: options.RealPages = None,
    seconds: options.Seconds = 3600,
    batch: options.BatchSize = 48,
    side: Annotated[int, typer.Option(min=64, help="Of a crop; a multiple of 32.")] = 384,
    pool: options.PoolSize = 5000,
    workers: options.Workers = None,
    learning_rate: float = 4e-3,
    seed: options.Seed = 0,
    resume: options.Resume = None,
) -> None:
    """Train the line finder of layout.tiny."""
    if side % 32:
        raise typer.BadParameter("must be a multiple of 32", param_hint="--side")
    deadline = time.time() + seconds
    from flatleaf_training.lines.crops import Crops
    from flatleaf_training.pool import Pool

    with Pool(Crops(fonts, text, pictures or [], real or [], side), pool, workers, seed) as crops:
        # The workers draw while JAX starts.
        from flatleaf_training.export import export
        from flatleaf_training.lines.loss import loss
        from flatleaf_training.lines.network import LineFinder
        from flatleaf_training.loop import Plan, initialise, train
        from flatleaf_training.quantise import quantise

        network = LineFinder()
        plan = Plan(
            deadline=deadline, learning_rate=learning_rate, seed=seed, resume=resume, muon=True
        )
        variables = initialise(network, (1, 64, 64, 1), seed)
        variables = train(network, variables, loss, crops.batches(batch, batch), plan, out)
        examples = next(crops.batches(CALIBRATION_CROPS))["grey"]
    path = out / "lines.onnx"
    export(network, variables, path, channels=1, storage="float32")
    quantise(path, examples[:, None, None].astype("float32"))
    typer.echo(f"Wrote {path}, after drawing {crops.drawn} crops.")
