import json
import shutil
from html.parser import HTMLParser

import pytest
from PIL import Image, ImageDraw, ImageFont

from flatleaf import UsageError
from flatleaf_plugins.evaluation.synthetic import write_set
from flatleaf_plugins.evaluation.truth import load_set
from harness import flatleaf, write

MARKUP = "<b onload=x>&amp;"
STAGES = f"""
    from flatleaf import Declined, Stage, Word, hookimpl

    class Timid(Stage):
        @hookimpl
        def layout(self, page):
            raise Declined("too dark")

    class Parrot(Stage):
        @hookimpl
        def ocr(self, page):
            read = (line.read_as([Word({MARKUP!r}, line.quad)], 1, "parrot") for line in page.lines)
            return page.with_readings(read)

    @hookimpl
    def register_stages():
        return {{"layout.timid": Timid, "ocr.parrot": Parrot}}
"""


class Html(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    write_set(folder, 1, "photo", [], seed=0)
    return folder


@pytest.fixture
def parrot(tmp_path):
    """A small set, and a pipeline that reads every line as markup."""
    picture = Image.new("RGB", (400, 120), "white")
    ImageDraw.Draw(picture).text((20, 40), "Harbour office", "black", ImageFont.load_default(36))
    picture.save(tmp_path / "a&lt;b.png")
    write(tmp_path / "truth.jsonl", json.dumps({"image": "a&lt;b.png", "text": f"{MARKUP} two"}))
    write(tmp_path / "stages.py", STAGES)
    recipe = "extends: scene\nplugins: [stages.py]\nlayout: [timid, components]\nocr: parrot"
    return write(tmp_path / "parrot.yaml", recipe)


def test_pipelines_are_scored_side_by_side(parrot, tmp_path):
    mute = write(tmp_path / "mute.yaml", "extends: parrot.yaml\nocr: []")
    scores = json.loads(flatleaf("eval", tmp_path, "-p", parrot, "-p", mute, "--json").stdout)
    assert scores[str(parrot)]["Word F"] == pytest.approx(0.8)
    assert scores[str(parrot)]["Character error"] == pytest.approx(4 / len(f"{MARKUP} two"))
    assert scores[str(mute)]["Word F"] == 0
    assert "Jaccard" not in scores[str(mute)]


def test_the_ceiling_points_at_the_stage_that_was_spoilt(photos, parrot):
    stages = ["--set", "locate=contour", "--set", "rectify=perspective", "--set", "layout=[timid]"]
    done = flatleaf("eval", photos, "-p", parrot, *stages, "--set", "ocr=characters", "--ceiling")
    assert "Most is to be gained in line detection" in done.stdout
    assert all(f"+ {slot}" in done.stdout for slot in ("locate", "rectify", "enhance"))


def test_the_ceiling_of_photo_ocr_has_its_three_parts_and_ends_perfect(photos):
    done = flatleaf("eval", photos, "-p", "photo-ocr", "--ceiling", "--json")
    rungs = json.loads(done.stdout)["photo-ocr"]["ceiling"]
    assert list(rungs) == [
        "line detection",
        "reading order",
        "character segmentation",
        "character classification",
    ]
    assert rungs["line detection"]["Line F"] == 1
    assert rungs["character segmentation"]["Word F"] > 0.8
    assert rungs["character classification"]["Character error"] == 0


def test_the_evaluation_report_is_self_contained_and_keeps_text_as_text(parrot, tmp_path):
    flatleaf("eval", tmp_path, "-p", parrot, "--report", tmp_path / "report.html")
    page = Html(tmp_path / "report.html")
    assert "0.8000" in page.text and "a&lt;b.png" in page.text and MARKUP in page.text
    assert "b" not in page.tags and "polygon" in page.tags
    assert [address[:11] for address in page.addresses] == ["data:image/"]


def test_the_scan_report_shows_every_step(parrot, tmp_path):
    outputs = ["-o", tmp_path / "out.txt", "--report", tmp_path / "report.html"]
    flatleaf("scan", tmp_path / "a&lt;b.png", "-p", parrot, *outputs)
    page = Html(tmp_path / "report.html")
    for shown in ("a&lt;b.png", "layout.timid", "too dark", "layout.components", " ms", MARKUP):
        assert shown in page.text
    assert "b" not in page.tags and page.tags.count("image") == 2


def test_a_report_replaces_no_file_unasked_and_never_an_input(parrot, tmp_path):
    kept, picture = write(tmp_path / "report.html", "mine"), tmp_path / "a&lt;b.png"
    scan = ["scan", picture, "-o", tmp_path / "out.txt"]
    for command in (["eval", tmp_path], scan):
        assert "exists" in flatleaf(*command, "--report", kept, status=2).stderr
        assert "input" in flatleaf(*command, "--report", picture, "--overwrite", status=2).stderr
    assert kept.read_text() == "mine"


def test_a_damaged_picture_scores_nothing_and_is_reported(parrot, tmp_path):
    write(tmp_path / "a&lt;b.png", "no picture")
    done = flatleaf("eval", tmp_path, "-p", parrot, "--report", tmp_path / "r.html", status=1)
    assert "0.0000" in done.stdout and "a&lt;b.png" in done.stderr


def test_a_ceiling_needs_the_truth_of_some_stage(parrot, tmp_path):
    assert "`boxes`" in flatleaf("eval", tmp_path, "-p", parrot, "--ceiling", status=2).stderr


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("{", "truth.jsonl:2: Invalid JSON"),
        ('{"image": "gone.jpg", "text": "a"}', "truth.jsonl:2: there is no picture"),
        ('{"image": "a.jpg", "boxes": [{"box": [9, 9, 1, 1]}]}', r"boxes: 0: a box is \[left"),
        ('{"image": "a.jpg", "corners": [[1, 2]]}', "truth.jsonl:2: corners"),
        ('{"image": "a.jpg"}', "nothing to score"),
    ],
)
def test_mistakes_in_the_truth_are_placed(row, complaint, tmp_path):
    write(tmp_path / "a.jpg", "")
    write(tmp_path / "truth.jsonl", f"\n{row}")
    with pytest.raises(UsageError, match=complaint):
        load_set(tmp_path)


def test_a_synthetic_set_can_be_moved_and_is_never_written_over(photos, tmp_path):
    (truth,) = load_set(shutil.copytree(photos, tmp_path / "moved"))
    assert all(len(box.splits) == len(box.text) + 1 for box in truth.boxes)
    with pytest.raises(UsageError, match="new or empty folder"):
        write_set(photos, 1, "clean", [], seed=0)
