"""Reading order."""

from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from compose.samples import line_of, page_of
from flatleaf import Line
from flatleaf.geometry import rectangle
from structure.sheets import STEP, Sheet, arranged, openings


def two_columns():
    sheet = Sheet()
    sheet.write("Title that spans both of the columns", 250, 200, size=40)
    for name, x, y in [("A", 100, 300), ("B", 100, 520), ("C", 640, 300), ("D", 640, 520)]:
        sheet.prose(name, x, y)
    return sheet


def test_columns_are_read_down_even_where_their_paragraphs_line_up():
    assert openings(two_columns().blocks()) == ["Title", *"ABCD"]


def test_arabic_columns_are_read_from_the_right():
    assert openings(two_columns().blocks(language="ar")) == ["Title", *"CDAB"]


@pytest.mark.parametrize("degrees", [4, -12, 90])
def test_the_order_holds_on_a_turned_page(degrees):
    turn = np.vstack([cv2.getRotationMatrix2D((620, 620), degrees, 1), [0, 0, 1]])
    page = two_columns().page().warped(turn, (1400, 1754), fill=(255, 255, 255))
    assert openings(arranged(page)) == ["Title", *"ABCD"]


def test_a_headline_ends_all_three_columns_though_it_spans_only_two():
    sheet = Sheet()
    sheet.write("Headline in the middle", 80, 560, size=44)
    for name, index in zip("ABCDEF", range(6), strict=True):
        sheet.prose(name, 80 + 370 * (index % 3), 340 + 320 * (index // 3), width=34)
    assert openings(sheet.blocks()) == [*"ABC", "Headline", *"DEF"]


def test_a_sidebar_is_read_whole():
    sheet = Sheet()
    sheet.prose("Main", 400, 300, rows=14, width=76)
    sheet.prose("Side", 80, 350, rows=8, width=28)
    assert openings(sheet.blocks()) == ["Side", "Main"]


def test_a_line_found_across_the_gutter_is_cut_in_two():
    sheet = two_columns()
    y = 300 + 2 * STEP
    left, right = (line for line in sheet.lines if line.quad[0][1] == y)
    across = Line((left.quad[0], *right.quad[1:3], left.quad[3]))
    sheet.lines = [line for line in sheet.lines if line not in (left, right)]
    sheet.lines.append(across.read_as(left.words + right.words, 0.9, "test"))
    assert [b.text for b in sheet.blocks()] == [b.text for b in two_columns().blocks()]


def test_labels_stay_with_their_amounts():
    sheet = Sheet((600, 900))
    rows = [(f"Wholemeal sandwich loaf, sliced {n}", f"{n}.50") for n in range(1, 9)]
    sheet.table(rows, (40, 500), 200, STEP)
    assert "\n".join(block.text for block in sheet.blocks()) == "\n".join(map(" ".join, rows))


def test_addresses_side_by_side_are_read_one_after_the_other():
    sheet = Sheet()
    sender = ["North Pier Ferries Limited", "12 Harbour Road, Kirkby", "Telephone 555 0100"]
    receiver = ["Island Stores and Bakery", "4 Schoolhouse Lane, Holm", "Account number 7788"]
    sheet.rows(sender, 100, 400)
    sheet.rows(receiver, 800, 400)
    assert [b.text.split() for b in sheet.blocks()] == [
        " ".join(a).split() for a in (sender, receiver)
    ]


@pytest.mark.parametrize("seed", range(30))
def test_every_word_of_any_jumble_ends_in_exactly_one_block(seed):
    rng = np.random.default_rng(seed)
    texts = [
        "1.",
        "•",
        "a well-",
        "known fact of some length that runs on",
        "12.50",
        "中文字",
        "Title",
    ]
    lines = [
        line_of(
            str(rng.choice(texts)),
            *(rng.integers(-1, 12, 2) * [90, 36] + rng.normal(0, seed % 3, 2)),
            turn=rng.choice([0, 0, 0, 0, 0.1, 1.57, 3.14]),
            height=rng.choice([30, 30, 30, 0.5, 90]),
        )
        for _ in range(seed * 3)
    ]
    unread = [replace(line, text="", words=(), unreadable=bool(seed % 2)) for line in lines[::7]]
    pixels = cv2.resize(rng.choice(np.uint8([0, 255, 255]), (20, 20)), (1000, 700), interpolation=0)
    blocks = arranged(page_of(pixels=pixels).with_lines(lines + unread))
    found = [line for block in blocks for line in block.lines]
    assert Counter(w for line in found for w in line.words) == Counter(
        w for line in lines for w in line.words
    )
    assert sum(not line.text for line in found) >= len(unread)


def test_columns_flow_round_a_picture_and_its_caption():
    sheet = Sheet()
    for x, inset, names in ((100, 100, "ABCD"), (640, 810, "EFGH")):
        sheet.prose(names[0], x, 300, width=54)
        sheet.prose(names[1], inset, 468, rows=12, width=34)
        sheet.prose(names[2], inset, 804, rows=5, width=34)
        sheet.prose(names[3], x, 944, width=54)
    sheet.draw.ellipse((470, 490, 770, 720), "grey", "black", 9)
    sheet.rows(["Puffins on the cliffs", "beside the lighthouse", "at the end of April"], 525, 748)
    assert openings(sheet.blocks()) == [*"ABCDEFGH", "Puffins"]


def test_lines_that_reach_over_a_narrow_gutter_stay_in_their_columns():
    sheet = two_columns()
    for index, line in enumerate(sheet.lines):
        (left, top), _, (_, bottom), _ = line.quad
        if len(line.words) > 5 and top > 290:
            right = 645 if left < 600 else 1140
            sheet.lines[index] = replace(
                line, quad=rectangle(right - left, bottom - top, left, top)
            )
    assert openings(sheet.blocks()) == ["Title", *"ABCD"]
