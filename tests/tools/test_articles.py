import pytest

from crawler.core.errors import SitemillError
from crawler.tools.articles import MAX_PARTS, series

SITE = "https://mill.example/"


def grouped(links):
    records = [{"url": SITE + path, "pagination": {"next": to and SITE + to}} for path, to in links.items()]
    return [[record["url"].removeprefix(SITE) for record in group] for group in series(records)]


@pytest.mark.parametrize(
    ("links", "wanted"),
    [
        ({"a/3": None, "b": None, "a/2/": "a/3", "a": "a/2"}, [["b"], ["a", "a/2/", "a/3"]]),
        ({"a": "missing"}, [["a"]]),
        ({"a": "b", "b": "a"}, [["a", "b"]]),
        ({"a": "c", "b": "c", "c": None}, [["a", "c"], ["b"]]),
        ({"a": None, "a/": None}, [["a"], ["a/"]]),
    ],
)
def test_each_page_is_in_one_series(links, wanted):
    assert grouped(links) == wanted


def test_a_very_long_series_is_cut():
    assert [len(group) for group in grouped({str(n): str(n + 1) for n in range(MAX_PARTS + 5)})] == [MAX_PARTS, 5]


def test_records_without_pagination_are_refused():
    with pytest.raises(SitemillError, match="no pagination"):
        list(series([{"url": SITE}]))
