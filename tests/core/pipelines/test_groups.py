import pytest

from crawler.core.errors import ProfileError
from crawler.core.structure.groups.display import display
from tests.mining import AIRLINES, mine, table

PAGE = AIRLINES + table(("New York", "£310"), ("Chicago", "£340"), header=("To", "Fare"))


@pytest.mark.parametrize(
    ("like", "first_fields"),
    [
        ('"Aer Lingus"', ["Company"]),
        ('"aer  LINGUS"', ["Company"]),
        ('"+44 20 7946 0013"', ["Company"]),
        ('"NYC"', ["To"]),
        ('["Skylark", "Chicago"]', ["Company", "To"]),
        ('"Ling"', []),
    ],
)
def test_like(like, first_fields):
    page = mine(PAGE, f"[groups]\nlike = {like}", url="https://example.co.uk/")
    assert [group["fields"][0]["name"] for group in page["groups"]] == first_fields


def test_like_needs_something_to_look_for():
    with pytest.raises(ProfileError, match="like must hold a word"):
        mine(PAGE, '[groups]\nlike = " "')


def test_display_aligns_wide_characters_and_drops_control_codes():
    groups = mine(table(("東京", "£3"), ("a\x1b[2Jb", "£12"), ("x" * 50, ""), header=("To", "Fare")))["groups"]
    assert display(groups).splitlines() == [
        "data-table: 3 records",
        f"{'To':40}  Fare (price)",
        f"{'-' * 40}  ------------",
        f"{'東京':38}  £3",
        f"{'a[2Jb':40}  £12",
        f"{'x' * 39}…",
    ]
