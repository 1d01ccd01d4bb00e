import json
from zipfile import ZipFile

import jax
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from typer.testing import CliRunner

from flatleaf import scan
from flatleaf_plugins.ocr.looks import HEIGHT, UNREADABLE
from flatleaf_training.cli import app
from flatleaf_training.reader.data import CLASSES, FREE, Rows, packed
from flatleaf_training.reader.network import loss
from flatleaf_training.reader.real import load_lines
from flatleaf_training.reader.release import fitted
from flatleaf_training.reader.rendered import Sample
from flatleaf_training.synthetic import damage
from flatleaf_training.synthetic.fonts import Fonts
from flatleaf_training.synthetic.text import ALPHABET, Texts
from flatleaf_training.words import words as pack_words
from training.assets import DEJAVU, needs_dejavu

pytestmark = needs_dejavu
LINES = ["Invoice number 4471", "Payment is due within thirty days of the delivery of these goods"]


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    (folder / "en.txt").write_text("the\npaper\nfolded\nletter\ncafé", encoding="utf-8")
    (folder / "ru.txt").write_text("бумага\nписьмо", encoding="utf-8")
    return folder


@pytest.fixture
def pages(tmp_path):
    page = Image.new("L", (1000, 200), 255)
    font = ImageFont.truetype(DEJAVU / "DejaVuSans.ttf", 26)
    for row, text in enumerate(LINES):
        ImageDraw.Draw(page).text((30, 40 + 70 * row), text, 0, font)
    (tmp_path / "pages").mkdir()
    page.save(tmp_path / "pages/page.png")
    return tmp_path / "pages"


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@jax.jit
def losses(logits, batch):
    return loss(lambda _: logits, batch, jax.random.key(0, impl="rbg"))


def harvested(pages, *options):
    run("reader-lines", pages, "--out", pages.parent / "lines.npz", *options)
    return load_lines(pages.parent / "lines.npz")


def test_fonts_are_picked_by_style_and_by_what_they_draw():
    fonts, rng = Fonts.load(DEJAVU), np.random.default_rng(0)
    assert "Mono" in fonts.pick(rng, "mono").family
    assert all(fonts.pick(rng, needs="ש").covers("ש") for _ in range(20))
    with pytest.raises(LookupError):
        fonts.pick(rng, needs="这")


def test_a_folder_without_fonts_or_words_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no usable"):
        Fonts.load(tmp_path)
    with pytest.raises(ValueError, match=r"en\.txt"):
        Texts.load(tmp_path)


def test_latin_text_keeps_to_the_alphabet_and_uses_all_of_it(words):
    texts, rng = Texts.load(words), np.random.default_rng(0)
    assert set("".join(texts.line(rng) for _ in range(8000))) == set(ALPHABET)


@pytest.mark.parametrize("shape", [(48, 8), (48, 400), (300, 200)])
def test_damage_keeps_the_shape_and_leaves_ink_darker_than_paper(shape):
    picture = np.full(shape, 255, np.uint8)
    picture[18:30] = 0
    for seed in range(40):
        damaged = damage.damaged(np.random.default_rng(seed), picture, 30)
        assert (damaged.shape, damaged.dtype) == (shape, np.uint8)
        assert damaged[21:27].mean() < damaged[36:48].mean()


def test_rows_follow_their_seed_and_every_label_can_be_aligned(words):
    rows = Rows(DEJAVU, words, count=32)
    batch, again = (rows(np.random.default_rng(1)) for _ in range(2))
    assert np.array_equal(batch["pixels"], again["pixels"])
    assert (batch["forced"] == CLASSES.index(UNREADABLE)).any()
    undecided = np.zeros((32, 1, batch["forced"].shape[1], len(CLASSES)), np.float32)
    # An alignment that breaks a known frame costs 50, which would show here.
    per_frame = losses(undecided, batch)["ctc"] * (batch["labels"] > 0).sum()
    assert per_frame / (batch["forced"] == FREE).sum() < np.log(len(CLASSES))


def test_the_loss_wants_the_text_and_the_whole_unreadable_stretch():
    paper = np.full((HEIGHT, 64), 255, np.uint8)
    batch = packed([Sample(paper, "a’"), Sample(paper, UNREADABLE, (0, 1))])
    right = batch["forced"][0].clip(0).astype(int)
    right[[4, 9]] = CLASSES.index("a"), CLASSES.index("'")
    misread, spike = right.copy(), right.copy()
    misread[4], spike[26:] = CLASSES.index("o"), 0

    def cost(path):
        logits = 20 * np.eye(len(CLASSES), dtype=np.float32)[path][None, None]
        return losses(logits, batch)["loss"]

    assert cost(right) < 0.01
    assert min(cost(misread), cost(spike)) > 1


def test_calibration_recovers_how_overconfident_a_network_is():
    rng = np.random.default_rng(0)
    odds = rng.uniform(-4, 12, 5000)
    right = rng.random(5000) < 1 / (1 + np.exp(1 - 0.5 * odds))
    assert fitted(list(zip(odds, right, strict=True))) == pytest.approx((0.5, -1), abs=0.12)


def test_the_teacher_labels_lines_and_long_ones_are_split_between_words(pages):
    texts = [line.text for line in harvested(pages)]
    assert len(texts) > len(LINES)
    assert " ".join(texts) == " ".join(LINES)
    assert {line.text for line in harvested(pages, "--unreadable")} == {UNREADABLE}


def test_given_labels_take_the_teachers_case_and_contradicted_ones_are_dropped(pages):
    labels = ["INVOICE NUMBER 4471", "INVOICE NUMBER 4477"]
    boxes = [{"box": [24, 36, 320, 74], "text": text} for text in labels]
    (pages / "truth.jsonl").write_text(json.dumps({"image": "page.png", "boxes": boxes}))
    assert [line.text for line in harvested(pages)] == LINES[:1]


def test_the_command_writes_weights_that_the_stage_loads(words, pages, tmp_path):
    harvested(pages)
    real = tmp_path / "lines.npz"
    options = {"out": tmp_path, "fonts": DEJAVU, "text": words, "real": real, "held-out": real}
    options |= {"seconds": 1, "batch": 2, "pool": 64, "width": 1}
    run("reader", *(f"--{name}={value}" for name, value in options.items()))
    reader = {"tiny": {"weights": str(tmp_path / "reader.onnx")}}
    (page,) = scan(pages / "page.png", "accurate", overrides={"ocr": reader}).pages
    assert [line.reader for line in page.lines] == ["tiny", "tiny"]


def test_word_lists_are_packed_in_order_and_without_what_is_no_word(tmp_path):
    (tmp_path / "deu").mkdir()
    (tmp_path / "LICENSE").write_text("terms")
    (tmp_path / "deu" / "deu.wordlist").write_text("Und\n|\nfür,\nUND\nmp3\nﬂach\nTür", "utf-8")
    pack_words(tmp_path, tmp_path / "words.zip")
    with ZipFile(tmp_path / "words.zip") as archive:
        assert archive.namelist() == ["LICENSE", "de.txt"]
        assert archive.read("de.txt").decode().split() == ["und", "für", "tür"]
