"""Small pages, and what is read from them."""

import crawler
from crawler.core.dom.document import Document

PROSE = (
    "<p>The mill grinds rye on Mondays and oats on Thursdays, as long as the stream has water enough to turn the wheel."
    " In a dry summer the miller opens the sluice only in the morning, and mends sacks for the rest of the day.</p>",
    "<p>Each pair of stones is dressed twice a year, which takes the better part of a week and a good deal of patience."
    " The furrows are cut again with a steel bill, and the faces are checked with a staff dipped in red ochre.</p>",
    "<p>Flour from the first hour after dressing has grit in it, so it goes to the pigs and never to the"
    " bakery in town."
    " After that the stones run sweetly for months, and the miller can tell by their sound when they need work.</p>",
)


def shown(source):
    return [block.indent + block.text for block in Document(source).blocks if not block.hidden]


def article(middle="", end="", after=""):
    """Distill an article in a site's frame, with some markup in its ``middle``, at its ``end`` or ``after`` it."""
    return crawler.distill(
        "<html lang=en><title>Dressing the stones | The Mill</title>"
        "<header><nav><a href=/>Home</a> <a href=/shop>Shop</a> <a href=/visit>Visit</a></nav></header><main><article>"
        f"<h1>Dressing the stones</h1>{PROSE[0]}{PROSE[1]}{middle}{PROSE[2]}{end}</article></main>{after}"
        "<footer><p>Copyright The Mill.</p><a href=/privacy>Privacy</a></footer>",
        "https://mill.example/stones",
    )
