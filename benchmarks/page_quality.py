"""Measure turning upright, telling kinds apart and counting pages. See docs/performance.md."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image

from flatleaf import Pipeline
from flatleaf.geometry import Array
from flatleaf_plugins.enhance.kinds import KINDS
from flatleaf_training.synthetic import snapshots
from flatleaf_training.synthetic.albums import Album, pictures_in
from flatleaf_training.synthetic.fonts import Fonts
from flatleaf_training.synthetic.snapshots import snapshot
from flatleaf_training.synthetic.specimens import Specimens

app = typer.Typer(help=__doc__)


@app.command()
def upright(folders: list[Path]) -> None:
    """Turn upright pictures by each quarter, and count those that come out upright."""
    pipeline = Pipeline.load("clean", overrides={"locate": [], "rectify": "upright", "enhance": []})
    right: Counter[int] = Counter()
    paths = [path for folder in folders for path in pictures_in(folder)]
    for path in paths:
        pixels = np.asarray(Image.open(path).convert("RGB"))
        for turns in range(4):
            (page,) = pipeline.run(np.ascontiguousarray(np.rot90(pixels, turns))).pages
            turned = page.findings.get("turned", 0)
            right[90 * turns] += turned == 90 * turns
            if turned != 90 * turns:
                print(f"{path.name}, turned by {90 * turns}, was turned back by {turned}")
    print(f"Right, of {len(paths)} at each angle: {dict(right)}")


@app.command()
def synthetic(fonts: Path, photos: Path | None = None, count: int = 20, seed: int = 1000) -> None:
    """Scan rendered photos, and count the right kinds and the right numbers of pages."""
    specimens = Specimens(Fonts.load(fonts), Album([photos]) if photos else None)
    pipeline = Pipeline.load("clean")
    kinds: Counter[tuple[str, str]] = Counter()
    counted: Counter[str] = Counter()
    for index in range(count):
        for name, wanted, photo in _cases(np.random.default_rng([seed, index]), specimens):
            pages = pipeline.run(photo).pages
            counted[name] += len(pages) == wanted
            if name in KINDS:
                kinds[name, str(pages[0].findings["kind"])] += 1
    wrong = {pair: number for pair, number in kinds.items() if pair[0] != pair[1]}
    print(f"Right kind: {kinds.total() - sum(wrong.values())} of {kinds.total()}; wrong: {wrong}")
    print(f"Right number of pages, of {count} each: {dict(counted)}")


def _cases(rng: np.random.Generator, specimens: Specimens) -> Iterator[tuple[str, int, Array]]:
    """Photos, each with its name and its number of pages."""
    for kind in (*KINDS, "landscape"):
        yield kind, 1, snapshot(rng, [specimens.draw(rng, kind)]).pixels
    yield "folded", 1, snapshot(rng, [specimens.draw(rng, "print")], snapshots.folds(rng)).pixels
    left, right = (specimens.draw(rng, rng.choice(["print", "colour"])) for _ in range(2))
    book = snapshots.spread(rng, left, right)
    yield "spread", 2, snapshot(rng, [book], snapshots.book(rng), 2200).pixels
    receipts = [specimens.draw(rng, "receipt") for _ in range(rng.integers(2, 5))]
    yield "receipts", len(receipts), snapshot(rng, receipts, long_side=2200).pixels


if __name__ == "__main__":
    app()
