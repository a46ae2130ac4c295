"""What a layout's other pages tell of a block, where its own words would mislead."""

import crawler
from tests.shop import PROMISE, item, shelf, story
from tests.web import prose


def text(html, *siblings):
    return crawler.distill(html, siblings=[*siblings, story("About"), shelf(7, 40, 4)], profile="text")["text"]


def test_a_product_keeps_its_price_and_loses_what_its_layout_repeats():
    found = text(item(0, 20), *(item(number, 20) for number in range(4, 9)))
    assert found == "\n\n".join(["£3.50", prose(0), prose(-1, 2)])


def test_a_description_that_two_products_share_stays():
    twin = item(4, 20).replace(prose(4), prose(0))
    found = text(item(0, 20), twin, *(item(number, 20) for number in range(5, 9)))
    assert prose(0) in found
    assert PROMISE not in found


def test_a_listing_keeps_the_items_that_another_listing_has_too():
    found = text(
        shelf(0, 40, 4), shelf(0, 40, 2).replace("Shelf 0", "Offers"), *(shelf(n, 40, 4) for n in (2, 3, 4, 5))
    )
    assert [line for line in found.splitlines() if line.startswith("Sack")] == [f"Sack number {n}" for n in range(4)]


def test_the_ends_of_the_content_stay():
    code = "\n".join(f"sift(sack[{number}], mesh={number * 7});" for number in range(40))
    ends = {
        "The north stone": '<figure><img src="a.png"><figcaption>The north stone</figcaption></figure>',
        "Only in a dry place.": "<details><summary>Does it keep?</summary><p>Only in a dry place.</p></details>",
        "mesh=273": f"<pre><code>{code}</code></pre>",
        "Rules of the guild": '<h2>Reading</h2><ul><li><a href="/a">Stones and their care</a>'
        '<li><a href="/b">Rules of the guild</a></ul>',
    }
    for words, end in ends.items():
        html = story("Rye").replace("</article>", f"<p>{prose('more')}</p>{end}</article>")
        assert words in text(html, *map(story, "ABCDE"))
