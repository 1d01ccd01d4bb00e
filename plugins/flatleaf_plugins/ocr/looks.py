"""How the small reader looks at a strip: what its network is shown, and how often."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np

from flatleaf import Backend, Network
from flatleaf.geometry import Array
from flatleaf_plugins.ocr import certainty, ctc
from flatleaf_plugins.ocr.spelling import Speller

HEIGHT = 32
STRIDE = 4  # columns to a frame
STRETCH = 1.25  # leaves condensed print the frames that CTC needs between its characters
GAP = 128  # the grey beyond a strip's ends
UNREADABLE = "\ufffd"
FAINTEST = 16  # grey levels; less contrast than this is not stretched to the full range


class View(NamedTuple):
    widen: float
    trim: int
    """Rows left out above and below."""
    below: float = math.inf
    """The log odds of a line under which this view is worth its time."""

    def input(self, grey: Array) -> Array:
        rows = grey[self.trim : len(grey) - self.trim]
        return as_batch(prepared(rows, max(1, round(grey.shape[1] * self.widen))))


# The network errs differently on print that is narrower and wider.
VIEWS = View(1, 1), View(0.82, 2, below=0.5), View(1.25, 2, below=-1)


class Look(NamedTuple):
    characters: list[ctc.Character]
    odds: certainty.Odds

    @property
    def text(self) -> str:
        return "".join(character.text for character in self.characters)


def look(
    backend: Backend,
    network: Network,
    alphabet: Sequence[str],
    strips: Sequence[Array],
    speller: Speller | None = None,
    views: Sequence[View] = VIEWS,
) -> list[Look]:
    """Read grey strips, `HEIGHT` high, in one view after another until sure; keep the surest."""
    best: dict[int, Look] = {}
    for view in views:
        pending = [i for i in range(len(strips)) if i not in best or _invites(best[i], view)]
        if not pending:
            break
        outputs = backend.infer(network, view.input, [strips[index] for index in pending])
        lines = [frames[0] for frames, *_ in outputs]
        frames, ends = np.concatenate(lines), list(accumulate(map(len, lines)))
        if speller:
            speller.reweigh(frames, ends)
        looks = _decoded(frames, ends, alphabet, STRIDE / view.widen)
        for index, seen in zip(pending, looks, strict=True):
            best[index] = _surer(best[index], seen) if index in best else seen
    return list(best.values())


def _invites(seen: Look, view: View) -> bool:
    # Looking until another script passes for Latin would only make nonsense.
    return seen.odds.line < view.below and UNREADABLE not in seen.text


def _decoded(
    frames: Array, ends: Sequence[int], alphabet: Sequence[str], stride: float
) -> list[Look]:
    """From probabilities of shape (frames, classes), of lines that end at `ends`."""
    mark, path = alphabet.index(UNREADABLE), frames.argmax(1)
    # The network marks all of what it cannot read, so a stray frame of that class is only doubt.
    for start, end in pairwise([0, *ends]):
        if mark in (own := path[start:end]):
            stray = (own == mark) & (cv2.blur(frames[start:end, [mark]], (1, 5))[:, 0] < 0.5)
            own[stray] = frames[start:end][stray].argpartition(-2, axis=1)[:, -2]
    found = ctc.characters(path, frames[np.arange(len(path)), path], ends, alphabet, stride)
    return list(map(Look, found, certainty.odds(frames, path, ends)))


def _surer(*looks: Look) -> Look:
    """The likelier of two readings, less sure where the other contradicts it."""
    other, chosen = sorted(looks, key=lambda seen: seen.odds.line)
    words, rivals = chosen.text.split(), other.text.split()
    doubt = float(np.logaddexp(0, other.odds.line)) * (words != rivals)
    contradicted = np.array([words.count(word) > rivals.count(word) for word in words], bool)
    odds = certainty.Odds(chosen.odds.words - doubt * contradicted, chosen.odds.line - doubt)
    return Look(chosen.characters, odds)


def prepared(grey: Array, width: int) -> Array:
    """A strip at the network's height, dark on light, its tones stretched to the full range."""
    grey = cv2.resize(grey, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    if _is_light_on_dark(grey):
        grey = ~grey
    darkest, lightest = cv2.minMaxLoc(grey)[:2]
    gain = 255 / max(lightest - darkest, FAINTEST)
    stretched: Array = cv2.convertScaleAbs(grey, alpha=gain, beta=255 - lightest * gain)
    return stretched


def _is_light_on_dark(grey: Array) -> bool:
    """Ink is rarer than paper, so it skews a strip's detail its own way, even under a shadow."""
    shading = cv2.blur(grey, (HEIGHT + 1, HEIGHT + 1), borderType=cv2.BORDER_REPLICATE)
    detail = cv2.subtract(grey, shading, dtype=cv2.CV_32F)
    detail -= detail.mean()
    return bool((detail * detail * detail).sum() > 0)


def scaled(pixels: Any) -> Any:
    """The network's input for NumPy or JAX pixels: zero for `GAP`, as its own padding is."""
    return pixels * np.float32(1 / GAP) - 1


def as_batch(pixels: Array) -> Array:
    width = pixels.shape[1]
    batch = np.zeros((1, 1, HEIGHT, (width // STRIDE + 2) * STRIDE), np.float32)
    batch[0, 0, :, :width] = scaled(pixels)
    return batch
