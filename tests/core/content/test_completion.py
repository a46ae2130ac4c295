import pytest

import crawler
from crawler.core.content.completion import complete
from crawler.core.content.selection import KEPT, Verdict
from crawler.core.dom.document import Document
from tests.reading import article
from tests.web import prose

LINKS = "".join(f"<li><a href=https://books.example/{n}>The miller's handbook, volume {n}</a>" for n in range(8))
SETTINGS = "\n".join(f"<span class=n>gap.{n}</span> = <span class=mi>{n}</span>" for n in range(60))


@pytest.mark.parametrize(
    ("end", "text"),
    [
        (f"<h2>Settings</h2><div class=highlight><pre>{SETTINGS}</pre></div>", "Settings\n\ngap.0 = 0"),
        ("<details><summary>Is it loud?</summary><p>Very.</details>", "Is it loud?\n\nVery."),
        ("<aside role=note><p>Mind the belt.</aside>", "Mind the belt."),
        ("<figure><img src=a.jpg><figcaption>Fig. 2: The bill.</figcaption></figure>", "Fig. 2: The bill."),
        (
            "<div class=wp-caption><img src=a.jpg><p class=wp-caption-text>Tafel 4: The bill.</div>",
            "Tafel 4: The bill.",
        ),
        ("<table><tr><th>Stone<th>Age<tr><td>North<td>80</table>", "North"),
        ("<div><math display=block><mi>x</mi></math></div>", "$$x$$"),
        (
            f"<p>Every apprentice at the mill is asked to read these books in the first year:<ul>{LINKS}</ul>",
            "volume 7",
        ),
    ],
)
def test_what_goes_with_the_text_is_kept(end, text):
    assert text in article(end=end)["text"]


@pytest.mark.parametrize(
    "after",
    [
        "<aside class=sidebar><pre>&lt;a href=/>Link to Junk&lt;/a></pre></aside>",
        f"<details><summary>Junk</summary><ul>{LINKS}</ul></details>",
        "<footer><div class='alert alert-info'>Junk: we have moved.</div></footer>",
        "<div class=related><div role=tablist><a role=tab>Junk</a></div>"
        f"<div role=tabpanel><ul>{LINKS}</ul></div></div>",
    ],
)
def test_the_same_markup_around_the_text_is_not(after):
    assert "Junk" not in article(after=after)["text"]


@pytest.mark.parametrize(
    ("middle", "texts"),
    [
        ("<div role=list><div role=listitem>Oil</div><div role=listitem>Rags</div></div>", ["Oil", "Rags"]),
        ("<div><a href=/api/stones><h2>Stones</h2></a></div>", ["Stones"]),
        (
            "".join(
                f'<div><div><a href="#a{n}">May I visit on day {n}?</a></div><div id=a{n}><p>{prose(n, 2)}</div></div>'
                for n in range(3)
            ),
            ["on day 0?", "on day 2?"],
        ),
    ],
)
def test_what_an_author_sets_between_paragraphs_is_kept(middle, texts):
    found = crawler.distill(f"<h1>Mill</h1><div><p>{prose('a', 3)}</p>{middle}<p>{prose('b', 3)}</p></div>")["text"]
    assert [text for text in texts if text not in found] == []


def test_a_recipe_keeps_the_ingredients_that_it_declares():
    declared = (
        '<script type="application/ld+json">{"@type": "Recipe", "recipeIngredient": ["1 kg rye", "Salt"]}</script>'
    )
    side = "<aside><form><div><label>1 kg rye</label></div><div><label>Salt</label></div></form></aside>"
    text = crawler.distill(f"{declared}<h1>Loaf</h1>{side}<main><p>{prose('loaf', 3)}</main>")["text"]
    assert text.split("\n\n")[:2] == ["1 kg rye", "Salt"]


def test_a_row_comes_back_without_its_buttons():
    row = "<tr><td>Sieve {0}<td>{0}.50 kg<td><button>Buy</button><td><a href=/{0}>Details</a>".format
    document = Document(f"<table><tr><th>Name<th>Weight<th><th>{''.join(map(row, range(3)))}</table>")
    verdict = Verdict.of(["content" if "Sieve" in block.text else "template" for block in document.blocks], 1)
    complete(document, verdict)
    kept = [block.text for block, reason in zip(document.blocks, verdict.reasons, strict=True) if reason in KEPT]
    assert kept[-4:] == ["Sieve 1", "1.50 kg", "Sieve 2", "2.50 kg"]
