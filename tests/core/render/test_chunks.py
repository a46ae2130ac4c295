import pytest

import crawler


@pytest.fixture
def chunks(tmp_path):
    def chunks(html, max_length=1000):
        profile = tmp_path / "chunks.toml"
        profile.write_text(f'extends = "verbatim"\nadd = ["chunks"]\n[chunks]\nmax_length = {max_length}')
        page = crawler.distill(html, profile=profile)
        return [(page["text"][c["start"] : c["end"]], c["headings"], html[slice(*c["source"])]) for c in page["chunks"]]

    return chunks


def test_each_section_is_a_chunk_under_its_headings(chunks):
    assert chunks("<h1>Grain</h1><p>Intro.<h2>Rye</h2><h3>Soil</h3><p>Poor.<h2>Oats</h2><p>Wet &amp; cool.") == [
        ("Grain\n\nIntro.", ["Grain"], "Grain</h1><p>Intro."),
        ("Rye\n\nSoil\n\nPoor.", ["Grain", "Rye", "Soil"], "Rye</h2><h3>Soil</h3><p>Poor."),
        ("Oats\n\nWet & cool.", ["Grain", "Oats"], "Oats</h2><p>Wet &amp; cool."),
    ]


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<p>Rye grows. It sells. We mill it all.", ["Rye grows. It sells.", "We mill it all."]),
        ("<pre>first = 1\n  second = first + 1</pre>", ["first = 1", "second = first + 1"]),
        ("<p>" + "x" * 45, ["x" * 20, "x" * 20, "x" * 5]),
        ("", []),
    ],
)
def test_no_chunk_is_too_long(chunks, html, wanted):
    assert [text for text, _, _ in chunks(html, 20)] == wanted


def test_the_length_must_be_positive(chunks):
    with pytest.raises(crawler.SitemillError, match="max_length must be at least 1"):
        chunks("<p>a", 0)


def test_a_heading_in_a_box_ends_with_it_and_an_entry_is_a_heading(chunks):
    method = "<dl><dt id=Mill.grind>grind()<dd>Grinds.</dl>"
    html = f"""<h2>Rye</h2><p>Poor soil.<div class="admonition note"><h1>Note</h1><p>Ergot.</div><p>Sow early.
    <dl><dt id=Mill>class Mill<dd><p>A mill.{method}<p>Not safe.<dt id=sift>sift()<dd>Sifts.</dl><p>That is all."""
    assert [(text.split("\n")[-1], headings) for text, headings, _ in chunks(f"<h1>Grain</h1>{html}")] == [
        ("Poor soil.", ["Grain", "Rye"]),
        ("Ergot.", ["Grain", "Rye", "Note"]),
        ("Sow early.", ["Grain", "Rye"]),
        ("A mill.", ["Grain", "Rye", "class Mill"]),
        ("Grinds.", ["Grain", "Rye", "class Mill", "grind()"]),
        ("Not safe.", ["Grain", "Rye", "class Mill"]),
        ("Sifts.", ["Grain", "Rye", "sift()"]),
        ("That is all.", ["Grain", "Rye"]),
    ]
