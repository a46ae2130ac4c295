import pytest

from crawler.core.page import Page
from crawler.core.pipelines.pagination import Pagination

SITE = "https://mill.example"


def neighbours(path, html, algorithm="combined"):
    found = Pagination(algorithm).process_item(Page(html, SITE + path))["pagination"]
    return tuple(url and url.removeprefix(SITE) for url in (found["prev"], found["next"]))


@pytest.mark.parametrize(
    ("path", "html", "wanted"),
    [
        ("/rye?page=2", "<link rel=prev href=/rye><link rel=next href=?page=3>", ("/rye", "/rye?page=3")),
        ("/rye/2/", "<a href=/rye/>Zurück</a> <a href=/rye/3/#top>Weiter »</a>", ("/rye/", "/rye/3/")),
        ("/rye.html", "<a href=rye_2.html>下一页</a>", (None, "/rye_2.html")),
        ("/blog/", "<a href=/blog/page/2/>Older posts</a>", (None, "/blog/page/2/")),
        ("/t?start=20", "<a href=?start=40>›</a> <a href=?start=900>»</a>", (None, "/t?start=40")),
        ("/rye", "<li class=next><a href=?p=2><i class=icon></i></a>", (None, "/rye?p=2")),
        ("/list", "<a href=?after=x7f>Next</a>", (None, "/list?after=x7f")),
        ("/rye/one", "<div class=pager><a href=two>Next page</a></div>", (None, "/rye/two")),
        ("/rye-2.html", "<a href=rye-1.html>Previous</a> <a href=rye-3.html>Next</a>", ("/rye-1.html", "/rye-3.html")),
    ],
)
@pytest.mark.parametrize("algorithm", ["prev-next", "combined"])
def test_links_that_say_where_they_lead(path, html, wanted, algorithm):
    assert neighbours(path, html, algorithm) == wanted


@pytest.mark.parametrize(
    ("path", "html", "wanted"),
    [
        ("/rye", "<b>1</b> <a href=?page=2>2</a> <a href=?page=3>3</a>", (None, "/rye?page=2")),
        ("/rye/2", "<a href=/rye>1</a> | <a href=/rye/2>2</a> | <a href=/rye/3>3</a>", ("/rye", "/rye/3")),
        ("/t?o=40", "<a href=?o=0>[1]</a> <a href=?o=20>[2]</a> <b>[3]</b>", ("/t?o=20", None)),
        ("/p/7", "<a href=/p/1>1</a> <a href=/p/2>2</a> … <a href=/p/30>30</a>", ("/p/6", "/p/8")),
    ],
)
@pytest.mark.parametrize("algorithm", ["page-number", "combined"])
def test_runs_of_numbers(path, html, wanted, algorithm):
    assert neighbours(path, html, algorithm) == wanted


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/?p=12", "<a rel=next href=/?p=13>Oats are in early →</a>"),
        ("/rye", "<link rel=next href=/oats><a rel=next href=/oats>Next</a>"),
        ("/news/17", "<a rel=next href=/news/18>Next post</a>"),
        ("/news/17", "<a rel=next href=/news/18>Oats are back</a>"),
        ("/news/17", "<nav class=post-navigation><a rel=next href=/news/18>Next</a></nav>"),
        ("/?p=4711", "<a rel=next href=/?p=4712>Next</a>"),
        ("/rye", "<a href=https://other.example/rye?page=2>Next page</a> <a href='javascript:go(2)'>Next page</a>"),
        ("/rye", "<div class=carousel><a class=next href=?slide=2>›</a></div>"),
        ("/rye", "<p>1<p>2<p>3<p><a href=/2024/05/04>4</a><p><a href=/2024/05/05>5</a>"),
        ("/rye", "<a href=#n1>1</a> <a href=#n2>2</a>"),
        ("/forum", "<a href=/topic?page=1>1</a> <a href=/topic?page=2>2</a> <a href=/topic?page=3>3</a>"),
    ],
)
def test_other_links_are_not_pages(path, html):
    assert neighbours(path, html) == (None, None)


def test_each_algorithm_keeps_to_its_own_evidence():
    assert neighbours("/rye", "<a href=?page=2>Next</a>", "page-number") == (None, None)
    assert neighbours("/rye", "1 <a href=?page=2>2</a>", "prev-next") == (None, None)
