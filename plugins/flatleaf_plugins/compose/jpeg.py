"""`compose.jpeg`."""

from pydantic import Field

from flatleaf import Output, Page, Stage, Writer, hookimpl
from flatleaf_plugins.compose.pictures import FilePerPage, finished, jpeg_bytes, resolution
from flatleaf_plugins.masks import fewest_channels


class Jpeg(Stage):
    """Each page's picture, as JPEG."""

    suffixes = (".jpg", ".jpeg")

    quality: int = Field(85, ge=1, le=100, description="Higher is sharper and larger.")

    @hookimpl
    def compose(self, output: Output) -> Writer:
        return FilePerPage(output, self._encode)

    def _encode(self, page: Page) -> bytes:
        return jpeg_bytes(fewest_channels(finished(page)), self.quality, dpi=resolution(page))
