import pytest

from crawler.core.errors import ProfileError
from tests.mining import mine

PAGE = '<meta name="issue" content="41"><table><tr><td class="ring">A <b>1</b></td><td class="ring">B2</td></table>'


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        (".ring", [("A 1", "A <b>1"), ("B2", "B2")]),
        ("//table/tr/td[2]", [("B2", "B2")]),
        ("td b::text", [("1", "1")]),
        ("meta[name=issue]::attr(content)", [("41", '<meta name="issue" content="41">')]),
        ("normalize-space(//td)", [("A 1", None)]),
        (".missing", []),
    ],
)
def test_what_parsel_matches_is_a_field(selector, matches):
    found = mine(PAGE, f"[fields]\nown = '{selector}'")["fields"]["own"]
    assert [(match["text"], match["source"] and PAGE[slice(*match["source"])]) for match in found] == matches


def test_a_site_has_its_own_fields():
    options = '[sites."example.com".fields]\nring = "b"'
    assert list(mine(PAGE, options, "https://www.example.com/")["fields"]) == ["ring"]
    assert mine(PAGE, options, "https://example.org/")["fields"] == {}


@pytest.mark.parametrize(("value", "cause"), [('"td["', "not a valid CSS or XPath"), ("3", "ring must be one")])
def test_a_bad_selector_is_refused_with_the_profile(value, cause):
    with pytest.raises(ProfileError, match=cause):
        mine(PAGE, f"[fields]\nring = {value}")
