"""Tables and figures."""

import pytest

from flatleaf import Line
from flatleaf_plugins.layout.blocks import Blocks
from structure.sheets import Sheet, grid, openings

ROWS = [
    ["Item", "Count", "Price"],
    ["Return ticket", "2", "25.00"],
    ["Bicycle", "", "3.50"],
    ["Tea and soup", "4", "18.20"],
]


def ruled(sheet, xs, ys):
    for x in xs:
        sheet.draw.line((x, ys[0], x, ys[-1]), "black", 2)
    for y in ys:
        sheet.draw.line((xs[0], y, xs[-1], y), "black", 2)


@pytest.mark.parametrize("has_rules", [False, True])
def test_a_table_within_a_column_has_its_cells(has_rules):
    sheet = Sheet()
    sheet.prose("Before", 100, 300)
    sheet.table(ROWS, (110, 330, 460), 505)
    sheet.prose("After", 100, 690)
    sheet.prose("Beside", 640, 300, rows=20)
    if has_rules:
        ruled(sheet, (100, 320, 450, 560), range(500, 645, 36))
    blocks = sheet.blocks()
    assert openings(blocks) == ["Before", "Item", "After", "Beside"]
    assert grid(blocks[1]) == ROWS


@pytest.mark.parametrize("ink", [0, 185])
def test_faded_print_is_not_cut_out_of_its_line_as_a_blank(ink):
    sheet = Sheet()
    sheet.table(ROWS[:2], (110, 330, 460), 505)
    sheet.write("Total of all tickets and of the tea: 46.70", 110, 577)
    sheet.table(ROWS[2:], (110, 330, 460), 613)
    sheet.image = sheet.image.point(lambda level: ink + level * (255 - ink) // 255)
    unread = sheet.page().with_lines(Line(line.quad) for line in sheet.lines)
    assert {line.quad for line in Blocks().layout(unread).lines} == {
        line.quad for line in sheet.lines
    }


def test_rules_show_spans_and_wrapped_cells():
    sheet = Sheet()
    sheet.table([["Route", "Fares", ""], ["", "Adult", "Child"]], (110, 410, 610), 412, 50)
    sheet.table(
        [["North", "12.50", "6.00"], ["South pier, by the", "14.00", "7.00"]],
        (110, 410, 610),
        512,
        50,
    )
    sheet.write("old lighthouse", 110, 588)
    ruled(sheet, (100, 400, 800), (400, 500, 550, 626))
    sheet.draw.line([(400, 450), (800, 450), (600, 450), (600, 626)], "black", 2)
    (table,) = sheet.blocks()
    assert grid(table)[3] == ["South pier, by the old lighthouse", "14.00", "7.00"]
    assert [(cell.row_span, cell.column_span) for cell in table.cells[:3]] == [
        (2, 1),
        (1, 2),
        (1, 1),
    ]


def test_cells_that_were_found_as_one_line_are_parted():
    sheet = Sheet()
    sheet.table(ROWS[:2], (100, 330, 420), 400)
    sheet.write("Bicycle", 100, 472)
    sheet.write("1" + " " * 19 + "3.50", 330, 472)
    assert grid(*sheet.blocks())[2] == ["Bicycle", "1", "3.50"]


def test_a_frame_and_a_rule_between_columns_make_no_table():
    sheet = Sheet()
    sheet.write("Title of the framed page", 400, 220, size=36)
    sheet.prose("Left", 100, 320, rows=20)
    sheet.prose("Right", 640, 320, rows=20)
    ruled(sheet, (80, 1160), (200, 300, 900))
    sheet.draw.line((620, 300, 620, 900), "black", 2)
    assert [block.kind for block in sheet.blocks()] == ["title", "paragraph", "paragraph"]


def test_a_figure_takes_its_labels_and_has_a_caption():
    sheet = Sheet()
    sheet.prose("Before", 100, 300, width=100)
    sheet.draw.pieslice((300, 520, 600, 820), 30, 330, "teal")
    sheet.write("17%", 520, 655)
    sheet.write("Figure 2. Visitors by boat", 320, 850)
    _, figure, caption = sheet.blocks()
    assert (figure.kind, figure.text, caption.kind) == ("figure", "17%", "caption")
    assert figure.box == pytest.approx((300, 520, 580, 820), abs=15)


def test_a_signature_is_a_figure():
    sheet = Sheet()
    sheet.prose("Letter", 100, 300, width=100)
    sheet.draw.line([(120 + 14 * n, 560 + 60 * (n % 2) - n) for n in range(16)], "navy", 3)
    assert [block.kind for block in sheet.blocks()] == ["paragraph", "figure"]
