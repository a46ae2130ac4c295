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
