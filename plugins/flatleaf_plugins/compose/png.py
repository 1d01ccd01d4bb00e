"""`compose.png`."""

from flatleaf import Output, Page, Stage, Writer, hookimpl
from flatleaf_plugins.compose.pictures import FilePerPage, finished, png_bytes, resolution
from flatleaf_plugins.masks import fewest_channels


class Png(Stage):
    """Each page's picture, without loss."""

    @hookimpl
    def compose(self, output: Output) -> Writer:
        return FilePerPage(output, self._encode)

    def _encode(self, page: Page) -> bytes:
        return png_bytes(fewest_channels(finished(page)), dpi=resolution(page))
