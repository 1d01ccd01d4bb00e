"""The report of `flatleaf eval`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flatleaf_plugins.evaluation import tables
from flatleaf_plugins.evaluation.ceiling import Ceiling
from flatleaf_plugins.evaluation.figures import Figure, Shape, embedded, in_source, rendered
from flatleaf_plugins.evaluation.metrics import word_counts
from flatleaf_plugins.evaluation.runs import Result, Run

WORST_SHOWN = 6
WORDS_SHOWN = 40


def evaluation_page(folder: Path, runs: Sequence[Run], ceilings: Sequence[Ceiling]) -> bytes:
    figures = {run.name: run.score.figures() for run in runs}
    plots = {
        measure: {name: own[measure] for name, own in figures.items()}
        for measure in figures[runs[0].name]
        if measure not in ("Line precision", "Line recall")
    }
    return rendered(
        "evaluation.html",
        title=f"Scores on {folder.resolve().name}",
        runs=runs,
        comparison=tables.comparison(runs),
        plots=plots,
        times={run.name: run.ms for run in runs},
        ceilings=[(ceiling, tables.ladder(ceiling)) for ceiling in ceilings],
        worst={run.name: [_exhibit(result) for result in _worst(run)] for run in runs},
    )


def _worst(run: Run) -> list[Result]:
    return sorted(run.results, key=lambda result: result.score.accuracy)[:WORST_SHOWN]


def _exhibit(result: Result) -> dict[str, Any]:
    wanted = word_counts(result.truth.wording or "")
    read = word_counts("\n".join(page.text for page in result.pages))
    return {
        "result": result,
        "figure": _figure(result) if result.pages else None,
        "missed": list(wanted - read)[:WORDS_SHOWN],
        "extra": list(read - wanted)[:WORDS_SHOWN] if wanted else [],
    }


def _figure(result: Result) -> Figure:
    truth, source = result.truth, result.pages[0].source
    shapes = [Shape("true", box.outline, box.text) for box in truth.lines]
    shapes += [Shape("true corners", truth.corners)] if truth.corners else []
    return Figure(source.size, embedded(source.decode()), shapes + in_source(result.pages))
