import pytest

import crawler

SITE = "https://example.org"


def numbers(url_of, here, label="{}"):
    links = (f'<a href="{url_of(n)}">{label.format(n, n * 10 - 9, n * 10)}</a>' for n in range(1, 6))
    return " ".join(f"<b>{label.format(n, n * 10 - 9, n * 10)}</b>" if n == here else a for n, a in enumerate(links, 1))


def paged(number):
    return f"/list?page={number}"


def indexed(number):
    return f"/list/index{number if number > 1 else ''}.html"


def pair(back, on, url_of=paged):
    return f'<a href="{url_of(1)}">{back}</a> <a href="{url_of(3)}">{on}</a>'


def neighbours(pager, path):
    return crawler.distill(f"<h1>Mills</h1><p>All the mills of the valley.</p><div>{pager}</div>", SITE + path)[
        "pagination"
    ]


@pytest.mark.parametrize(
    ("pager", "url_of"),
    [
        (numbers(indexed, 2), indexed),
        (numbers(paged, 2, "{1}-{2}"), paged),
        (numbers(paged, 2, "{}ページ"), paged),
        (pair("← сюда", "туда →"), paged),
        (pair('<img src="/i/back.gif">', '<img src="/i/fwd.gif">'), paged),
        (pair("Previous 20 mills", "Next 20 mills", by_offset := lambda n: f"/list?b={20 * n - 19}"), by_offset),
        (pair("Newer Posts", "Older Posts", by_time := lambda n: f"/list?until=2015-0{9 - n}-01T10:00"), by_time),
    ],
)
def test_pagers(pager, url_of):
    assert neighbours(pager, url_of(2)) == {"next": SITE + url_of(3), "prev": SITE + url_of(1)}


def test_a_first_page_may_have_another_path_than_the_rest():
    assert neighbours(numbers(paged, 1), "/search/")["next"] == SITE + paged(2)


@pytest.mark.parametrize(("url", "wanted"), [(paged(2), SITE + paged(2)), ("/list?all=yes", None), ("/about", None)])
def test_more_leads_on_only_if_its_url_is_the_next_pages(url, wanted):
    assert neighbours(f'<a href="{url}">More</a>', "/list")["next"] == wanted
