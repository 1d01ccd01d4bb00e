"""Time flatleaf beside its peers, as whole processes on the same cores, and score what each read.

python benchmarks/peers.py SET... --dense 10 --tool rapidocr --tool default

A set is a folder of pictures with a `truth.jsonl`. A tool is `rapidocr`, `paddleocr`, `tesseract`,
one of flatleaf's pipelines, or `python:PIPELINE`. The tools take turns, so that a machine whose
speed drifts treats them alike. `paddleocr` runs in the Python that PADDLEOCR_PYTHON names.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from flatleaf_plugins.evaluation.metrics import Matches, word_matches
from flatleaf_plugins.evaluation.truth import Truth, load_set
from measuring import Command, Cost, measure
from read_with import PEERS
from staged import dense_photo, small_print, thumbnail

Render = Callable[[Path], str]
"""Saves a picture, and gives its text."""
EXTREMES: dict[str, Render] = {
    "thumbnail": thumbnail,
    "12mp": partial(dense_photo, seed=100),
    "48mp": partial(dense_photo, seed=101, photo=(6048, 8064)),
    "6-point": small_print,
}


def main(
    tool: Annotated[list[str], typer.Option(help="The first is what the others are compared to.")],
    sets: Annotated[list[Path] | None, typer.Argument(exists=True, file_okay=False)] = None,
    dense: Annotated[int, typer.Option(help="Add so many 12 MP photos of a dense A4 page.")] = 0,
    extremes: Annotated[bool, typer.Option(help="Add sets of one small or large picture.")] = False,
    format: Annotated[
        str, typer.Option(help="What flatleaf writes. Only JSON is scored.")
    ] = "json",
    runs: int = 1,
) -> None:
    print(f"| Set | Tool | Seconds | Times {tool[0]} | CPU seconds | MB | Word F |")
    print("|---" * 7 + "|")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        rendered = {name: [render] for name, render in EXTREMES.items() if extremes}
        if dense:
            rendered["dense"] = [partial(dense_photo, seed=seed) for seed in range(dense)]
        made = [_rendered_set(scratch / name, renders) for name, renders in rendered.items()]
        for folder in [*(sets or []), *made]:
            _compare(folder, tool, format, runs, scratch)


def _compare(folder: Path, tools: list[str], format: str, runs: int, scratch: Path) -> None:
    truths = load_set(folder)
    pictures = [truth.image for truth in truths]
    results = {tool: scratch / f"{folder.name}-{number}" for number, tool in enumerate(tools)}
    commands = [_command(tool, pictures, results[tool], format) for tool in tools]
    rounds = [[measure(command) for command in commands] for _ in range(runs)]
    costs = [Cost(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]
    for tool, cost in zip(tools, costs, strict=True):
        ratio = costs[0].seconds / cost.seconds
        scored = tool in PEERS or format == "json"
        score = f"{_word_f(truths, results[tool]):.3f}" if scored else ""
        print(
            f"| {folder.name} | {tool} | {cost.seconds:.2f} | {ratio:.1f} "
            f"| {cost.cpu_seconds:.1f} | {cost.megabytes:.0f} | {score} |",
            flush=True,
        )


def _command(tool: str, pictures: list[Path], out_dir: Path, format: str) -> Command:
    if tool in PEERS or tool.startswith("python:"):
        python = os.environ.get(f"{tool.upper()}_PYTHON", sys.executable)
        return [python, Path(__file__).with_name("read_with.py"), tool, out_dir, *pictures]
    options = ["--pipeline", tool, "--format", format, "--overwrite", "--out-dir", str(out_dir)]
    return [sys.executable, "-m", "flatleaf", "scan", *pictures, *options]


def _word_f(truths: list[Truth], results: Path) -> float:
    def text(truth: Truth) -> str:
        pages = json.loads((results / f"{truth.image.stem}.json").read_bytes())["pages"]
        return "\n".join(block["text"] for page in pages for block in page["blocks"])

    return Matches.total(word_matches(truth.wording or "", text(truth)) for truth in truths).f


def _rendered_set(folder: Path, renders: Sequence[Render]) -> Path:
    folder.mkdir()
    with (folder / "truth.jsonl").open("w", encoding="utf-8") as truth:
        for number, render in enumerate(renders):
            text = render(folder / f"{number}.jpg")
            print(json.dumps({"image": f"{number}.jpg", "text": text}), file=truth)
    return folder


if __name__ == "__main__":
    typer.run(main)
