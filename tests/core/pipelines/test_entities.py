import html
import pickle

import pytest

import crawler
from crawler.core.errors import ProfileError
from crawler.core.profiles.profile import load_profile
from tests.mining import found, mine

STORY = "<p>The harbour was dredged over the winter, and the boats came back on 3 March 2024, a week early.</p>" * 4


def test_the_footer_counts_and_every_entity_points_to_its_source():
    source = f"<main>{STORY}</main>\r\n<footer>😀 © Marsh &amp; Ellison Ltd,\r\n ann&#64;example.org</footer>"
    page = mine(source)
    assert [(e["type"], e["in_content"]) for e in page["entities"][3:]] == [
        ("date", True),
        ("org", False),
        ("email", False),
    ]
    assert [html.unescape(source[slice(*e["source"])]) for e in page["entities"]] == [
        e["text"] for e in page["entities"]
    ]


def test_own_types_by_pattern_and_class():
    options = "[entities]\npatterns.flight = '\\bflight (?P<value>[A-Z]{2}\\d+)'\nclasses.boat = ['.craft']"
    page = mine('<p>Take flight EI154, and then the <i class="x craft">Salty Wren</i>.</p>', options)
    assert found(page, "flight") + found(page, "boat") == ["EI154", "Salty Wren"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_word_list_with_aliases_beside_the_profile(tmp_path, encoding):
    (tmp_path / "cheeses.txt").write_bytes(
        "# Cheeses\r\n\r\nGruyère | Greyerzer\r\n Red Leicester \r\n".encode(encoding)
    )
    (tmp_path / "own.toml").write_text('extends = "full"\nentities.words.cheese = "cheeses.txt"')
    page = crawler.distill("<p>GRUYERE, greyerzer, red leicester, not gruyeres</p>", profile=tmp_path / "own.toml")
    assert found(page, "cheese") == ["Gruyère", "Gruyère", "Red Leicester"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ('patterns.x = "("', "the pattern for x is not a regular expression"),
        ('words.x = "missing.txt"', "cannot read .*missing.txt"),
        ('country = "Britain"', "two-letter"),
        ('model = "profile.toml"', "as a model for names"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(ProfileError, match=cause):
        mine("", f"[entities]\n{options}")


def test_steps_and_pages_cross_to_a_worker_between_any_two_steps():
    source = "<table><tr><td>Lufthansa<td>£9<tr><td>Ryanair<td>£8<tr><td>Blue Tern<td>£7</table>"
    page = crawler.Page(source, "https://example.com/page")
    for stage in pickle.loads(pickle.dumps(load_profile("full").stages)):
        page = pickle.loads(pickle.dumps(stage.step.process_item(page)))
    assert page.to_dict() == mine(source).to_dict()


def test_a_no_break_space_in_a_word_list_is_a_space():
    assert found(mine("<p>red leicester</p>", 'entities.words.cheese = ["Red\xa0Leicester"]'), "cheese") == [
        "Red Leicester"
    ]
