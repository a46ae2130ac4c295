"""Starts Chromium, and reads what the report's pages hold. The benchmark uses this too."""

import json
import re
import shutil
from contextlib import contextmanager

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "there is no chromium on PATH"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield browser


def data_of(html):
    """Give what a page of the report hands to its script."""
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', html, re.S)[1])


def marked(tab):
    """Give the text that is highlighted in the copy of the page, and in its source."""
    in_page = tab.frames[1].locator("sitemill-text > mark").all_text_contents()
    return " ".join(in_page), "".join(tab.locator("#source mark").all_text_contents())


def marks_in_view(tab):
    """Tell whether both highlights start on screen, once the browser has drawn them."""
    return tab.evaluate(
        """async () => {
            for (let frames = 0; frames < 4; frames++) await new Promise(requestAnimationFrame);
            const [page, source] = [document.querySelector("#page").contentWindow, document.querySelector("#source")];
            const start = (root) => root.querySelector("sitemill-text > mark, #source mark").getClientRects()[0];
            const within = (box, top, bottom) => Boolean(box) && top < box.bottom && box.top < bottom;
            const pane = source.getBoundingClientRect();
            return within(start(page.document), 0, page.innerHeight) && within(start(source), pane.top, pane.bottom);
        }"""
    )


def profile_of(offers, offer):
    """Give the lines that an inspector shows for one of its offers."""
    return f"{offers['profile']}\n{offers['table']}\n{offer['line']}"


def found(tab, search):
    """Search the overview, and give the URLs that it then lists."""
    tab.get_by_role("searchbox").fill(search)
    return listed(tab)


def listed(tab):
    tab.get_by_role("status").filter(has_text=re.compile(r"^\d(?!.*loading)")).wait_for()
    return sorted(tab.locator("#rows .page > .soft").all_inner_texts())
