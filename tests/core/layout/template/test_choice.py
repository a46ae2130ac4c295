from array import array

from crawler.core.dom.document import Document
from crawler.core.dom.parsed import Parsed
from crawler.core.dom.skeleton import skeleton_of
from crawler.core.layout.template.choice import choose_siblings, first_of_layout, same_layout
from crawler.core.layout.template.places import places_of
from tests.shop import item, shelf, story
from tests.web import prose


def skeleton(html):
    return skeleton_of(Parsed(html))


ITEM, SHELF, STORY = map(skeleton, (item(0, 9), shelf(0, 9, 3), story("About")))


def test_a_layout_is_not_parted_by_an_authors_markup_or_by_numbers_in_names():
    note = f'<div class="note"><div class="title">Note</div><table class="wide"><tr><td>{prose(1)}<td>Rye</table></div>'
    other = item(5, 9).replace('</p></div><div class="extra">', f'</p>{note}</div><div class="extra">')
    other = other.replace('class="single"', 'class="single postid-5"')
    assert note in other
    assert same_layout(ITEM, [SHELF, skeleton(other), STORY]) == [1]


def test_a_place_keeps_its_name_from_page_to_page():
    def place(html, text):
        document = Document(html)
        box = next(block.element for block in document.blocks if block.text == text)
        return places_of(document).named[document.boxes.index(box)]

    row = '<table><tr><td>Menu<td><div class="post-{0} tag-{1}"><section id="{1}"><p>{1}</table>'.format
    assert place(row(7, "rye"), "rye") == place(row(8, "oats"), "oats")
    assert place("<table><tr><td>Menu<td>Text", "Menu") != place("<table><tr><td>Menu<td>Text", "Text")


def test_the_first_pages_of_the_layout_come_first_and_then_one_of_each_other():
    pool = [STORY, SHELF, SHELF, ITEM, STORY, ITEM]
    assert choose_siblings(ITEM, pool, 2) == choose_siblings(ITEM, [*pool, ITEM, skeleton("<p>New")], 2) == [3, 5, 0, 1]
    assert choose_siblings(ITEM, pool, 0) == []


def test_a_rare_layout_takes_the_nearest_pages():
    assert choose_siblings(ITEM, [skeleton("<p>Bare"), SHELF], 1) == [1, 0]


def test_a_page_that_is_like_no_other_takes_the_first():
    def parts(*numbers):
        return array("I", numbers).tobytes()

    page, unrelated = parts(*range(20)), [parts(0, *range(30, 50)), parts(0, 1, 2, *range(60, 80))]
    assert choose_siblings(page, unrelated, 1) == [0, 1]
    assert choose_siblings(page, [*unrelated, parts(*range(10))], 1) == [2, 0]


def test_a_layouts_first_page_is_found_through_those_between_but_only_while_it_is_near():
    drifting = [array("I", range(start, start + 20)).tobytes() for start in range(0, 10, 2)]
    assert [first_of_layout(page, drifting[:at]) for at, page in enumerate(drifting)] == [None, 0, 0, 1, 2]
    assert first_of_layout(ITEM, [STORY, SHELF]) is None
