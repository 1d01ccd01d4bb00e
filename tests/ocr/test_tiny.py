from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import onnx
import pytest
from PIL import Image, ImageDraw, ImageFont

from flatleaf import Line, ModelUnavailable, Pipeline
from flatleaf.geometry import bounds, rectangle
from flatleaf.inputs import sources_of
from flatleaf_plugins.ocr.certainty import Calibration
from flatleaf_plugins.ocr.looks import UNREADABLE, look
from flatleaf_plugins.weights import shipped
from flatleaf_training.synthetic import damage
from training.assets import DEJAVU, needs_dejavu

pytestmark = needs_dejavu
SIZE, MARGIN = 32, 12


def face(name="DejaVuSans"):
    return ImageFont.truetype(DEJAVU / f"{name}.ttf", SIZE, layout_engine=ImageFont.Layout.BASIC)


def printed(text, name="DejaVuSans"):
    picture = Image.new("L", (int(face(name).getlength(text)) + 2 * MARGIN, 46), 255)
    ImageDraw.Draw(picture).text((MARGIN, 4), text, 0, face(name))
    return np.array(picture)


def read(pixels, weights: Path | None = None, quad=None, **options):
    options |= {"weights": str(weights)} if weights else {}
    pipeline = Pipeline.load("clean", overrides={"ocr": {"tiny": options}}, jobs=1)
    page = pipeline.open(next(sources_of([np.ascontiguousarray(pixels)])))
    (page,) = pipeline.plans["ocr"](page.with_lines([Line(quad or rectangle(*page.size))]))
    return page.lines[0]


@pytest.mark.parametrize("name", ["DejaVuSans", "DejaVuSerif-Bold", "DejaVuSansMono"])
@pytest.mark.parametrize(
    "text",
    [
        "The quick brown fox jumps over the lazy dog.",
        "Total: €1,234.50 (19% VAT) #7741-B",
        "Größe für Bäume, déjà reçu, mañana",
        "Teh recieved ammount",  # no spelling is corrected
    ],
)
def test_print_is_read_as_it_stands(text, name):
    line = read(printed(text, name))
    assert (line.text, line.reader, line.unreadable) == (text, "tiny", False)


@pytest.mark.parametrize("name", ["DejaVuSans", "DejaVuSerif-Bold", "DejaVuSansMono"])
def test_rare_accents_are_read_or_else_doubted(name):
    text = "Zażółć gęślą příliš kůň, søndag på"
    pairs = zip(read(printed(text, name)).words, text.split(), strict=True)
    misread = [word for word, truth in pairs if word.text != truth]
    assert len(misread) <= 1
    assert all(word.confidence < 0.8 for word in misread)


def test_clean_print_is_read_with_confidence():
    line = read(printed("Payment is due by 14 March 2031"))
    assert line.confidence > 0.9
    assert all(word.confidence > 0.9 for word in line.words)


@pytest.mark.parametrize(
    "change",
    [
        lambda pixels: ~pixels,
        lambda pixels: pixels // 6 + 60,
        lambda pixels: np.pad(pixels, 7, constant_values=255),
        lambda pixels: pixels[8:-4],
        lambda pixels: cv2.resize(pixels, None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA),
        lambda pixels: cv2.resize(pixels, None, fx=0.55, fy=1, interpolation=cv2.INTER_AREA),
        lambda pixels: cv2.line(pixels, (0, 37), (999, 37), 0, 2),
    ],
    ids=["light on dark", "faint", "loose", "tight", "small", "condensed", "underlined"],
)
def test_the_look_of_a_line_does_not_change_its_text(change):
    assert read(change(printed("Shipping charge 48.25"))).text == "Shipping charge 48.25"


def test_word_boxes_lie_on_their_words():
    text = "Wide margins surround 12 little words"
    for word in read(printed(text)).words:
        left, _, right, _ = bounds(word.quad)
        start = MARGIN + face().getlength(text[: text.index(word.text)])
        assert left == pytest.approx(start, abs=SIZE / 2)
        assert right == pytest.approx(start + face().getlength(word.text), abs=SIZE / 2)


@pytest.mark.parametrize("text", ["Счёт на оплату услуг", "Καλημέρα σε όλους", "שלום עולם יפה"])
def test_other_scripts_are_unreadable_and_get_no_text(text):
    line = read(printed(text))
    assert (line.unreadable, line.text, line.confidence) == (True, "", 0)


def test_a_mixed_line_is_marked_and_keeps_its_latin_words():
    line = read(printed("Customer number заказчика 58213"))
    assert line.unreadable
    # A word that seems to touch the other script may be part of it, and is left out.
    assert line.text in ("Customer number 58213", "Customer number")


@pytest.mark.parametrize("seed", range(6))
def test_barcodes_and_textures_get_no_text(seed):
    rng = np.random.default_rng(seed)
    bars = np.repeat(np.arange(80) % 2 * 255, 2 * rng.integers(1, 4, 80))
    texture = cv2.blur(rng.integers(256, size=(40, 300), dtype=np.uint8), (5, 5))
    for pixels in np.tile(bars, (40, 1)).astype(np.uint8), texture:
        line = read(pixels)
        assert (line.unreadable, line.text) == (True, "")


def test_blank_paper_and_a_speck_of_a_line_get_no_text():
    assert read(np.full((40, 300), 240, np.uint8)).text == ""
    assert read(printed("a line"), quad=rectangle(0.5, 0.5)).text == ""


def test_upside_down_print_is_not_believed():
    assert read(printed("Delivery note 2031")[::-1, ::-1]).confidence < 0.1


@pytest.mark.parametrize("turns", [1, 3])
def test_sideways_print_is_read_whichever_way_it_runs(turns):
    pixels = np.rot90(printed("Archive copy 4471"), turns)
    a, b, c, d = rectangle(*pixels.shape[::-1])
    assert read(pixels, quad=(b, c, d, a)).text == "Archive copy 4471"


def test_confidence_tells_right_readings_from_wrong_ones():
    rng, right, wrong = np.random.default_rng(0), [], []
    # Several, since the mean for one moves by 0.05 when FreeType sets a glyph a pixel aside.
    for text in (
        "Ref 83-506 Marlow",
        "Paid 41.70 on Friday",
        "Room 12, Harbour Lane",
        "Order K9 was sent",
    ):
        strips = [damage.photographed(rng, printed(text), 1.7 * SIZE) for _ in range(40)]
        strips += [cv2.GaussianBlur(printed(text), None, blur) for blur in np.arange(3, 8, 0.5)]
        for line in map(read, strips):
            (right if line.text == text else wrong).append(line.confidence)
    assert np.mean(right) > 0.8
    assert np.mean(wrong) < 0.4


def test_known_words_settle_blurred_letters():
    text = "Delivery address for the monthly statement"
    blurred = [cv2.GaussianBlur(printed(text), None, blur) for blur in np.arange(3.6, 5, 0.1)]

    def right(**options):
        words = (read(pixels, **options).text.split() for pixels in blurred)
        return sum(word in text.split() for line in words for word in line)

    assert right() > right(vocabulary=False)


def test_two_looks_that_disagree_lower_the_confidence_of_the_word_at_issue():
    alphabet = ["", UNREADABLE, "a", "b", " "]

    def seen(*looks):
        paths = (np.array([[0, 0, 1, 0, 0], [0, 0, 0, 0, 1], [0, 0, p, 1 - p, 0]]) for p in looks)
        backend = SimpleNamespace(infer=lambda *_: [[next(paths)[None].astype(np.float32)]])
        (glance,) = look(backend, None, alphabet, [printed("a")])
        return glance.text, list(Calibration()(glance.odds.words))

    assert seen(0.6, 0.9) == ("a a", pytest.approx([1, 0.9], abs=0.01))
    assert seen(0.4, 0.9) == ("a a", pytest.approx([1, 0.78], abs=0.01))


def test_weights_without_an_alphabet_are_refused(tmp_path):
    model = onnx.load(shipped("reader"))
    del model.metadata_props[:]
    onnx.save(model, tmp_path / "bare.onnx")
    with pytest.raises(ModelUnavailable, match="alphabet"):
        read(printed("text"), tmp_path / "bare.onnx")


def test_the_weights_fit_their_share_of_the_wheel():
    assert sum(path.stat().st_size for path in shipped("reader").parent.glob("*.*")) <= 8_000_000
    assert shipped("reader").stat().st_size <= 4_000_000
