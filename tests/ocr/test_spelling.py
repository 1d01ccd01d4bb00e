from itertools import groupby
from string import ascii_letters, digits

import numpy as np
import pytest

from flatleaf_plugins.ocr.spelling import REACH, Speller

ALPHABET = ["", *ascii_letters, *digits, *"äöüßęł.,", " "]
ENGLISH = "please send the payment before next month"
GERMAN = "bitte überweisen Sie den Betrag innerhalb dieser Woche ohne Abzug"
FINNISH = "olkaa hyvä maksakaa lasku viimeistään ensi viikolla kiitoksia paljon"


def frames_of(*parts):
    """Each part is certain text, or the probabilities of some classes in one frame."""
    rows = []
    for part in parts:
        sure = [{each: 1} for letter in part for each in (letter, "")]
        rows += sure if isinstance(part, str) else [part, {"": 1}]
    return np.array([[row.get(name, 0) for name in ALPHABET] for row in rows], np.float32)


def settled(page, *parts):
    """The text and the frames of a line that follows some sure text."""
    context, line = frames_of(page), frames_of(*parts)
    frames = np.concatenate([context, line])
    Speller(ALPHABET).reweigh(frames, [len(context), len(frames)])
    frames = frames[len(context) :]
    return "".join(ALPHABET[label] for label, _ in groupby(frames.argmax(1))), frames


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (["inv", {"e": 0.7, "o": 0.3}, "ice"], "invoice"),
        (["PH", {"0": 0.7, "O": 0.3}, "NE"], "PHONE"),
        (["mo", {"m": 0.6, "r": 0.4}, {"": 0.6, "n": 0.4}, "ing"], "morning"),
        (["for", {"": 0.7, " ": 0.3}, "today"], "for today"),
        (["Septemb", {" ": 0.7, "": 0.3}, "er"], "September"),
        (["free.", {"": 0.7, " ": 0.3}, "Each"], "free. Each"),
    ],
)
def test_doubt_is_settled_for_a_known_word(parts, text):
    assert settled(ENGLISH, *parts)[0] == text


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (["Davids", {"e": 0.99, "o": 0.01}, "n"], "Davidsen"),
        (["0732", {"L": 0.6, "1": 0.4}, "96"], "0732L96"),
        (["1", {"8": 0.55, "0": 0.45}, "0"], "180"),
        (["total", {".": 0.6, "s": 0.4}], "total."),
        (["Ashley", {"": 0.7, " ": 0.3}, "mouth"], "Ashleymouth"),
        (["wilson.", {"": 0.7, " ": 0.3}, "com"], "wilson.com"),
        (["Qz", {"x": 0.6, "k": 0.4}, "vt"], "Qzxvt"),
    ],
    ids=["sure", "code", "number", "punctuation", "compound", "address", "unknown"],
)
def test_what_no_list_can_judge_stays_as_it_was_seen(parts, text):
    assert settled(ENGLISH, *parts)[0] == text


@pytest.mark.parametrize(
    ("page", "text"),
    [("1.20 3.45 9.99", "4.96"), ("1,20 3,45 9,99", "4,96"), ("1.20 3.45 9,99 2,50", "4,96")],
)
def test_a_doubtful_decimal_mark_follows_the_pages_other_amounts(page, text):
    assert settled(page, "4", {",": 0.7, ".": 0.3}, "96")[0] == text


def test_the_language_is_that_of_the_sure_words():
    doubted = "Geb", {"u": 0.7, "ü": 0.3}, "hren"
    assert settled(GERMAN, *doubted)[0] == "Gebühren"
    assert settled(ENGLISH, *doubted)[0] == "Gebuhren"


def test_a_language_without_a_list_is_not_bent_to_english():
    doubted = "s", {"a": 0.7, "o": 0.3}, "me"
    assert settled(FINNISH, "tal", {"o": 0.7, "k": 0.3})[0] == "talo"
    assert settled(FINNISH, *doubted)[1] == pytest.approx(frames_of(*doubted), abs=0.02)


@pytest.mark.parametrize("seed", range(20))
def test_frames_stay_probabilities_and_sure_ones_stay_as_they_are(seed):
    rng = np.random.default_rng(seed)
    before = rng.dirichlet(np.full(len(ALPHABET), 0.006), 60).astype(np.float32)
    after = before.copy()
    Speller(ALPHABET).reweigh(after, [1, 25, 60])
    sure = before.max(1) > 1 / (1 + np.exp(-REACH))
    assert after.sum(1) == pytest.approx(1, abs=1e-5)
    assert after.min() >= 0
    assert (after[sure] == before[sure]).all()
