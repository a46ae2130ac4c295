import pytest

from crawler.core.structure.entities.names import tagger
from tests.mining import found, mine


@pytest.mark.parametrize(
    ("text", "kind", "values"),
    [
        ("“We will wait,” said Margaret Ellison, who runs the depot.", "person", ["Margaret Ellison"]),
        ("Ask Dr. Okonkwo about it.", "person", ["Okonkwo"]),
        ("© 2024 Quiet Harbour Ltd. All rights reserved.", "org", ["Quiet Harbour Ltd."]),
        ("She flew with Aer Lingus.", "org", ["Aer Lingus"]),
        ("He moved from NYC to München.", "city", ["New York City", "Munich"]),
        ("PO Box 4, Zzyzx Flats, CA 92309", "city", ["Zzyzx Flats"]),
        ("Visit 2 Mill Street, London NW1 6XE", "city", ["London"]),
        ("Quux City is small, but the Inner City is not.", "city", ["Quux City"]),
        ("Made in the U.S.A. and sold in Deutschland.", "country", ["US", "DE"]),
        ("Turkey and stuffing", "country", []),
        ("Read More About Our Services", "org", []),
    ],
)
def test_names(text, kind, values):
    assert found(mine(f"<p>{text}</p>"), kind) == values


def test_a_surname_alone_is_the_person_named_before():
    page = mine("<p>The plan is by Margaret Ellison.</p><h2>Ellison</h2>")
    assert found(page, "person") == ["Margaret Ellison", "Margaret Ellison"]


def test_two_links_are_two_names():
    page = mine('<p>Thanks to <a href="/a">Margaret Ellison</a> <a href="/b">Thomas Whitaker</a></p>')
    assert found(page, "person") == ["Margaret Ellison", "Thomas Whitaker"]


def test_code_holds_no_names():
    assert mine("<pre>Margaret Ellison</pre>")["entities"] == []


FOOTER = "<footer><p>Founded long ago, in a shed, by Margaret Ellison.</p><p>© Quiet Harbour Ltd</p></footer>"


def page_about(subject):
    return f"<p>{subject} has written a long piece about the tides and the weather this year.</p>{FOOTER}"


def test_the_template_is_read_once(monkeypatch):
    tagger.tagger.cache_clear()
    described, describe = [], tagger.describe
    monkeypatch.setattr(tagger, "describe", lambda phrase: described.append(phrase.text) or describe(phrase))
    mine(page_about("Thomas Whitaker"))
    remembered = mine(page_about("Helen Marsh"))["entities"]
    assert described.count("Margaret Ellison") == described.count("Quiet Harbour Ltd") == 1
    tagger.tagger.cache_clear()
    assert mine(page_about("Helen Marsh"))["entities"] == remembered


def test_what_is_remembered_is_bounded(monkeypatch):
    monkeypatch.setattr(tagger, "_REMEMBERED", 2)
    page = mine(page_about("Thomas Whitaker"))
    assert len(tagger.tagger(None)._read) == 2
    assert found(page, "person") == ["Thomas Whitaker", "Margaret Ellison"]
