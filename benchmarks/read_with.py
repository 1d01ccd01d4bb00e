"""Read pictures with a peer at its defaults, and write its lines in the shape of flatleaf's JSON.

python benchmarks/read_with.py TOOL OUT_DIR PICTURE...

The tool `python:PIPELINE` is flatleaf itself, as a program would call it.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Texts = Iterator[list[str]]


def rapidocr(pictures: list[Path]) -> Texts:
    from rapidocr import RapidOCR

    engine = RapidOCR()
    return (list(engine(picture).txts or ()) for picture in pictures)


def paddleocr(pictures: list[Path]) -> Texts:
    """With the models that RapidOCR has."""
    from paddleocr import PaddleOCR

    from flatleaf.cache import cache_folder

    models = cache_folder() / "test-models"
    engine = PaddleOCR(
        engine="onnxruntime",
        text_detection_model_name="PP-OCRv6_small_det",
        text_detection_model_dir=str(models / "PP-OCRv6_small_det_onnx"),
        text_recognition_model_name="PP-OCRv6_small_rec",
        text_recognition_model_dir=str(models / "PP-OCRv6_small_rec_onnx"),
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        use_textline_orientation=False,
    )
    return (engine.predict(str(picture))[0]["rec_texts"] for picture in pictures)


def tesseract(pictures: list[Path]) -> Texts:
    """As one single-threaded process a core."""

    def read(picture: Path) -> list[str]:
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(["tesseract", picture, "-"], capture_output=True, env=one_thread)
        return [done.stdout.decode()]

    return ThreadPoolExecutor(os.cpu_count()).map(read, pictures)


def from_python(pipeline: str, pictures: list[Path]) -> Texts:
    import flatleaf

    pages = flatleaf.Pipeline.load(pipeline).run(pictures).pages
    return ([page.text for page in pages if page.source.name == str(name)] for name in pictures)


PEERS = {peer.__name__: peer for peer in (rapidocr, paddleocr, tesseract)}


def main(tool: str, out_dir: Path, pictures: list[Path]) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    out_dir.mkdir(parents=True, exist_ok=True)
    pipeline = tool.removeprefix("python:")
    found = PEERS[tool](pictures) if tool in PEERS else from_python(pipeline, pictures)
    for picture, texts in zip(pictures, found, strict=True):
        blocks = [{"kind": "paragraph", "text": text} for text in texts]
        result = json.dumps({"pages": [{"blocks": blocks}]})
        (out_dir / f"{picture.stem}.json").write_text(result, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
