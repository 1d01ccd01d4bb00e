"""Our own trained networks, each beside its card."""

from pathlib import Path

WORD_LISTS = Path(__file__).with_name("words.zip")


def shipped(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.onnx")
