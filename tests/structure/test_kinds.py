"""Titles, lists, running heads and broken words."""

from dataclasses import replace

import pytest

from flatleaf import Pipeline
from flatleaf_plugins.ocr.structure.flow import joint_between
from harness import SAMPLE
from structure.sheets import STEP, Sheet


@pytest.fixture
def sheet():
    sheet = Sheet()
    sheet.prose("Body", 100, 900, rows=10, width=100)
    return sheet


def test_titles_are_ranked_by_size_weight_and_number(sheet):
    sheet.write("Visiting the island", 100, 300, size=40)
    sheet.write("Getting there", 100, 400, size=28)
    sheet.write("Tickets and fares", 100, 480, bold=True)
    sheet.prose("Text", 100, 520, width=100)
    sheet.write("2.1.3 Winter crossings", 100, 840)
    titles = [
        (block.level, block.text.split()[-1]) for block in sheet.blocks() if block.kind == "title"
    ]
    assert titles == [(1, "island"), (2, "there"), (3, "fares"), (4, "crossings")]


def test_lists_nest_and_find_bullets_that_were_not_read(sheet):
    sheet.write("1. Buy a ticket at the harbour office, well before the", 100, 400)
    sheet.write("morning boat leaves", 122, 400 + STEP)
    for row, text in enumerate(["Adults pay in full", "Children go free"], 2):
        sheet.draw.circle((160, 413 + row * STEP), 4, "black")
        sheet.write(text, 180, 400 + row * STEP)
    sheet.write("2. Board the ferry", 100, 400 + 4 * STEP)
    *items, _ = sheet.blocks()
    assert [(item.kind, item.marker, item.level) for item in items] == [
        ("list", "1.", 1),
        ("list", "•", 2),
        ("list", "•", 2),
        ("list", "2.", 1),
    ]
    assert items[0].text.endswith("before the morning boat leaves")


def test_a_number_or_an_initial_that_starts_a_row_is_no_marker(sheet):
    rows = [
        "J. Smith wrote that the number of boats had risen to",
        "12. That was more than the harbour could hold, and a",
        "new pier was built.",
    ]
    sheet.rows(rows, 100, 400)
    first, _ = sheet.blocks()
    assert (first.kind, first.text) == ("paragraph", " ".join(rows))


@pytest.mark.parametrize(("confidence", "kind"), [(0.7, "list"), (0.99, "paragraph")])
def test_a_doubtful_zero_is_a_hollow_bullet_and_a_sure_one_is_a_count(confidence, kind):
    sheet = Sheet()
    sheet.rows(["0 Adults aboard", "0 Children aboard"], 100, 400)
    sheet.lines = [
        line.read_as([replace(word, confidence=confidence) for word in line.words], 1, "test")
        for line in sheet.lines
    ]
    assert {block.kind for block in sheet.blocks()} == {kind}


def test_a_small_letter_that_was_read_as_a_capital_stays_in_its_list(sheet):
    sheet.rows(["a. Bread", "b. Milk", "C. Tea", "d. Soup"], 100, 400)
    assert [block.marker for block in sheet.blocks()] == ["a.", "b.", "C.", "d.", ""]


def test_running_heads_and_page_numbers_are_set_apart(sheet):
    sheet.write("42 A GUIDE TO THE ISLAND", 100, 80, size=16)
    sheet.write("- 42 -", 600, 1650)
    assert [block.kind for block in sheet.blocks()] == ["header", "paragraph", "footer"]


def test_the_first_and_last_lines_of_a_receipt_are_not_running_heads():
    sheet = Sheet((600, 500))
    sheet.write("ISLAND STORES 24", 200, 20)
    sheet.table([["Bread", "2.50"], ["Milk", "1.20"], ["Tea", "3.00"]], (40, 500), 200)
    sheet.write("Total 670", 200, 460)
    assert not {block.kind for block in sheet.blocks()} & {"header", "footer"}


def test_what_cannot_be_read_becomes_a_picture(sheet):
    sheet.write("another script", 100, 400)
    sheet.lines[-1] = replace(sheet.lines[-1], text="", words=(), unreadable=True)
    first, _ = sheet.blocks()
    assert (first.kind, first.text, len(first.lines)) == ("figure", "", 1)


def test_broken_words_are_mended_and_an_address_keeps_its_lines(sheet):
    rows = [
        "The crossing to the island is a well-",
        "known and pleasant one in the sum-",
        "mer months.",
    ]
    sheet.rows(rows, 100, 400)
    sheet.rows(["Ann Lee", "4 Pier Road", "Holm"], 100, 600)
    prose, address, _ = (block.text for block in sheet.blocks())
    assert (
        prose == "The crossing to the island is a well-known and pleasant one in the summer months."
    )
    assert address == "Ann Lee\n4 Pier Road\nHolm"


@pytest.mark.parametrize(
    ("upper", "lower", "joint"),
    [
        ("an exam-", "ple of", "hyphen"),
        ("much high-", "er than", "hyphen"),
        ("the Anglo-", "Saxon kings", "none"),
        ("state-of-the-", "art tools", "none"),
        ("a sea-", "going boat", "none"),
        ("both pre-", "and post-war", "space"),
        ("pages 12 -", "see above", "space"),
        ("中文", "没有空格", "none"),
    ],
)
def test_joints(upper, lower, joint):
    assert joint_between(upper, lower, {"sea-going"}) == joint


def test_the_sample_photo_becomes_a_title_and_three_paragraphs():
    overrides = {"layout": ["ppocr", "blocks"], "ocr": ["ppocr", "structure"]}
    (page,) = Pipeline.load("accurate", overrides=overrides).run(SAMPLE).pages
    assert [block.kind for block in page.blocks] == ["title", *["paragraph"] * 3]
    assert "\n" not in "".join(block.text for block in page.blocks)
