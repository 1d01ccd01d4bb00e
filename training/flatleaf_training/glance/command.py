"""`flatleaf train glance`."""

from pathlib import Path
from typing import Annotated

import typer

from flatleaf_training import options

Folders = list[Path] | None


def glance(
    out: options.Out,
    fonts: options.FontFolder,
    text: options.TextFolder,
    printed: Annotated[Folders, typer.Option(exists=True, help="Upright printed pages.")] = None,
    written: Annotated[Folders, typer.Option(exists=True, help="Upright handwriting.")] = None,
    pictures: Annotated[Folders, typer.Option(exists=True, help="Pictures without text.")] = None,
    tiles: Annotated[int, typer.Option(min=1, help="How many to draw, 26 kB each.")] = 6000,
    steps: Annotated[int, typer.Option(min=1, help="Of 64 patches each, both ways up.")] = 8000,
    seed: options.Seed = 0,
    resume: options.Resume = None,
) -> None:
    """Train the network with which rectify.upright and enhance.auto look at writing."""
    import numpy as np

    from flatleaf_training.export import export
    from flatleaf_training.glance.network import Glancer, loss
    from flatleaf_training.glance.tiles import CROP, batches, drawn_tile, real_tiles
    from flatleaf_training.loop import Plan, initialise, train
    from flatleaf_training.synthetic.albums import pictures_in
    from flatleaf_training.synthetic.fonts import Fonts
    from flatleaf_training.synthetic.text import Texts

    rng, faces, texts = np.random.default_rng(seed), Fonts.load(fonts), Texts.load(text)
    made = [drawn_tile(rng, faces, texts) for _ in range(tiles)]
    real = (printed, "print", 0.3), (written, "hand", 0.12), (pictures, "none", 0.25)
    for folders, style, share in real:
        paths = [path for folder in folders or [] for path in pictures_in(folder)]
        paths = [paths[index] for index in rng.permutation(len(paths))]
        made += real_tiles(rng, paths, style, round(share * tiles))
    network = Glancer()
    plan = Plan(steps=steps, learning_rate=4e-3, muon=True, seed=seed, resume=resume)
    variables = initialise(network, (1, CROP, CROP, 1), seed)
    variables = train(network, variables, loss, batches(rng, made, 64), plan, out)
    export(network, variables, out / "glance.onnx", channels=1)
    typer.echo(f"Wrote {out / 'glance.onnx'}.")
