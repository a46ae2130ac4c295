import os
import shutil

import pytest

from tests.shop import PROMISE, shelf, shop
from tests.tools.report.browsing import chromium
from tests.tools.service.conftest import TOKEN
from tests.web import page, prose

pytestmark = pytest.mark.xdist_group("service")


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser, service):
    """The form on a narrow screen. Afterwards no script may have failed, and only the service was asked."""
    with browser.new_context(viewport={"width": 320, "height": 640}) as context:
        asked, faults = [], []
        context.on("request", lambda request: asked.append(request.url))
        context.on("weberror", lambda failure: faults.append(failure.error))
        tab = context.new_page()
        tab.goto(service.url)
        yield tab
    assert ([url for url in asked if not url.startswith(service.url)], faults) == ([], [])


def extract(tab, view):
    tab.get_by_label(view, exact=True).check()
    with tab.expect_navigation():
        tab.get_by_role("button", name="Extract").click()
    return tab.locator("#result")


def test_by_keyboard_alone(tab, serve):
    site = serve(shop())
    tab.wait_for_selector("#url:focus")
    tab.keyboard.type(f"{site.url}/item/3")
    for key in "Tab", "Tab", "ArrowRight":
        tab.keyboard.press(key)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")

    shown = tab.locator("#result:focus pre").inner_text()
    assert shown.startswith("# Sack number 3") and prose(3) in shown and PROMISE not in shown
    assert tab.get_by_label("URL", exact=True).input_value() == f"{site.url}/item/3"
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    tree = extract(tab, "Tree").inner_text()
    assert prose(3) in tree and PROMISE not in tree and "of the template) [" in tree


def test_page_text_stays_text_in_each_view(tab, serve):
    site = serve({})
    markup = f'</textarea></pre><img src="{site.url}/x"><script>document.title = "ran"</script>'
    html = "\n" + page("a", text=f"{prose('a')}\n{markup.replace('<', '&lt;')}") + markup
    tab.get_by_label("HTML").fill(html)
    for view, part in ("Text", markup), ("Markdown", "textarea"), ("Tree", "Story a"), ("Record", '"schema": 1'):
        assert part in extract(tab, view).inner_text()
        assert (tab.title(), tab.locator("img, script").count()) == ("Sitemill", 0)
        assert tab.get_by_label("HTML").input_value() == html
        assert tab.evaluate("document.documentElement.scrollWidth") == 320

    extract(tab, "Inspector")
    assert "Story a" in tab.title()
    tab.frame_locator("iframe").get_by_text(prose("a")).wait_for(state="attached")
    assert site.hits == []


def test_groups_like_a_value_and_a_failure(tab):
    assert extract(tab, "Text").get_by_role("alert").inner_text() == "give url or html"
    tab.get_by_label("HTML").fill(shelf(0, 24, 6))
    tab.get_by_label("Only groups like").fill("Sack number 2\n")
    assert "Sack number 4" in extract(tab, "Groups").inner_text()
    assert "Sack number 4" in extract(tab, "Text").inner_text() and tab.get_by_label("Groups", exact=True).is_checked()
    assert tab.evaluate("getComputedStyle(document.querySelector('pre')).whiteSpace") == "pre"
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    tab.get_by_label("Only groups like").fill("rye " * 60)
    assert (
        extract(tab, "Groups").get_by_role("alert").inner_text() == "each value of like may have at most 200 characters"
    )
    tab.get_by_label("Only groups like").fill("Sack number 77")
    assert "Sack" not in extract(tab, "Groups").inner_text()


def test_the_form_of_another_site_is_refused(browser, service, serve):
    target = serve({})
    fields = f'<input name="url" value="{target.url}"><button>Go</button>'
    other = serve({"/": f'<form method="post" action="{service.url}">{fields}</form>'})
    with browser.new_page() as tab:
        tab.goto(other.url)
        with tab.expect_response(service.url) as answer:
            tab.get_by_role("button").click()
        assert (answer.value.status, target.hits) == (403, [])


def test_a_browser_gives_the_token_as_a_password(browser, strict):
    with browser.new_page(http_credentials={"username": "me", "password": TOKEN}) as tab:
        tab.goto(strict.url)
        assert tab.get_by_label("Profile").locator("option").all_inner_texts()[:2] == ["mine", "default"]
        assert extract(tab, "Text").get_by_role("alert").inner_text() == "give url or html"
