"""The boxes that every page of a layout has alike are trimmed, and no record is the worse for it."""

import pickle

import pytest

import crawler
from crawler.core.profiles.profile import Profile
from crawler.tools.views import VIEWS
from tests.web import prose

DEPARTMENTS = 80


def menu(last="Department", extra=""):
    items = "".join(f'<li><a href="/d/{n}">{last if n == 70 else "Department"} {n}</a>' for n in range(DEPARTMENTS))
    return f'<div class="menu"><ul>{items}</ul>{extra}</div>'


def story(name, top=None, bottom="", after=""):
    text = "".join(f"<p>{prose(f'{name} {n}')}</p>" for n in range(4))
    return (
        f"<title>Story {name}</title><body>{top or menu()}{after}"
        f'<main><article class="post"><h1>Story {name}</h1>{text}</article></main>{bottom}'
    )


def distilled(html, count=5, profile="default", **alike):
    siblings = [story(name, **alike) for name in ("rye", "oats", "spelt", "barley", "millet")[:count]]
    return crawler.distill(html, "https://mill.example/stories/", siblings, profile)


def shown(page):
    return [block.text for block in page.document.blocks]


def test_most_of_a_menu_is_not_walked_and_the_record_is_that_of_the_whole_page():
    page, whole = distilled(story("wheat")), distilled(story("wheat"), count=3)
    assert "Department 0" in shown(page)
    assert "Department 40" not in shown(page)
    assert "Department 40" in shown(whole)
    assert page["text"] == "\n\n".join(prose(f"wheat {n}") for n in range(4))
    for key in "title", "blocks", "markdown", "sentences", "features", "metadata":
        assert page[key] == whole[key]


def test_a_menu_that_says_something_else_is_read_whole():
    assert "Sale 70" in shown(distilled(story("wheat", menu("Sale"))))


def test_copies_of_the_page_do_not_make_its_layout_known():
    page = crawler.distill(story("wheat"), siblings=[story(name) for name in ("wheat", "rye", "wheat", "oats")])
    assert len(page["template"]["siblings"]) == 2
    assert "Department 40" in shown(page)


def test_the_same_list_in_another_place_is_read_whole():
    page = distilled(story("wheat").replace("</article>", f"{menu()}</article>"))
    assert shown(page).count("Department 40") == 1


def test_text_that_all_siblings_have_as_their_content_is_no_furniture():
    terms = "".join(f"<p>{prose(n)}</p>" for n in range(20))
    html = f"<title>Terms</title>{menu()}<main><h1>Terms</h1><div>{terms}</div></main>"
    page = crawler.distill(html, siblings=[f"{html}<p>Printed on day {n}" for n in range(5)])
    assert prose(19) in page["text"]


@pytest.mark.parametrize(
    ("extra", "key", "name", "wanted"),
    [
        ("<p>© 2021 The Mill</p>", "metadata", "copyright", "© 2021 The Mill"),
        (
            '<a rel=license href="https://mill.example/terms">Terms</a>',
            "rights",
            "licence",
            "https://mill.example/terms",
        ),
        ('<a class=next href="?page=2">Next page</a>', "pagination", "next", "https://mill.example/stories/?page=2"),
    ],
)
def test_what_a_step_reads_in_a_footer_is_still_found(extra, key, name, wanted):
    footer = f"<footer>{menu(extra=extra)}</footer>"
    page = distilled(story("wheat", bottom=footer), bottom=footer)
    assert "Department 40" not in shown(page)
    assert page[key][name] == wanted


def test_text_just_after_a_trimmed_box_has_its_source():
    loose = f"Rye &amp; oats</x>, {prose('loose')}"
    html = story("wheat").replace("<main>", f"<main>{menu()}{loose}")
    siblings = [story(n).replace("<main>", f"<main>{menu()}") for n in range(5)]
    document = crawler.distill(html, siblings=siblings).document
    assert len(document.trimmed) == 2
    block = next(block for block in document.blocks if block.text.startswith("Rye &"))
    assert html[slice(*document.source_of(block))] == loose


def test_whatever_looks_beyond_the_content_gets_the_whole_page():
    top = menu("Call +44 20 7946 0958 or")
    html, keeping = story("wheat", top), {"pipelines": ["template", "content"]}
    plain = distilled(html, top=top)
    assert sum(element.tag == "li" for element in plain.elements) == DEPARTMENTS
    assert f"({DEPARTMENTS} blocks of the template)" in VIEWS["tree"].show(distilled(html, top=top), None)

    full = distilled(html, profile="full", top=top)
    assert [entity["in_content"] for entity in full["entities"] if entity["type"] == "phone"] == [False]
    assert (full["text"], full.source_range(0, 9)) == (plain["text"], plain.source_range(0, 9))

    keeping["options"] = {"content": {"keep": ["li:nth-child(41)"]}}
    assert distilled(html, profile=Profile.inline(keeping), top=top)["text"] == f"Department 40\n\n{plain['text']}"


def test_a_page_that_has_crossed_to_another_process_is_trimmed_alike():
    page = distilled(story("wheat"))
    crossed = pickle.loads(pickle.dumps(page))
    assert shown(crossed) == shown(page)
    assert page.source[slice(*crossed.source_range(0, 20))] == page["text"][:20]


def test_a_crawl_follows_the_links_in_a_trimmed_box(scrapy, serve):
    def top(number):
        return menu().replace('"/d/60"', f'"/{number + 1}"').replace('"/d/', '"https://elsewhere.example/')

    site = serve({f"/{number}": story(number, top(number)) for number in range(9)})
    result = scrapy.crawl("site", seeds=f"{site.url}/0", profile="text")
    assert {path: record["text"].split("\n")[0] for path, record in result.by_path.items()} == {
        f"/{number}": prose(f"{number} 0") for number in range(9)
    }
