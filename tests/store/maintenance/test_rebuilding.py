"""A folder that has lost a file is refused, and can be rebuilt."""

import shutil

import pytest

from crawler.core.errors import SitemillError
from crawler.store.folder import Store
from crawler.store.maintenance.rebuilding import rebuild
from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page, records
from tests.conftest import Scrapy
from tests.crawl.test_recrawl import with_etags
from tests.web import Site, page, star

GIVEN = {"profile": "text", "SITEMILL_PART_SIZE": 3000, "SITEMILL_COMPRESS": 1}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """Two rounds, with a page that has changed and one that is gone."""
    pages, scrapy = star(8), Scrapy(tmp_path_factory.mktemp("whole"))
    site = Site(with_etags(pages))
    shutil.copy(scrapy.crawl("site", seeds=site.url, **GIVEN).out / "ledger.sqlite", scrapy.folder / "older.sqlite")
    pages["/p0"] = page("edited")
    del pages["/p1"]
    yield site, scrapy.crawl("site", seeds=site.url, **GIVEN).out
    site.stop()


def texts(out):
    return sorted((record["url"], record["text"]) for record in records(out))


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


HARMS = {
    "part": ("pages-00001-*", lambda path, _: path.unlink(), "is missing"),
    "cut part": ("pages-00001-*", lambda path, _: halve(path), "of its"),
    "archive": ("archive-00002-*", lambda path, _: path.unlink(), "is missing"),
    "cut archive": ("archive-00002-*", lambda path, _: halve(path), "of its"),
    "no ledger": ("ledger.sqlite", lambda path, _: path.unlink(), "is missing"),
    "empty ledger": ("ledger.sqlite", lambda path, _: path.write_bytes(b""), "is empty"),
    "garbled ledger": ("ledger.sqlite", lambda path, _: path.write_bytes(b"rye" * 999), "not a database"),
    "older ledger": ("ledger.sqlite", lambda path, whole: shutil.copy(whole.parent / "older.sqlite", path), "older"),
}


def harmed(whole, folder, *names):
    out = shutil.copytree(whole, folder / "out")
    for pattern, harm, _ in map(HARMS.get, names):
        harm(next(out.glob(pattern)), whole)
    return out


@pytest.mark.parametrize("name", HARMS)
def test_each_loss_is_refused_with_its_cause_and_rebuilt(crawled, tmp_path, name):
    out = harmed(whole := crawled[1], tmp_path, name)
    with pytest.raises(SitemillError, match=f"{HARMS[name][2]}.*sitemill rebuild"):
        Store(out, "site", {}, resume=True, part_size=1, compress=True, siblings=0)
    rebuild(out)

    assert list(Verification(out)) == []
    assert set(texts(out)) < set(texts(whole)) if "part" in name else texts(out) == texts(whole)


@pytest.mark.parametrize("names", [("part", "archive"), ("empty ledger",)])
def test_the_next_crawl_writes_only_what_was_lost(crawled, scrapy, names):
    site, whole = crawled
    out = harmed(whole, scrapy.folder, *names)
    assert scrapy("rebuild", "out").returncode == 0
    result = scrapy.crawl("site", seeds=site.url, **GIVEN)

    assert (texts(out), list(Verification(out))) == (texts(whole), [])
    assert all(archived_page(out, record).source for record in records(out))
    assert (result.report["round"], result.report["counts"]["records"] == 0) == (3, "part" not in names)
