"""`locate.fcn`."""

from functools import cache

import cv2
import numpy as np
from pydantic import Field

from flatleaf import Backend, Declined, FileOption, Network, Page, Stage, hookimpl
from flatleaf.geometry import Array, Size, scaled
from flatleaf_plugins.locate.quads import decline_if_uncroppable
from flatleaf_plugins.locate.refine import refined
from flatleaf_plugins.locate.sheets import FRAME, Maps, Sheet, find_sheets
from flatleaf_plugins.locate.spare import is_part_of_page, is_printed_frame, widened
from flatleaf_plugins.sighting import Text, sight
from flatleaf_plugins.weights import shipped

WORKING_SIDE = 1024
NO_MARGIN = 0.008
SHORTEST_LINE = 2.5  # in its own heights; a shorter one may be a speck on the table
RIM = 4  # map pixels
SAME_COLOUR = 10
ALL_PAPER = 0.98
VIEWS = [(0, 1), (2, 1), (1, -1), (3, -1)]  # quarter turns, and -1 to mirror
VIEW_PIXELS = 256**2  # for all views together, which fixes the time


class FCN(Stage):
    """Find each page with our own small network, then fit its sides to the photo's edges.

    It declines a scan, a screenshot and a photo without paper, and the whole frame is kept.
    """

    confidence: float = Field(0.65, ge=0, le=1, description="The least for which it crops.")
    weights: FileOption | None = Field(None, description="A model from `flatleaf train finder`.")

    @hookimpl
    def locate(self, page: Page, backend: Backend) -> list[Page]:
        decline_if_uncroppable(page)
        # Whole multiples of the network's side are by far the quickest to shrink.
        size = scaled(page.size, WORKING_SIDE / max(page.size), multiple=WORKING_SIDE // 4)
        pixels = backend.download(page.picture.view(size))
        maps = map_out(pixels, backend.network(self.weights or shipped("finder")))
        sheets = find_sheets(maps, size)
        if not sheets:
            raise Declined("no paper shows")
        if np.abs(sheets[0].corners / size - FRAME).max() < NO_MARGIN:
            raise Declined("the page fills the frame")
        if sheets[0].confidence < self.confidence:
            raise Declined(f"the outline is doubtful ({sheets[0].confidence:.2f})")
        sheets = [refined(sheet, pixels) for sheet in sheets if sheet.confidence >= self.confidence]
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        if is_part_of_page(sheets[0], grey) or is_printed_frame(sheets[0], pixels, grey):
            raise Declined("the outline seems to be printed on the page")
        sheets.sort(key=lambda sheet: sheet.corners.sum())
        sighted = cache(lambda: sight(page)[1])

        def located(sheet: Sheet) -> Page:
            others = [other for other in sheets if other is not sheet]
            spared = widened(sheet, pixels, grey, lambda: _own_lines(sighted(), others, page, size))
            return _located(page, sheet, *spared, size)

        return list(map(located, sheets))


def _own_lines(text: Text, others: list[Sheet], page: Page, size: Size) -> Array:
    """The quads, in a picture of `size`, of the lines that lie on none of the other sheets."""
    lines = text.only(text.length > SHORTEST_LINE).lines
    quads = np.reshape([line.quad for line in lines], (-1, 4, 2)) * size / page.size
    for other in others:
        quads = quads[other.misses(quads.mean(1))]
    return np.asarray(quads)


def _located(page: Page, sheet: Sheet, corners: Array, outline: Array, size: Size) -> Page:
    scale = np.divide(page.size, size)
    page = page.with_corners(page.to_source(corners * scale), sheet.confidence)
    return page.with_outline(page.to_source(outline[::4] * scale))


def map_out(pixels: Array, network: Network) -> Maps:
    """The mean of the network's maps for several turned and mirrored views, which err apart."""
    side = int(network.metadata["side"])
    small = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA).transpose(2, 0, 1)

    def seen(views: list[tuple[int, int]]) -> list[Array]:
        batch = [np.rot90(small[..., ::step], turns, (1, 2)) for turns, step in views]
        outputs = zip(network(np.array(batch, np.float32))[0], views, strict=True)
        return [np.rot90(maps, -turns, (1, 2))[..., ::step] for maps, (turns, step) in outputs]

    upright, others = seen(VIEWS[:1]), VIEWS[1 : VIEW_PIXELS // side**2]
    # A scan shows at first sight.
    if others and Maps(*upright[0]).extent.mean() < ALL_PAPER:
        upright += seen(others)
    maps = Maps(*np.mean(upright, axis=0))
    for turns in range(4):
        _run_to_top(np.rot90(maps.extent, turns), np.rot90(small, turns, (1, 2)))
    return maps


def _run_to_top(extent: Array, picture: Array) -> None:
    """The network shies from the frame. Fill in its extent where the paper's colour goes on."""
    outer = picture[:, 0, ::2].astype(np.float32)
    inner = picture[:, 2 * RIM : 4 * RIM, ::2].astype(np.float32)  # spans both paper and print
    same = ((outer > inner.min(1) - SAME_COLOUR) & (outer < inner.max(1) + SAME_COLOUR)).all(0)
    same = (np.convolve(same, np.ones(5), "same") > 2) & (extent[0] > 0.08)
    extent[:RIM] = np.maximum(extent[:RIM], extent[RIM] * same)
