import pytest

from tests.mining import mine


def entities(html):
    return [(e["type"], e["text"], e["value"], e["evidence"]) for e in mine(html)["entities"]]


@pytest.mark.parametrize(
    ("html", "entity"),
    [
        (
            '<a href="MAILTO:ann%40example.org?subject=Hi">write to us</a>',
            ("email", "write to us", "ann@example.org", "link"),
        ),
        ('<a href="tel:+442079460011">Call 020 7946 0011</a>', ("phone", "020 7946 0011", "+442079460011", "link")),
        ('<a href="tel:+442079460011"><img src=p.png></a>', ("phone", "+442079460011", "+442079460011", "link")),
        ('<time datetime="2024-03-09T10:00">last week</time>', ("date", "last week", "2024-03-09", "tag")),
        ('<p class="vcard"><span class="fn">wren</span></p>', ("person", "wren", "wren", "microformat")),
        (
            '<p class="vcard"><span class="fn org">Blue Tern</span></p>',
            ("org", "Blue Tern", "Blue Tern", "microformat"),
        ),
        (
            '<span itemprop="addressLocality">Nether Wallop</span>',
            ("city", "Nether Wallop", "Nether Wallop", "schema.org"),
        ),
        (
            '<p itemscope itemtype="https://schema.org/Organization"><b itemprop="name">Blue Tern</b></p>',
            ("org", "Blue Tern", "Blue Tern", "schema.org"),
        ),
        ('<p class="author">By Xiadani Quoc</p>', ("person", "Xiadani Quoc", "Xiadani Quoc", "class")),
    ],
)
def test_markup_is_evidence(html, entity):
    assert entities(html) == [entity]


@pytest.mark.parametrize(
    "html",
    [
        '<div class="hrecipe"><h1 class="fn">Plain Bread</h1></div>',
        '<p class="author">About the author</p>',
        '<p hidden>ann@example.org <a href="tel:+442079460011"></a></p>',
        '<a href="mailto:?subject=Look">share</a>',
    ],
)
def test_markup_that_marks_nothing(html):
    assert entities(html) == []


def test_a_linked_name_is_a_person_and_an_address():
    found = entities('<p>Contact <a href="mailto:m@example.org">Margaret Ellison</a> for details.</p>')
    assert {(kind, value) for kind, _, value, _ in found} == {
        ("person", "Margaret Ellison"),
        ("email", "m@example.org"),
    }
