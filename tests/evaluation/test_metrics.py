import numpy as np
import pytest

from flatleaf.geometry import rectangle
from flatleaf_plugins.evaluation.metrics import Matches, folded, jaccard, line_matches, word_matches
from flatleaf_plugins.evaluation.truth import Truth

TRUTH = Truth(
    image="a.jpg",
    boxes=[
        {"box": [0, 0, 40, 10]},
        {"box": [50, 0, 100, 10]},
        {"box": [0, 12, 100, 22]},
        {"box": [0, 24, 100, 34]},
        {"box": [200, 0, 300, 10], "ignore": True},
    ],
)


@pytest.mark.parametrize(
    ("boxes", "right", "given", "found"),
    [
        ([[0, 0, 100, 10]], 1, 1, 2),  # joins two words
        ([[0, 12, 50, 22], [50, 12, 100, 22]], 2, 2, 1),  # splits a line
        ([[0, 12, 70, 22]], 1, 1, 0),  # covers too little
        ([[0, 0, 100, 34]], 0, 1, 0),  # a paragraph
        ([[0, 12, 300, 22]], 0, 1, 0),  # mostly not text
        ([[200, 0, 300, 10]], 0, 0, 0),  # ignored
        ([], 0, 0, 0),
    ],
)
def test_lines_are_matched_by_area(boxes, right, given, found):
    assert line_matches(TRUTH, np.reshape(boxes, (-1, 4))) == Matches(right, given, found, 4)


def test_words_count_as_often_as_they_occur_in_any_order_and_case():
    matches = word_matches("to be or not to be", "BE not to to to")
    assert (matches.precision, matches.recall) == (4 / 5, 4 / 6)
    assert matches.f == pytest.approx(8 / 11)


def test_transcribers_habits_are_folded():
    assert folded("“ﬁne”  hy-\nphen – 中 文\nUS-\nChina") == '"fine" hyphen -中文US- China'


def test_jaccard_is_measured_in_the_plane_of_the_page():
    page = ((40, 0), (60, 0), (100, 100), (0, 100))
    # The diagonals cross in the middle of the paper, a sixth of the way down the picture.
    far_half = ((40, 0), (60, 0), (200 / 3, 100 / 6), (100 / 3, 100 / 6))
    assert jaccard(page, far_half) == pytest.approx(0.5, abs=1e-3)
    assert jaccard(page, None) == 0
    assert jaccard(rectangle(10, 10), rectangle(10, 10, 50, 50)) == 0
