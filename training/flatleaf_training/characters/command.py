"""`flatleaf train characters`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from flatleaf_training import options

SPLITTER_SHARE = 0.42  # of the time


def characters(
    out: options.Out,
    fonts: options.FontFolder,
    text: options.TextFolder,
    pictures: options.Pictures = None,
    seconds: options.Seconds = 3600,
    batch: options.BatchSize = 96,
    pool: options.PoolSize = 200_000,
    workers: options.Workers = None,
    learning_rate: float = 4e-3,
    seed: options.Seed = 0,
    resume: Annotated[
        Path | None, typer.Option(exists=True, help="The folder of an earlier run.")
    ] = None,
) -> None:
    """Train the splitter and the classifier of ocr.characters."""
    started = time.time()
    from flatleaf_plugins.ocr.characters import HEIGHT, WINDOW
    from flatleaf_training.characters.data import Strips
    from flatleaf_training.pool import Pool

    with Pool(Strips(fonts, text, pictures or []), pool, workers, seed) as strips:
        # The workers draw while JAX starts.
        from flatleaf_training.characters import networks
        from flatleaf_training.export import export
        from flatleaf_training.loop import CHECKPOINT, Plan, initialise, train

        for name, network, loss, channels, share in (
            ("splits", networks.Splitter(), networks.splitter_loss, 1, SPLITTER_SHARE),
            ("characters", networks.Classifier(), networks.classifier_loss, 2, 1),
        ):
            plan = Plan(
                deadline=started + share * seconds,
                learning_rate=learning_rate,
                muon=True,
                seed=seed,
                resume=resume and resume / name / CHECKPOINT,
            )
            variables = initialise(network, (1, HEIGHT, WINDOW, channels), seed)
            batches = strips.batches(batch, batch)
            variables = train(network, variables, loss, batches, plan, out / name)
            path, metadata = out / f"{name}.onnx", networks.METADATA
            export(network, variables, path, channels=channels, storage="int8", metadata=metadata)
            typer.echo(f"Wrote {path}, after drawing {strips.drawn} strips.")
