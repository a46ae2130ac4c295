import crawler
from crawler.core.render.articles import join_records


def test_parts_keep_their_own_url_and_source(tmp_path):
    profile = tmp_path / "all.toml"
    profile.write_text('extends = "default"\n[content]\nengine = "verbatim"')
    pages = {
        "https://mill.example/rye": "<h1>Rye</h1><p>It grows. It sells.",
        "https://mill.example/rye/2": "<h1>Rye</h1>",
        "https://mill.example/rye/3": "<h1>Rye</h1><div><p>We mill it.",
    }
    joined = join_records([crawler.distill(html, url, profile=profile).to_dict() for url, html in pages.items()])
    assert (joined["url"], joined["title"], joined["word_count"]) == ("https://mill.example/rye", "Rye", 7)
    assert joined["markdown"] == "# Rye\n\nIt grows. It sells.\n\nWe mill it."
    parts, text = joined["parts"], joined["text"]
    assert [text[part["start"] : part["end"]] for part in parts] == ["It grows. It sells.", "", "We mill it."]
    assert [
        (text[sentence["start"] : sentence["end"]], pages[part["url"]][slice(*sentence["source"])])
        for part in parts
        for sentence in part["sentences"]
    ] == [("It grows.",) * 2, ("It sells.",) * 2, ("We mill it.",) * 2]
