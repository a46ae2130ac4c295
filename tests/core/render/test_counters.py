"""The labels of a list's items."""

import pytest

import crawler
from tests.web import page, prose


def distill(html):
    return crawler.distill(page("rules", text=f"{prose(1)}</p>{html}<p>{prose(2)}"), profile="full")


@pytest.mark.parametrize(
    ("keys", "first", "second"),
    [
        ('type="a"', "- a.", "- b."),
        ('type="A" start="26"', "- Z.", "- AA."),
        ('style="list-style-type: lower-roman" start="48"', "- xlviii.", "- xlix."),
        ('type="I" reversed', "- II.", "- I."),
        ('type="a" style="list-style: decimal"', "1.", "2."),
    ],
)
def test_a_list_keeps_its_letters(keys, first, second):
    record = distill(f"<ol {keys}><li>No dogs may be brought.<li>No fires may be lit.</ol>")
    assert f"\n\n{first} No dogs may be brought.\n{second} No fires may be lit.\n\n" in record["markdown"]
    assert ("type=" in record["html"]) == first.startswith("-")


@pytest.mark.parametrize(
    ("font", "sign", "shown"),
    [("Wingdings", "§", "-"), ("Courier New", "o", "-"), ("Arial", "·", "-"), ("Arial", "b", "b")],
)
def test_a_bullet_from_word_is_no_letter(font, sign, shown):
    label = (
        f'<span style="font-family:{font}"><span style="mso-list:Ignore">{sign}<span>&nbsp;&nbsp; </span></span></span>'
    )
    assert f"{shown} Paint the hull" in " ".join(
        distill(f"<p>{label}Paint the hull before the spring.")["markdown"].split()
    )
