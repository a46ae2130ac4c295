import pytest

from crawler.core.page import Page
from crawler.crawl.browser.signs import read
from crawler.crawl.frontier.links import LinkOptions
from tests.web import page


def signs_of(name, extra="", head="<script src=/site.js?v=1></script>"):
    html = page(name, head=head).replace("</article>", f"{extra}</article>")
    return read(Page(html, "https://example.org/"), LinkOptions())[2]


def test_pages_that_differ_in_text_and_values_have_the_same_marks():
    first, second = (signs_of(n, f"<script>track('{n}', {len(n)})</script>") for n in ("mill", "meadow"))
    assert first == second
    assert (first.has_code, first.is_bare, first.is_shell) == (True, False, False)


@pytest.mark.parametrize(
    "extra",
    [
        "<div class=reviews>\n</div>",
        "<section id=results><p>One moment</p></section>",
        "<div data-source=/a.json></div>",
        "<tide-table>High water at noon.</tide-table>",
        "<button>Older</button>",
        "<script src=/chart.js></script>",
    ],
)
def test_what_a_script_might_fill_is_a_new_mark(extra):
    assert signs_of("mill", extra).marks > signs_of("mill").marks


def test_data_in_a_script_element_is_no_code():
    assert not signs_of("mill", head='<script type="application/ld+json">{}</script>').has_code
