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


def pages_of(make):
    first, *others = (
        make(name, number) for number, name in enumerate(["Anvil", "Bellows", "Chisel", "Drill", "Easel", "File"])
    )
    return crawler.distill(first, "https://example.org/anvil", others, "full")


MENU = "<nav>" + "".join(f'<a href="/{name}">{name}</a> ' for name in ("Home", "Tools", "Offers", "Help")) + "</nav>"


def test_a_line_under_every_headline_goes():
    def wiki(name, _):
        body = f'<div class="sub">Aus dem Lexikon</div><p>{prose(name, 3)}</p><p>{prose(name + "s", 2)}</p>'
        return f'<title>{name}</title><div id="page"><h1>{name}</h1><div id="text">{body}</div></div>{MENU}'

    assert pages_of(wiki)["text"] == f"{prose('Anvil', 3)}\n\n{prose('Anvils', 2)}"


def test_the_titles_of_the_pages_before_and_after_go():
    def chapter(name, number):
        steps = '<tr><td><a href="a">Back</a><td><a href="b">Up</a><td><a href="c">Forward</a>'
        titles = f'<tr><td>7.{number}. Before the {name}<td><a href="/">Start</a><td>7.{number + 2}. After the {name}'
        body = f"<h2>7.{number + 1}. {name}</h2><p>{prose(name, 3)}</p>"
        return (
            f"<title>7.{number + 1}. {name}</title><div class=part>{body}</div><div class=foot><table>{steps}{titles}"
        )

    assert pages_of(chapter)["text"] == prose("Anvil", 3)


def test_a_terse_product_keeps_its_facts_and_loses_the_longer_cards_beside_it():
    def product(name, number):
        cards = "".join(
            f'<div class="slide"><a href="/{n}"><img src="{n}.jpg"></a><div class="name"><a href="/{n}">Forged steel '
            f'tongs for the smithy, model {number}{n}</a></div><div class="price">{n + 4}.50 CHF</div></div>'
            for n in range(8)
        )
        facts = f"<table><tr><th>Finish<td>{name} black<tr><th>Weight<td>2 kg</table>"
        own = f'<h1>{name}</h1><div class="price">{number + 60}.00 CHF</div><p>{prose(name, 1)}</p>{facts}'
        declared = f'{{"@type": "Product", "name": "{name} | Smithy Supplies"}}'
        head = f'<title>{name} | Smithy Supplies</title><script type="application/ld+json">{declared}</script>'
        return f"{head}{MENU}<main><div class=item>{own}</div><div class=strip><div>{cards}</div></div></main>"

    record = pages_of(product)
    assert list(filter(None, record["text"].splitlines())) == [
        "60.00 CHF",
        prose("Anvil", 1),
        "Finish",
        "Anvil black",
        "Weight",
        "2 kg",
    ]
    assert record["metadata"]["product"]["name"] == "Anvil"


def test_a_headline_is_found_where_the_layouts_other_pages_have_theirs():
    def entry(name, number):
        title = f"{name} | Tools" if number else "Tools"
        body = f'<div class="name">{name}</div><div class="text"><h1>Uses</h1><p>{prose(name, 3)}</div>'
        return f'<title>{title}</title>{MENU}<div class="page">{body}</div>'

    assert pages_of(entry)["title"] == "Anvil"


def test_a_footer_that_only_this_page_has_is_not_its_own_text():
    def plain(name, number):
        footer = "<footer><p>Copyright of the Smithy, which has been open since the flood.</footer>" * (not number)
        return f"<title>{name}</title><h1>{name}</h1>{MENU}<div id=app><p>{prose(name, 4)}</div>{footer}"

    assert pages_of(plain)["text"] == prose("Anvil", 4)
