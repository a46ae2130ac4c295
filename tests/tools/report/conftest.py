import os
import shutil

import pytest

from crawler.tools.report.writing import write_report
from tests.conftest import Scrapy
from tests.tools.report.browsing import chromium
from tests.tools.report.town import write_town


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def town(tmp_path_factory):
    """A crawl with the ``full`` profile, and its report, in which every page has an inspector."""
    folder = tmp_path_factory.mktemp("town")
    write_town(folder / "town.warc")
    out = Scrapy(folder).crawl("warc", path="town.warc", out="the town", profile="full", documents="true").out
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crawler.tools.report.search._BATCH", 8)
        patch.setattr("crawler.tools.report.search._FILE_SIZE", 150)
        write_report(out, 99)
    return out


@pytest.fixture
def show(browser, tmp_path):
    """Open a file, or some HTML, from disk. Afterwards no script may have failed, and only files were asked for."""
    faults = []
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.set_default_timeout(30_000)
        context.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda failure: faults.append(failure.error))
        tab = context.new_page()
        tab.faults = faults

        def open_(page):
            if isinstance(page, str):
                (tmp_path / "shown.html").write_text(page, "utf-8")
            tab.goto((tmp_path / "shown.html" if isinstance(page, str) else page).as_uri())
            return tab

        yield open_
    assert faults == []
