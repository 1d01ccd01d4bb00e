"""A labelled set: a folder of pictures, and a `truth.jsonl` with one line for each."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from flatleaf import UsageError
from flatleaf.errors import describe
from flatleaf.geometry import Point, Quad, rectangle

TRUTH = "truth.jsonl"


class Label(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Box(Label):
    """A line or a word, in pixels of the picture as displayed."""

    box: tuple[float, float, float, float]
    text: str = ""
    ignore: bool = False
    quad: Quad | None = None
    """Its outline, if it is not upright."""
    splits: tuple[Point, ...] | None = None
    """A point before, between and after its characters."""

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        left, top, right, bottom = self.box
        if right < left or bottom < top:
            raise ValueError("a box is [left, top, right, bottom]")
        return self

    @property
    def outline(self) -> Quad:
        left, top, right, bottom = self.box
        return self.quad or rectangle(right - left, bottom - top, left, top)


class Truth(Label):
    """What is known about one picture. Whatever is left out is not scored."""

    image: Path
    corners: Quad | None = None
    """Given as null for a picture that shows no page."""
    aspect: float | None = Field(None, gt=0.01, lt=100)
    flat: Path | None = None
    """The page as it was before it was printed."""
    boxes: tuple[Box, ...] | None = None
    text: str | None = None
    """In reading order."""
    blocks: tuple[object, ...] | None = None
    """If present, `text` holds only the body: no tables, figures, headers or footers."""

    @property
    def tells_corners(self) -> bool:
        return "corners" in self.model_fields_set

    @property
    def lines(self) -> list[Box]:
        return [box for box in self.boxes or () if not box.ignore]

    @property
    def wording(self) -> str | None:
        """All of its words, in any order."""
        return " ".join(box.text for box in self.lines).strip() or self.text


def load_set(folder: Path) -> list[Truth]:
    path = folder / TRUTH
    try:
        rows = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise UsageError(f"{path}: {describe(error)}") from error
    truths = [
        _parsed(row, folder, f"{path}:{number}")
        for number, row in enumerate(rows, 1)
        if row.strip()
    ]
    if not any(each.tells_corners or each.wording or each.boxes is not None for each in truths):
        raise UsageError(f"{path} has nothing to score: no `corners`, `boxes` or `text`")
    return truths


def labelled_lines(folder: Path) -> dict[Path, list[Box]]:
    """The boxes of each picture that has some, in a folder that may have no labels at all."""
    truths = load_set(folder) if (folder / TRUTH).exists() else []
    return {truth.image: truth.lines for truth in truths if truth.boxes is not None}


def _parsed(row: str, folder: Path, where: str) -> Truth:
    try:
        truth = Truth.model_validate_json(row)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"{part}: " for part in first["loc"])
        raise UsageError(f"{where}: {key}{first['msg'].removeprefix('Value error, ')}") from error
    files = {key: folder / name for key in ("image", "flat") if (name := getattr(truth, key))}
    for file in files.values():
        if not file.is_file():
            raise UsageError(f"{where}: there is no picture {file}")
    return truth.model_copy(update=files)
