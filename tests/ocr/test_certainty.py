from itertools import groupby, product

import numpy as np
import pytest

from flatleaf_plugins.ocr import ctc
from flatleaf_plugins.ocr.certainty import odds

CLASSES = "_ab "


def frames_of(*rows):
    """Each row is a character that is certain, or the probabilities of several."""
    rows = [{row: 1} if isinstance(row, str) else row for row in rows]
    return np.array([[row.get(name, 0) for name in CLASSES] for row in rows], np.float32)


def probabilities(frames):
    (result,) = odds(frames, frames.argmax(1), [len(frames)])
    return 1 / (1 + np.exp(-result.words)), 1 / (1 + np.exp(-result.line))


def words_of(path):
    return "".join(CLASSES[label] for label, _ in groupby(path) if label).split()


def test_a_doubtful_character_lowers_only_its_own_word():
    words, line = probabilities(frames_of(*"a_ _", {"a": 0.6, "b": 0.4}, *"_ _b"))
    assert words == pytest.approx([1, 0.6, 1], abs=1e-3)
    assert line == pytest.approx(0.6, abs=1e-3)


def test_a_doubtful_space_lowers_the_words_on_both_sides():
    words, _ = probabilities(frames_of(*"a_", {" ": 0.7, "_": 0.3}, *"_b_ _a"))
    assert words == pytest.approx([0.7, 0.7, 1], abs=1e-3)


@pytest.mark.parametrize("missed", [" ", "b"])
def test_what_may_have_been_missed_within_a_word_counts(missed):
    words, _ = probabilities(frames_of(*"a_", {"_": 0.6, missed: 0.4}, *"_a"))
    assert words == pytest.approx([0.6], abs=1e-3)


def test_doubt_about_where_a_character_ends_is_no_doubt_about_the_text():
    _, line = probabilities(frames_of("a", {"a": 0.45, "_": 0.55}, "b", {"_": 0.6, " ": 0.4}))
    assert line > 0.999


def test_a_line_without_characters_has_no_words_and_no_confidence():
    words, line = probabilities(frames_of(*"_ _"))
    assert len(words) == 0
    assert line < 0.001


@pytest.mark.parametrize("seed", range(12))
def test_the_estimate_is_a_little_under_the_sum_over_all_paths(seed):
    rng = np.random.default_rng(seed)
    best = np.append(1, rng.integers(4, size=5))
    frames = 0.94 * np.eye(4)[best] + 0.06 * rng.dirichlet(np.full(4, 0.3), size=6)
    paths = (path for path in product(range(4), repeat=6) if words_of(path) == words_of(best))
    exact = sum(frames[range(6), path].prod() for path in paths)
    words, line = probabilities(frames)
    assert len(words) == len(words_of(best))
    assert exact - 0.1 < line < exact + 0.01


@pytest.mark.parametrize("seed", range(12))
def test_lines_that_are_judged_together_come_out_as_each_does_alone(seed):
    rng = np.random.default_rng(seed)
    lines = [rng.dirichlet([0.3, 0.1, 0.1, 0.1], size) for size in rng.integers(1, 9, 7)]

    def judged(lines):
        frames, ends = np.concatenate(lines), np.cumsum([len(line) for line in lines])
        path = frames.argmax(1)
        found = ctc.characters(path, frames.max(1), ends, CLASSES, 4)
        return zip(found, odds(frames, path, ends), strict=True)

    for line, (characters, together) in zip(lines, judged(lines), strict=True):
        ((same, alone),) = judged([line])
        assert characters == same
        assert [together.line, *together.words] == pytest.approx([alone.line, *alone.words], 1e-4)
