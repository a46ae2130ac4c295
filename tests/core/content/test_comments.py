import pytest

from crawler.core.content.comments import find_replies, set_apart
from crawler.core.content.selection import Verdict
from crawler.core.dom.document import Document

POST = "<p>The wheel turns again after forty years, and the flour is on sale.</p>"


def texts(document, groups):
    return [[document.blocks[index].text for index in group] for group in groups]


@pytest.mark.parametrize(
    "html",
    [
        "<div class=comment><p>One</p><div class=comment><p>Two</p></div></div>",
        "<ol><li id=comment-1>One<li id=comment-2>Two</ol>",
        "<div itemtype=https://schema.org/Comment>One</div><div itemprop=comment>Two</div>",
        "<section id=comments><ul><li>One<li>Two</ul></section>",
    ],
)
def test_comments_are_found_by_their_names(html):
    document = Document(f"<div class=has-comments>{POST}</div>{html}<div class=comment-form>Reply</div>")
    assert texts(document, find_replies(document)) == [["One"], ["Two"]]


def judge(kept, posts=()):
    """Let the engine keep these of a post and its three replies."""
    replies = ["Well done, all of you.", "Thanks!", "I went on Saturday and bought far too much rye. " * 3]
    document = Document(POST + "".join(f"<div class=comment><p>{reply}</p><p>-- Ann</p></div>" for reply in replies))
    verdict = Verdict.of(["content" if block.index in kept else "boilerplate" for block in document.blocks], 1)
    return set_apart(document, find_replies(document), verdict, posts), verdict.reasons


def test_a_stray_comment_that_the_engine_keeps_leaves_the_text():
    assert judge({0, 1}) == ([[1, 2], [3, 4], [5, 6]], ["content", *["comment"] * 6])


def test_replies_below_a_post_are_comments_where_nothing_speaks_of_a_forum():
    assert judge(range(7), posts=None)[1] == ["content", *["comment"] * 6]


@pytest.mark.parametrize("kept", [{0, 5}, {1}])
def test_a_thread_keeps_every_reply_but_not_the_signatures(kept):
    comments, reasons = judge(kept)
    assert (comments, reasons[1:]) == ([], ["content", "boilerplate"] * 3)
