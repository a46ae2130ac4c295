"""What siblings may and may not take from a page, whichever engine weighs them."""

import pytest

import crawler

NAV = "<nav><a href=/>Home</a> <a href=/about>About</a> <a href=/shop>Shop</a></nav>"
FOOTER = "<footer><p>Copyright 2024 The Millers' Guild</p></footer>"
PROMO = "Our guild has milled honest flour since 1820, and we would be glad to welcome you on one of our open days."
RYE = [
    "Rye grows on poor soil where wheat would fail, and it ripens early in a cold summer.",
    "Its flour is dark, and the dough needs a sour starter if it is to rise at all.",
]
OATS = ["Oats like a wet climate and are rolled rather than ground.", "They make a poor loaf but a very good porridge."]
CORN = ["Corn came late to the valley, and few of the old mills could grind it."]
SHORT = ["Rye is dark.", "It keeps well."]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(title, body):
    return f"<title>{title} | Guild</title>{NAV}<div>{body}</div><div><p>{PROMO}</p></div>{FOOTER}"


def post(title, texts, more=""):
    return page(title, f"<h1>{title}</h1>{paragraphs(texts)}{more}")


def listing(*posts):
    entries = (f"<div><h2><a href=/{title}>{title}</a></h2>{paragraphs(texts)}</div>" for title, texts in posts)
    return page("Blog", f"<h1>Blog</h1>{''.join(entries)}")


@pytest.fixture(params=["learned", "subtract"])
def distill(request, tmp_path):
    profile = tmp_path / "profile.toml"
    profile.write_text(f'extends = "text"\n[content]\nengine = "{request.param}"')
    return lambda html, *siblings: crawler.distill(html, siblings=siblings, profile=profile)


@pytest.mark.parametrize("texts", [RYE, SHORT, ["Yes."]])
@pytest.mark.parametrize("count", [1, 2])
def test_what_all_siblings_share_goes(distill, texts, count):
    record = distill(post("Rye", texts), *[post("Oats", OATS), post("Corn", CORN)][:count])
    assert (record["title"], record["text"]) == ("Rye", "\n\n".join(texts))
    assert record["template"] == {"siblings": [None] * count, "layout": None}
    assert record["warnings"] == []


def test_a_shared_paragraph_at_the_end_of_the_content_goes(distill):
    plea = "<p>If you liked what you read here, please tell a friend about us and come back again next week.</p>"
    assert distill(post("Rye", RYE, plea), post("Oats", OATS, plea), post("Corn", CORN, plea))["text"] == "\n\n".join(
        RYE
    )


def test_labels_inside_the_content_stay(distill):
    def reference(name, summary, argument, meaning, result):
        table = f"<table><tr><th>Name<th>Meaning<tr><td>{argument}<td>{meaning}</table>"
        return post(name, [summary], f"<h2>Parameters</h2>{table}<h2>Returns</h2><p>{result}</p>")

    grind = reference("grind", "Turns grain into flour.", "grain", "What to grind.", "A sack of flour.")
    sift = reference("sift", "Takes the bran out.", "mesh", "How fine the sieve is.", "White flour and bran.")
    assert [line for line in distill(grind, sift)["text"].splitlines() if line] == [
        *("Turns grain into flour.", "Parameters", "Name", "Meaning", "grain", "What to grind."),
        *("Returns", "A sack of flour."),
    ]


def copies(texts):
    body = f"<h1>Rye</h1>{paragraphs(texts)}"
    return {
        "itself": post("Rye", texts),
        "itself, later": post("Rye", texts, "<p>Served at 10:42</p>"),
        "print view": f"<title>Print</title>{body}<p>Printed copy</p>",
        "print view without a headline": f"<title>Rye</title>{paragraphs(texts)}",
        "listing": listing(("Oats", OATS), ("Rye", texts), ("Corn", CORN)),
        "listing of one": listing(("Rye", texts)),
        "error page": page("Not found", "<h1>Not found</h1><p>There is no such page.</p>"),
        "bare error page": "<h1>502 Bad Gateway</h1>",
    }


@pytest.mark.parametrize("texts", [RYE, SHORT])
@pytest.mark.parametrize("kind", copies(RYE))
def test_a_copy_or_an_error_page_never_erases_content(distill, kind, texts):
    for others in ([], [post("Oats", OATS)]):
        assert "\n\n".join(texts) in distill(post("Rye", texts), copies(texts)[kind], *others)["text"]


def test_many_copies_do_not_outvote_one_true_sibling(distill):
    assert distill(post("Rye", RYE), *copies(RYE).values(), post("Oats", OATS))["text"] == "\n\n".join(RYE)


def test_a_listing_does_not_erase_a_post_that_has_more_to_it(distill):
    html = post("Rye", RYE, "<h2>Update</h2><p>" + "We have since heard from a baker who disagrees with us. " * 4)
    assert "\n\n".join(RYE) in distill(html, listing(("Rye", RYE), ("Oats", OATS)))["text"]


def test_posts_do_not_erase_the_listing_that_shows_them(distill):
    text = distill(listing(("Rye", RYE), ("Oats", OATS)), post("Rye", RYE), post("Oats", OATS))["text"]
    assert all(paragraph in text for paragraph in RYE + OATS)


def test_a_sites_name_and_motto_are_not_a_quoted_post(distill):
    frame = "<title>Guild</title><div><h1>Guild</h1><p>" + PROMO + "</p></div><div><h2>{}</h2>{}</div>"
    text = distill(frame.format("Rye", paragraphs(RYE)), frame.format("Oats", paragraphs(OATS)))["text"]
    assert PROMO not in text
    assert text.endswith("\n\n".join(RYE))


def test_with_no_usable_sibling_the_page_is_extracted_and_says_so(distill):
    html = post("Rye", RYE * 3)
    record = distill(html, html)
    assert (record["template"]["siblings"], record["warnings"]) == ([], ["no-sibling"])
    assert [html[slice(*block["source"])] for block in record["blocks"]][:2] == RYE
