"""`flatleaf train reader` and `flatleaf train reader-lines`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from flatleaf_training import options


def reader(
    out: options.Out,
    fonts: options.FontFolder,
    text: options.TextFolder,
    real: Annotated[
        list[Path] | None, typer.Option(exists=True, help="A file from reader-lines, to learn.")
    ] = None,
    held_out: Annotated[
        list[Path] | None,
        typer.Option(exists=True, help="A file from reader-lines, to score and calibrate on."),
    ] = None,
    real_share: Annotated[float, typer.Option(min=0, max=1, help="Of the strips.")] = 0.25,
    seconds: options.Seconds = 3600,
    batch: Annotated[int, typer.Option(min=1, help="Rows of about three strips.")] = 256,
    pool: Annotated[int, typer.Option(min=1, help="Rows kept for reuse, 20 kB each.")] = 100_000,
    width: Annotated[int, typer.Option(min=1, help="Channels of the first layer.")] = 16,
    workers: options.Workers = None,
    learning_rate: float = 4e-3,
    seed: options.Seed = 0,
    resume: options.Resume = None,
) -> None:
    """Train the line reader of ocr.tiny."""
    deadline = time.time() + seconds
    from flatleaf_training.pool import Pool
    from flatleaf_training.reader.data import Rows, exams

    rows = Rows(fonts, text, tuple(real or ()), real_share)
    with Pool(rows, pool, workers, seed) as drawn:
        # The workers draw while JAX starts.
        from flatleaf_training.loop import Plan, initialise, train
        from flatleaf_training.reader.network import Reader, examiner, loss
        from flatleaf_training.reader.release import release

        network, samples = Reader(width), exams(rows, held_out or [])
        plan = Plan(
            deadline=deadline,
            learning_rate=learning_rate,
            weight_decay=0.05,
            muon=True,
            seed=seed,
            resume=resume,
        )
        variables = initialise(network, (1, 32, 64, 1), seed)
        batches = drawn.batches(batch, batch)
        variables = train(network, variables, loss, batches, plan, out, examiner(network, samples))
    release(network, variables, samples, out / "reader.onnx")
    typer.echo(f"Wrote {out / 'reader.onnx'}, after drawing {drawn.drawn} rows.")


def reader_lines(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Upright pages.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    unreadable: Annotated[
        bool, typer.Option(help="The pages hold only handwriting or other scripts.")
    ] = False,
) -> None:
    """Cut real lines out of pages for the reader to learn, with PP-OCR as its teacher."""
    from flatleaf_training.reader.harvest import harvest
    from flatleaf_training.reader.real import save_lines

    lines = list(harvest(folder, unreadable))
    if not lines:
        raise typer.BadParameter(f"no lines could be labelled in {folder}")
    save_lines(lines, out)
    typer.echo(f"Wrote {len(lines)} lines to {out}.")
