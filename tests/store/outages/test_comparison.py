"""What three pages have come to have in common."""

import pytest

from crawler.core.page import Page
from crawler.store.outages.comparison import compare
from tests.web import prose

TOWNS = {"Oslo": "Rain from the west.", "Bergen": "Fog until noon.", "Page": "Snow on the hills."}
AWAY = "This page is being moved to its new home, and will be with you again after lunch."


def traces(town, old, text, title=None, shown=""):
    page = Page("", title=title or town, text=text)
    page.shown_text = f"Menu {page['title']} {text} {shown}"
    return {new for new, _ in compare({"title": town, "text": old}, page).traces}


@pytest.mark.parametrize(
    ("change", "is_common"),
    [
        (lambda town, n: (TOWNS[town], "Sunny.", None, f"{20 + n} degrees"), False),
        (lambda town, n: (prose(n), f"Sunny. High {20 + n}, low {n}.", f"{town}: {20 + n} degrees"), False),
        (lambda town, n: (prose(n), prose(town)), False),
        (lambda town, n: (prose(n), AWAY), True),
        (lambda town, n: (TOWNS[town], AWAY, None, f"Next: story {n}"), True),
        (lambda town, n: (TOWNS[town], f"“{town.upper()}” is away just now."), True),
        (lambda town, n: (prose(n), f"You are number {n} in the queue. {AWAY}"), True),
        (lambda town, n: (prose(n), f"{AWAY} Ask {TOWNS[town]}"), True),
        (lambda town, n: (f"{'水車は川のそばにあります'[n:]}。" * 9, f"「{town}」はただいま準備中です。"), True),
    ],
    ids=range(9),
)
def test_a_notice_is_common_to_its_pages_and_a_report_is_not(change, is_common):
    found = [traces(town, *change(town, n)) for n, town in enumerate(TOWNS)]
    assert bool(set.intersection(*found)) == is_common
