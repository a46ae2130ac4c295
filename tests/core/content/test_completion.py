import pytest

from tests.reading import article

LINKS = "".join(f"<li><a href=https://books.example/{n}>The miller's handbook, volume {n}</a>" for n in range(8))
SETTINGS = "\n".join(f"<span class=n>gap.{n}</span> = <span class=mi>{n}</span>" for n in range(60))


@pytest.mark.parametrize(
    ("end", "text"),
    [
        (f"<h2>Settings</h2><div class=highlight><pre>{SETTINGS}</pre></div>", "Settings\n\ngap.0 = 0"),
        ("<details><summary>Is it loud?</summary><p>Very.</details>", "Is it loud?\n\nVery."),
        ("<aside role=note><p>Mind the belt.</aside>", "Mind the belt."),
        ("<figure><img src=a.jpg><figcaption>Fig. 2: The bill.</figcaption></figure>", "Fig. 2: The bill."),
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
