import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from flatleaf import scan
from flatleaf.geometry import bounds
from harness import flatleaf, pages_of, write
from staged import printed

DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
SCRIPTED = """
    from dataclasses import replace
    from flatleaf import Line, Stage, Word, hookimpl
    from flatleaf.geometry import rectangle

    DOUBT = {"?": 0.1, "~": 0.7}

    class First(Stage):
        '''Reads one line, with a word every 100 px. A "?" is doubt, and a "~" a little.'''
        text: str

        @hookimpl
        def ocr(self, page):
            words = [
                Word(text, rectangle(80, 20, 100 * place + 10), DOUBT.get(text[-1], 1))
                for place, text in enumerate(self.text.split())
            ]
            line = Line(rectangle(100 * len(words), 20))
            line = line.read_as(words, min(word.confidence for word in words), "first")
            return page.with_lines([replace(line, unreadable=self.text == "?")])

    class Second(Stage):
        confidence: float = 1
        text: str = "new"

        @hookimpl
        def ocr(self, page):
            sure = self.confidence
            return page.with_readings(
                line.read_as([Word(self.text, line.quad, sure)], sure, "second")
                for line in page.lines
            )

    @hookimpl
    def register_stages():
        return {"ocr.first": First, "ocr.second": Second}
"""


@pytest.fixture
def cascade(here):
    write("scripted.py", SCRIPTED)

    def run(text, second="second", **options):
        stage = {"cascade": {"first": {"first": {"text": text}}, "second": second, **options}}
        overrides = {"plugins": "scripted.py", "ocr": stage}
        return scan(np.zeros((20, 600), np.uint8), "bare.yaml", overrides=overrides).pages[0]

    return run


def test_the_second_reader_is_not_run_where_there_is_no_doubt(cascade):
    assert [step.name for step in cascade("a b c").steps] == ["first", "cascade"]


def test_only_the_doubted_words_are_read_again(cascade):
    (line,) = cascade("a? b c? d? e f").lines
    assert (line.text, line.reader) == ("new b new e f", "first+second")
    left, _, right, _ = bounds(line.words[2].quad)
    assert 190 < left < 210 and 390 < right < 410


@pytest.mark.parametrize(("text", "options"), [("a? b? c", {}), ("a? b c d", {"words": False})])
def test_a_whole_line_is_read_again(cascade, text, options):
    (line,) = cascade(text, **options).lines
    assert (line.text, line.reader) == ("new", "second")


def test_a_little_doubt_is_passed_on_only_while_there_is_little_of_it(cascade):
    assert cascade("a b~ c d e f g h i j").lines[0].text == "a new c d e f g h i j"
    assert cascade("a? b~ c d? e f g h i j").lines[0].text == "new b~ c new e f g h i j"


def test_an_unreadable_line_takes_only_a_confident_second_reading(cascade):
    assert cascade("?").problems == ()
    with pytest.warns(match="over a fifth of the lines"):
        assert cascade("?", {"second": {"confidence": 0.6}}).lines[0].unreadable


def test_a_box_on_a_page_without_chinese_is_no_chinese_character(cascade):
    assert cascade("a b? c d", {"second": {"text": "口"}}).text == "a b? c d"
    assert cascade("a b? c d", {"second": {"text": "水"}}).text == "a 水 c d"


@pytest.mark.parametrize(
    ("first", "second", "options", "kept"),
    [
        ("morning~", "moming", {}, "morning~"),
        ("morning~", "moming", {"vocabulary": False}, "moming"),
        ("moming~", "morning", {}, "morning"),
        ("the~", "水", {}, "水"),
    ],
)
def test_of_two_like_readings_the_known_word_is_kept(cascade, first, second, options, kept):
    doubtful = {"second": {"text": second, "confidence": 0.8}}
    assert cascade(f"a {first} c d", doubtful, threshold=0.9, **options).text == f"a {kept} c d"


def test_the_json_says_who_read_each_line(here):
    printed(["Tickets cost 12.50 for adults"], (800, 200)).save("a.png")
    for threshold, reader in (0, "tiny"), (1, "ppocr"):
        option = f"ocr={{cascade: {{threshold: {threshold}, spare: 0}}}}"
        flatleaf("scan", "a.png", "-o", "a.json", "--overwrite", "--set", option)
        (line,) = pages_of("a.json")[0]["blocks"][0]["lines"]
        assert (line["text"], line["reader"]) == ("Tickets cost 12.50 for adults", reader)


@pytest.mark.skipif(not DEJAVU.exists() and not os.environ.get("CI"), reason="needs DejaVu Sans")
@pytest.mark.parametrize("pipeline", ["offline", "default"])
def test_a_script_that_no_reader_knows_is_reported_and_gives_no_nonsense(here, pipeline):
    lines = [
        "Паром уходит от северного причала",
        "каждое утро и возвращается до темноты.",
        "Билеты для детей не нужны, а зимой",
        "переправу могут отменить без предупреждения.",
    ]
    sheet = Image.new("RGB", (1000, 400), "white")
    font = ImageFont.truetype(DEJAVU, 32)
    ImageDraw.Draw(sheet).multiline_text((60, 60), "\n".join(lines), "black", font, spacing=24)
    sheet.save("a.png")
    done = flatleaf("scan", "a.png", "-o", "a.txt", "-o", "a.pdf", "-p", pipeline, status=1)
    assert done.stderr.count("\n") == 1
    assert "--language" in done.stderr
    assert Path("a.txt").read_text().strip() == ""
    assert Path("a.pdf").exists()
