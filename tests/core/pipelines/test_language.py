import pytest

from tests.reading import article

GERMAN = "Die Mühle wurde am 3. Mai eröffnet und mahlt z. B. Roggen. Sie ist bis heute in Betrieb."


def languages(page):
    return {page["text"][b["start"] : b["end"]]: b["language"] for b in page["blocks"] if "language" in b}


@pytest.mark.parametrize("markup", ["<blockquote lang=de-AT><p>{}</blockquote>", "<p><i lang=de>{}</i>", "<p>{}"])
def test_a_block_in_another_language_says_so_and_is_split_by_its_rules(markup):
    page = article(markup.format(GERMAN))
    assert (page["language"], languages(page)) == ("en", {GERMAN: "de"})
    assert GERMAN[: GERMAN.index(" Sie")] in [page["text"][s["start"] : s["end"]] for s in page["sentences"]]


@pytest.mark.parametrize(
    "markup",
    [
        "<p lang=de>An editor has marked this paragraph as German, although it is written in plain English.",
        "<p>The Germans call it <i lang=de>Mühlstein</i>, and they dress it in much the same way.",
        f"<pre lang=de>{GERMAN}</pre>",
    ],
)
def test_other_blocks_have_no_language(markup):
    assert languages(article(markup)) == {}
