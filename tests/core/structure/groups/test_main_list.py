import pytest

from tests.mining import columns, mine

GOODS = ["Brass bottle", "Marked cord", "Rubber stopper", "Cool box", "Bound notebook", "Lead weight", "Secchi disc"]


def card(name, number):
    return f"""<li class="product"><a href="/p/{number}"><img src="/{number}.jpg"><h2 class="title">{name}</h2></a>
    <span class="price">£{10 + number}.00</span></li>"""


def shop(body, title="Sampling gear"):
    return f"""<title>{title} | Tern</title><nav class="menu"><a href="/">Home</a> <a href="/cart">Cart</a></nav>
    <main class="shop"><div class="archive"><h1>{title}</h1>{body}</div></main><footer><p>© Tern</p></footer>"""


def grid(names):
    return f'<ul class="products">{"".join(card(name, GOODS.index(name)) for name in names)}</ul>'


def titles(page):
    return [record["text"].partition("\n")[0] for record in page["groups"][0]["records"]]


def widget(name, inner):
    return f'<div class="element element-{name} widget"><div class="widget-container">{inner}</div></div>'


@pytest.mark.parametrize("outer", ["section", "main-menu-below", "nav-offset"])
def test_a_grid_is_found_in_a_page_builders_wrappers(outer):
    regions = [
        widget("a1", "<h2>New this spring</h2>") + widget("a2", "<p>All that you need to sample a lake.</p>"),
        widget("b1", "<h2>Our range</h2>") + widget("b2", grid(GOODS)),
        widget("c1", "<h2>Ask us</h2>") + widget("c2", "<p>We answer within a day.</p>"),
    ]
    page = mine(shop("".join(f'<div class="{outer}"><div class="inner">{region}</div></div>' for region in regions)))
    assert titles(page) == GOODS


def test_parts_that_share_their_first_class_are_fields_all_the_same():
    def entry(number, name):
        parts = [widget("t1", f'<h3><a href="/n/{number}">{name} tested</a></h3>')]
        parts += [widget("x2", f"<p>We took the {name} out on the lake.</p>")] * (number % 3 > 0)
        parts += [widget("d3", f"<span>1{number} May 2024</span>")]
        return f'<div class="loop-item">{"".join(parts)}</div>'

    page = mine(shop(f'<div class="loop">{"".join(entry(*pair) for pair in enumerate(GOODS))}</div>', "News"))
    assert [f"{name} tested" for name in GOODS] in columns(page["groups"][0]).values()


def test_the_place_of_the_main_list_on_other_pages_holds_it_even_with_one_record():
    own, siblings = shop(grid(GOODS[:1]), "Bottles"), [shop(grid(GOODS[1:4]), "Cords"), shop(grid(GOODS[4:]), "Tools")]
    assert mine(own)["groups"] == []
    assert titles(mine(own, siblings=siblings)) == GOODS[:1]


def test_the_page_around_the_entries_is_not_one_of_them_though_it_has_their_classes():
    def built(number, inner):
        return f'<div class="builder post-{number} type-product"><div class="box">{inner}</div></div>'

    cards = (widget("t", f"<h3>{name}</h3>") + widget("p", f"<b>£1{n}.00</b>") for n, name in enumerate(GOODS))
    loop = f'<div class="loop">{"".join(built(*pair) for pair in enumerate(cards))}</div>'
    assert titles(mine(shop(built(90, widget("h", "<h2>Our range</h2>") + widget("l", loop))))) == GOODS


def test_a_list_that_headings_cut_into_sections_is_joined_and_its_parts_follow():
    sections = f"<h2>Bottles</h2>{grid(GOODS[:3])}<p>All in stock.</p><h2>Tools</h2><div>{grid(GOODS[3:])}</div>"
    page = mine(shop(sections))
    assert titles(page) == GOODS
    assert sorted(len(group["records"]) for group in page["groups"][1:]) == [3, 4]


def test_like_cards_in_a_sidebar_are_no_part_of_the_main_list():
    page = mine(shop(grid(GOODS[:4])) + f'<aside class="sidebar"><h2>Popular</h2>{grid(GOODS[4:])}</aside>')
    assert titles(page) == GOODS[:4]


def test_a_row_of_cards_between_two_toolbars_is_the_main_list():
    bar = '<div class="bar"><p>3 items</p><p>Page <b>1</b> of 1</p></div>'
    cells = (
        f'<td><img src="/{n}.png"><h2><a href="/{n}">{name}</a></h2><p>£1{n}.00' for n, name in enumerate(GOODS[:3])
    )
    assert titles(mine(shop(f"<div>{bar}<table><tr>{''.join(cells)}</table>{bar}</div>"))) == GOODS[:3]
