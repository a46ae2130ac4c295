import csv

import pytest

from crawler.core.errors import SitemillError
from crawler.tools.analysis.sheets import write_sheets
from tests.mining import mine, table


def sheets(folder, *pages):
    records = [mine(html, url=url).to_dict() for url, html in pages]
    write_sheets(lambda: records, folder)
    return {p.name: list(csv.reader(p.read_text("utf-8-sig").splitlines())) for p in folder.iterdir()}


def test_one_file_for_each_kind_of_list_on_a_site(tmp_path):
    birds = table(("Wren", 9), ('<a href="/rook">Rook</a>', 310), header=("Bird", "Grams"))
    more = table(("Tern", "rare", 120), ("Kite", "", 900), header=("Bird", "Note", "Grams"))
    trees = table(("Oak", 30), ("Elm", 35), header=("Tree", "Metres"))
    found = sheets(
        tmp_path,
        ("https://a.example/1", birds),
        ("https://www.a.example/2", more),
        ("https://a.example/3", trees),
        ("http://b.example:81/", birds),
    )
    assert set(found) == {"a.example-data-table-1.csv", "a.example-data-table-2.csv", "b.example-81-data-table-1.csv"}
    assert found["a.example-data-table-1.csv"] == [
        ["page URL", "Bird", "Bird URL", "Grams", "Note"],
        ["https://a.example/1", "Wren", "", "9", ""],
        ["https://a.example/1", "Rook", "https://a.example/rook", "310", ""],
        ["https://www.a.example/2", "Tern", "", "120", "rare"],
        ["https://www.a.example/2", "Kite", "", "900", ""],
    ]


def test_a_formula_stays_text(tmp_path):
    source = table(("=1+1", "@SUM(A1)"), ("+1 2", "-3"), ("a=b", "＝2"), header=("=A", "B"))
    (rows,) = sheets(tmp_path, ("https://a.example/", source)).values()
    assert [row[1:] for row in rows] == [["'=A", "B"], ["'=1+1", "'@SUM(A1)"], ["'+1 2", "'-3"], ["a=b", "'＝2"]]


def test_a_crawl_without_groups_is_refused(tmp_path):
    with pytest.raises(SitemillError, match="profile=full"):
        write_sheets(lambda: [{"url": "https://a.example/"}], tmp_path)


def test_only_the_content_s_lists_are_written_and_with_plain_headers(tmp_path):
    cards = "".join(
        f'<li class="product"><a href="/{n}"><h2 class="woocommerce-loop-product__title">Sack of flour {n}</h2>'
        f'<span class="woocommerce-Price-amount">£{n}.50</span></a><p class="shopItem-millingDate">{n} May 2025</p>'
        f'<a class="button" href="?buy={n}">Take it</a>'
        for n in range(1, 7)
    )
    crumbs = '<ol class="breadcrumb"><li><a href="/">Home</a><li><a href="/shop">Shop</a><li>Flour</ol>'
    hours = table(("Monday", "9 to 5"), ("Tuesday", "9 to 1"), ("Friday", "9 to 4"))
    lone = table(("Rye", "Kent"), header=("Grain", "Farm"))
    html = f'{crumbs}<main><h1>Flour</h1><ul class="products">{cards}</ul>{lone}</main><footer>{hours}</footer>'
    (rows,) = sheets(tmp_path, ("https://a.example/", html)).values()
    assert rows[:2] == [
        ["page URL", "title", "title URL", "price", "milling date"],
        ["https://a.example/", "Sack of flour 1", "https://a.example/1", "£1.50", "1 May 2025"],
    ]
