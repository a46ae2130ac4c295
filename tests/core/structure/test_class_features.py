import crawler


def features(html, tmp_path):
    profile = tmp_path / "features.toml"
    profile.write_text('extends = "verbatim"\nadd = ["features"]')
    page = crawler.distill(html, "https://mill.example/shop/", profile=profile)
    assert len(page["features"]) == len(page["blocks"])
    return page["features"]


def test_names_are_given_as_written_and_as_words(tmp_path):
    html = '<article class="card__title"><p class="productPrice" id=HTMLNote2 itemprop=price role=note>9'
    (block,) = features(html, tmp_path)
    assert block["tokens"] == ["class=productPrice", "id=HTMLNote2", "itemprop=price", "role=note"]
    assert block["words"] == ["product", "price", "html", "note", "2"]
    assert block["meanings"] == ["price"]
    assert block["ancestors"] == {"tokens": ["class=card__title"], "words": ["card", "title"], "meanings": ["article"]}


def test_inline_tags_carry_targets_and_values(tmp_path):
    html = """<p>Intro<address>By <a rel=author class=p-name href=../ann>Ann</a>, <i>on</i>
        <time datetime=2024-05-01>May Day</time> <meter value=0.8>good</meter></address>"""
    intro, address = features(html, tmp_path)
    assert intro["inline"] == []
    assert address["meanings"] == ["contact"]
    assert [(tag["tag"], tag["meanings"], tag["href"], tag["value"]) for tag in address["inline"]] == [
        ("a", ["name", "author"], "https://mill.example/ann", None),
        ("time", ["time"], None, "2024-05-01"),
        ("meter", ["measurement"], None, "0.8"),
    ]
    assert (address["inline"][0]["start"], address["inline"][0]["end"]) == (10, 13)


def test_only_the_nearest_ancestors_are_listed(tmp_path):
    (block,) = features("".join(f"<div id=n{depth}>" for depth in range(300)) + "<p>Deep", tmp_path)
    assert block["ancestors"]["tokens"] == [f"id=n{depth}" for depth in range(299, 251, -1)]
