"""From trained variables to the one file that `ocr.tiny` loads: int8, calibrated, with alphabet."""

import json
from collections.abc import Mapping
from pathlib import Path

import onnx
from sklearn.linear_model import LogisticRegression

from flatleaf_backends.cpu import CpuBackend
from flatleaf_plugins.ocr.certainty import Calibration
from flatleaf_plugins.ocr.looks import UNREADABLE, VIEWS, look
from flatleaf_training.checkpoint import Variables
from flatleaf_training.export import export
from flatleaf_training.graph import Symbol
from flatleaf_training.quantise import quantise
from flatleaf_training.reader.data import CLASSES, PLAIN
from flatleaf_training.reader.network import Reader
from flatleaf_training.reader.rendered import Sample

Outcome = tuple[float, bool]  # the network's log odds, and whether it was right


def release(
    network: Reader, variables: Variables, exams: Mapping[str, list[Sample]], path: Path
) -> None:
    samples = [sample for exam in exams.values() for sample in exam]
    export(network, variables, path, channels=1, storage="float32", finish=_as_frames)
    some = samples[:: len(samples) // 300 + 1]
    quantise(path, (VIEWS[0].input(sample.strip()) for sample in some), exact_output=True)
    words, lines = _outcomes(path, samples)
    calibration = {"word": fitted(words), "line": fitted(lines)}
    model = onnx.load(path)
    metadata = {"character": "\n".join(CLASSES[1:-1]), "calibration": json.dumps(calibration)}
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, path)


def fitted(outcomes: list[Outcome]) -> Calibration:
    odds, right = [[odds] for odds, _ in outcomes], [right for _, right in outcomes]
    if len(set(right)) < 2:  # a network that has learnt nothing yet
        return Calibration()
    regression = LogisticRegression().fit(odds, right)
    return Calibration(float(regression.coef_[0, 0]), float(regression.intercept_[0]))


def _as_frames(logits: Symbol) -> Symbol:
    """Probabilities of shape (batch, frames, classes), as PP-OCR gives them."""
    rows = logits.then("Transpose", perm=[0, 2, 3, 1])
    frames = rows.then("Reshape", logits.graph.constant([0, -1, len(CLASSES)], "int64"))
    return frames.then("Softmax", axis=2)


def _outcomes(path: Path, samples: list[Sample]) -> tuple[list[Outcome], list[Outcome]]:
    """For the words and for the lines that the network takes to be Latin print."""
    backend = CpuBackend("cpu", {}, 1)
    glances = look(backend, backend.network(path), CLASSES, [each.strip() for each in samples])
    words: list[Outcome] = []
    lines: list[Outcome] = []
    for sample, glance in zip(samples, glances, strict=True):
        read, truth = glance.text.split(), sample.text.translate(str.maketrans(PLAIN)).split()
        if read and UNREADABLE not in glance.text:
            words += zip(glance.odds.words.tolist(), [word in truth for word in read], strict=True)
            lines.append((glance.odds.line, read == truth))
    return words, lines
