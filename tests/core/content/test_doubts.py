import pytest

from crawler.core.content.doubts import settle_doubts
from crawler.core.content.selection import KEPT, Verdict
from crawler.core.dom.document import Document

MENU = "<ul>" + "<li>Menu 0.0" * 3 + "</ul>"
BODY = "<p>The wheel turns all day, and the stones grind rye 1.0<p>The miller sifts the flour by hand 0.9"


def kept(html, kind):
    """Each block ends in the model's belief."""
    document = Document(html)
    scores = [float(block.text.split()[-1]) for block in document.blocks]
    verdict = Verdict(["content" if score > 0.45 else "boilerplate" for score in scores], scores, 1)
    settle_doubts(document, verdict, kind, next((block.index for block in document.blocks if block.tag == "h1"), None))
    return [b.text for b, reason in zip(document.blocks, verdict.reasons, strict=True) if reason == "content"]


@pytest.mark.parametrize(
    ("html", "stays"),
    [
        (f"<main>{BODY}</main>{MENU}<div><p>Other 0.6</div>", False),
        (f"<div><p>Other 0.6</div>{MENU}<main><h1>Mill 0.9</h1>{BODY}</main>", False),
        (f"<main>{BODY}</main>{MENU}<div><p>Other 0.95</div>", True),
        (f"<main>{BODY}</main><p>Share 0.0<div><p>Other 0.6</div>", True),
        (f"<main>{BODY}{MENU}<p>Other 0.6</main>", True),
        (f"<h1>Mill 0.9</h1><div><p>Other 0.6</div>{MENU}<main>{BODY}</main>", True),
    ],
)
def test_an_article_loses_only_doubtful_text_apart_from_its_body_and_lead(html, stays):
    texts = kept(html, "article")
    assert any(text.startswith("Other") for text in texts) == stays
    assert sum(text.startswith("The") for text in texts) == 2
    assert any(text.startswith("Other") for text in kept(html, "documentation"))


def test_a_list_keeps_what_an_article_would_drop():
    html = "<p>Rye flour 0.9<p>In sacks 0.35<p>Share 0.1"
    assert kept(html, "collection") == ["Rye flour 0.9", "In sacks 0.35"]
    assert kept(html, "article") == ["Rye flour 0.9"]


@pytest.mark.parametrize(("kind", "reason", "score"), [("article", "label", 0.5), ("listing", "boilerplate", 0.35)])
def test_what_the_siblings_have_too_gets_no_benefit_of_the_doubt(kind, reason, score):
    verdict = Verdict(["content", reason], [1, score], 1, repeated=frozenset({1}))
    settle_doubts(Document("<p>Rye flour<p>No ratings yet"), verdict, kind, None)
    assert [reason in KEPT for reason in verdict.reasons] == [True, False]


def test_an_article_whose_only_text_its_siblings_have_too_keeps_it():
    verdict = Verdict(["content", "label"], [0.7, 0.04], 1, repeated=frozenset({1}))
    settle_doubts(Document("<h1>Rye</h1><p>This article was withdrawn."), verdict, "article", 0)
    assert verdict.reasons[1] == "label"
