"""How often the small reader is right at each confidence, and how much of the text it read.

    flatleaf scan SET/*.jpg --pipeline offline --out-dir RESULTS --format json
    python benchmarks/reader_calibration.py SET RESULTS

A word is right if the page's truth holds it, and a line if it holds all its words. Case is ignored,
and so are spaces, which labellers place freely. On results of the `default` pipeline, the last
lines give each reader's share of the width; "tiny+ppocr" lines had some words passed on.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import dist
from pathlib import Path
from statistics import fmean
from typing import Any

import typer

from flatleaf_plugins.evaluation.truth import load_set

Record = dict[str, Any]
BINS = [0, 0.5, 0.8, 0.9, 0.95, 0.98, 1]


def lines_with_truth(labelled: Path, results: Path) -> Iterator[tuple[Record, str]]:
    for truth in load_set(labelled):
        letters = "".join((truth.wording or "").upper().split())
        result = results / f"{truth.image.stem}.json"
        for page in json.loads(result.read_text("utf-8"))["pages"]:
            for block in page["blocks"]:
                yield from ((line, letters) for line in block["lines"])


def report(name: str, outcomes: list[tuple[float, bool]]) -> None:
    for low, high in pairwise(BINS):
        if found := [outcome for outcome in outcomes if low < outcome[0] <= high]:
            stated, right = map(fmean, zip(*found, strict=True))
            print(f"{name} {low}-{high}: {len(found)}, stated {stated:.3f}, right {right:.3f}")


def main(labelled: Path, results: Path) -> None:
    words: list[tuple[float, bool]] = []
    lines: list[tuple[float, bool]] = []
    widths: dict[str, float] = defaultdict(float)
    for line, truth in lines_with_truth(labelled, results):
        widths[line["reader"]] += dist(*line["quad"][:2])
        if line["reader"] == "tiny" and line["words"]:
            right = [word["text"].upper() in truth for word in line["words"]]
            words += zip([word["confidence"] for word in line["words"]], right, strict=True)
            lines.append((line["confidence"], all(right)))
    report("words", words)
    report("lines", lines)
    for reader, width in widths.items():
        print(f"read by {reader}: {width / sum(widths.values()):.0%}")


if __name__ == "__main__":
    typer.run(main)
