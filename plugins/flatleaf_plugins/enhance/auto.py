"""`enhance.auto`."""

from functools import partial

from pydantic import Field

from flatleaf import Backend, Image, Page, Stage, hookimpl
from flatleaf.picture import Finish
from flatleaf_plugins.enhance.kinds import Kind, kind_of
from flatleaf_plugins.enhance.survey import Survey
from flatleaf_plugins.enhance.treatment import Strength, Treatment, exposure_curve
from flatleaf_plugins.sighting import sight

STRENGTHS = {
    "print": Strength(),
    "colour": Strength(cleaning=0.1, gamma=1.3),
    "receipt": Strength(cleaning=0.1, gamma=1.6),
    "handwriting": Strength(cleaning=0.08, gamma=1.6),
    "whiteboard": Strength(cleaning=0.14, gamma=1.8),
    "card": Strength(cleaning=0.06, gamma=1.2),
}


class Auto(Stage):
    """Recognise the kind of document, and clean it as suits that kind."""

    kind: Kind | None = Field(None, description="The kind of document, if it is known.")

    @hookimpl
    def enhance(self, page: Page, backend: Backend) -> Page:
        page = page.settled()
        survey, kind = Survey(page, backend), self.kind
        if kind is None:
            page, text = sight(page)
            kind = kind_of(page, survey, text)
        page = page.with_findings(kind=kind)
        if not survey.is_grey:
            return page.with_finish(*_finish(survey, kind))

        # Grey suits every finish of a grey scan, so the choice can wait until a picture is wanted.
        # Its survey is too large to keep for each page of a long document.
        def finish(image: Image) -> Image:
            chosen, grey = _finish(Survey(page, backend), kind)
            return chosen(page.picture.converted(image, grey))

        return page.with_finish(finish, grey=True)


def _finish(survey: Survey, kind: Kind) -> tuple[Finish, bool]:
    """What suits a page, and whether that takes the picture in grey."""
    if kind == "photo" or survey.is_dark:
        return partial(survey.backend.lookup, table=exposure_curve(survey)), False
    treatment = Treatment.plan(survey, STRENGTHS[kind])
    if kind == "card":
        return treatment.keeping_tint().in_colour, False
    if not survey.is_colourblind:
        if kind in ("handwriting", "whiteboard") and not survey.pictures.any():
            return treatment.in_inks, False
        if treatment.colourful.any():
            return treatment.mixed, False
    return treatment.in_grey, True
