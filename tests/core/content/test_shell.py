import pytest

import crawler
from tests.reading import PROSE

MENU, SCRIPT = "<nav><a href=/>Home</a></nav>", "<script src=app.js></script>"
SMALL_PRINT = (
    "<p>" + "The Mill is a charity, and nothing on this site is advice about baking or about millwrighting. " * 5
)
WALL = "<h2>Your choices</h2><p>" + "We and our partners use cookies to measure visits and to choose adverts. " * 6


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (f"{MENU}<div id=app></div><footer>{SMALL_PRINT}</footer>{SCRIPT}", "needs-javascript"),
        (f"{MENU}<main><p>Loading…</main><div class=site-footer>{SMALL_PRINT}</div>{SCRIPT}", "needs-javascript"),
        (f"<app-root></app-root><div role=contentinfo>{SMALL_PRINT}</div>{SCRIPT}", "needs-javascript"),
        (f"<div id=__nuxt></div><div id=onetrust-banner>{WALL}</div>{SCRIPT}", "needs-javascript"),
        (f"<div id=root></div><div class=band><h4>About us</h4>{SMALL_PRINT}</div>{SCRIPT}", "needs-javascript"),
        (f"{MENU}<main><h1>Dressing the stones</h1><div id=body></div></main>{SCRIPT}", "needs-javascript"),
        (f"{MENU}<main><h1>The wheel</h1><img src=wheel.jpg><div id=likes></div></main>{SCRIPT}", None),
        (f"{MENU}<div class=consent-wall>{WALL}<button>Agree</button></div>", "block-page"),
        (f"<div id=app><h1>Mill</h1>{PROSE[0]}</div><div role=dialog>{WALL}</div>{SCRIPT}", None),
        (f"<div id=root></div><div class='page with_header'>{PROSE[0]}{PROSE[1]}</div>{SCRIPT}", None),
        (f"<main><h1>Cookie policy</h1><div class=cookie-policy>{WALL}</div></main>{SCRIPT}", None),
        (f"<main><img src=mill.jpg></main><footer>{SMALL_PRINT}</footer>{SCRIPT}", None),
    ],
)
def test_a_page_that_has_only_its_frame_says_so(body, warning):
    page = crawler.distill(f"<title>The Mill</title>{body}", profile="text")
    assert [cause for cause in page["warnings"] if cause != "no-sibling"] == ([warning] if warning else [])
    assert not warning or page["confidence"] == 0
