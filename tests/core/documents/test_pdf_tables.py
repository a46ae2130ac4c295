"""Tables with few rules or none, as browsers and word processors draw them: one cell after the other."""

import textwrap

import pytest

from tests.core.documents.test_pdf import ROWS, A, B, cells, headings, read
from tests.documents import lines, paragraph, rule, table, text

WORDY = [
    ["Part", "Fault", "Cure"],
    *(
        [
            part,
            f"The {part.lower()} wears down on one side when the mill has run for a whole season with no rest at all",
            f"Take the {part.lower()} out in the winter and have the smith dress it before the water rises once more",
        ]
        for part in ("Spindle", "Pinion", "Bearing", "Hopper", "Sluice")
    ),
]


def by_cell(y, rows, xs=(70, 150, 350), width=34, gap=8):
    """Give the drawing, and the height at which it ends."""
    drawn = ""
    for number, row in enumerate(rows):
        wrapped = [textwrap.wrap(cell, width) for cell in row]
        drawn += "".join(
            lines(x, y, cell, font="roman" if number else "bold") for x, cell in zip(xs, wrapped, strict=False)
        )
        y += 14 * max(map(len, wrapped)) + gap
    return drawn, y


@pytest.mark.parametrize("is_ruled", [True, False])
def test_columns_of_long_cells_are_no_columns_of_prose(is_ruled):
    drawn, end = by_cell(200, WORDY)
    rules = "".join(rule(65, y, 540, y) for y in (186, 207, end - 14) if is_ruled)
    assert cells(read(paragraph(70, 90, A) + drawn + rules)) == [WORDY]


def test_a_heading_may_stand_far_from_the_text_of_its_column():
    head = text(170, 100, "Ward", font="bold") + text(410, 100, "Voters", font="bold")
    body = "".join(text(70, y, row[0]) + text(320, y, row[1]) for y, row in zip((120, 140, 160), ROWS[1:], strict=True))
    rules = "".join(rule(65, y, 540, y) for y in (86, 106, 166))
    assert cells(read(head + body + rules)) == [[row[:2] for row in ROWS]]


def test_a_bold_head_of_many_lines_is_one_row():
    head = ["Name that the ward goes by today", "People who may cast a vote there", "Share of all those in the town"]
    drawn, end = by_cell(100, [head], xs=(70, 220, 370), width=8)
    assert cells(read(drawn + rule(65, end - 16, 520, end - 16) + table(end - 14, ROWS[1:], "bare"))) == [
        [head, *ROWS[1:]]
    ]


def test_numbers_under_a_head_are_no_list():
    rows = [["Sieve", "What passes"], ["25", "Whole grain"], ["30", "Broken grain"], ["35", "Grits"], ["40", "Flour"]]
    assert cells(read(by_cell(100, rows)[0])) == [rows]


def test_a_heading_may_end_in_initials_or_head_a_table_in_capitals():
    drawn = paragraph(70, 90, A) + text(70, 200, "Mills of the U.S.A.", font="bold") + paragraph(70, 216, B)
    drawn += text(70, 330, "VOTERS BY WARD") + table(340, ROWS)
    assert [line.lstrip("# ") for line in headings(read(drawn))] == ["Mills of the U.S.A.", "VOTERS BY WARD"]
