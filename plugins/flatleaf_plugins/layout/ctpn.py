"""`layout.ctpn`."""

import numpy as np
from pydantic import Field

from flatleaf import Backend, FileOption, Image, Line, Page, Stage, hookimpl
from flatleaf.geometry import Array
from flatleaf_plugins.layout import proposals
from flatleaf_plugins.layout.boxes import Candidate, best_of_overlapping, line_through
from flatleaf_plugins.layout.scales import Scales, tiled
from flatleaf_plugins.weights import shipped

SCALES = Scales(first_look=0.3e6, smallest=22, best=28, largest=200, multiple=proposals.STRIDE)
MARGIN = 0.17
# Lines higher than this many pixels are also sought in a copy at this scale.
LARGE, FAR = 80, 0.4
SURE, SURE_IF_SHORT = 0.88, 0.95


class CTPN(Stage):
    """Find nearly level lines, on signs and on paper, as chains of narrow text proposals."""

    threshold: float = Field(0.7, gt=0, lt=1, description="The least score of a proposal.")
    lstm: bool = Field(True, description="Judge each proposal with its whole row in view.")
    side_refinement: bool = Field(True, description="End lines at the text, not at a 16 px step.")
    weights: FileOption | None = Field(None, description="From `flatleaf train detector ctpn`.")

    @hookimpl
    def layout(self, page: Page, backend: Backend) -> Page:
        network = backend.network(self.weights or shipped("ctpn"))
        anchors = np.array(network.metadata["anchors"].split(), float)

        def maps(grey: Array) -> Array:
            with_lstm, without = network(grey[None, None].astype(np.float32))
            return np.asarray((with_lstm if self.lstm else without)[0])

        def look(image: Image) -> list[Candidate]:
            whole = tiled(backend, backend.download(backend.grey(image)), maps, proposals.STRIDE)
            found = proposals.suppressed(proposals.decoded(whole, anchors, self.threshold))
            return [self._line(chain) for chain in proposals.chains(found) if _is_sure(chain)]

        def look_near_and_far(image: Image) -> list[Line]:
            small, back = SCALES.afar(backend, image, FAR)
            far = [
                Candidate(line.moved(back), score / FAR)
                for line, score in look(small)
                if line.height > FAR * LARGE
            ]
            return best_of_overlapping(look(image) + far)

        return page.with_lines(SCALES.find(page, look_near_and_far))

    def _line(self, chain: proposals.Proposals) -> Candidate:
        line = line_through(chain.boxes(self.side_refinement), MARGIN, quantile=0.6)
        return Candidate(line, chain.score.sum())


def _is_sure(chain: proposals.Proposals) -> bool:
    """Screws and ornaments pass for a lone character, so a short chain must score higher."""
    is_short = len(chain.score) * proposals.STRIDE < 2 * np.mean(chain.bottom - chain.top)
    return bool(chain.score.mean() > (SURE_IF_SHORT if is_short else SURE))
