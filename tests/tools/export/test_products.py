"""A shop's products, from a folder that was not crawled for them."""

import json
import shutil

import pandas as pd
import pytest

import crawler
from crawler.store.records.versions import content_digest, same_product
from crawler.tools.export.exporting import Request, export
from tests.conftest import Scrapy
from tests.tools.export.test_tables import READERS
from tests.web import Site, page, path_of, prose

pytestmark = pytest.mark.xdist_group("products")


def sack(number, stock="InStock"):
    """All have one description."""
    offer = {"price": f"{number + 3}.50", "priceCurrency": "GBP", "availability": stock}
    declared = {"@type": "Product", "name": f"Sack {number}", "sku": f"00{number}", "offers": offer, "image": "/s.jpg"}
    rows = f"<tr><th>Weight<td>{number} kg<tr><th>Name<td>=A1<tr><th>Only in {number}<td>Yes"
    head = (
        f'<meta property="og:type" content="product"><script type="application/ld+json">{json.dumps(declared)}</script>'
    )
    text = f"£{number + 3}.50<p>{prose('sack', 20)}</p><table>{rows}</table>"
    return page("", "/", text=text, head=head).replace("Story ", f"Sack {number}")


@pytest.fixture(scope="module")
def rounds(tmp_path_factory):
    """In round 2 a sack is sold out, which only its markup says."""
    pages = {f"/{number}": sack(number) for number in range(3)} | {"/0?from=home": sack(0)}
    site, scrapy = Site(pages := pages | {"/": page("/", *pages)}), Scrapy(folder := tmp_path_factory.mktemp("shop"))
    first = shutil.copytree(scrapy.crawl("site", seeds=site.url, SITEMILL_WORKERS=0).out, folder / "first")
    pages["/1"] = sack(1, "SoldOut")
    second = scrapy.crawl("site", seeds=site.url, SITEMILL_WORKERS=0).out
    site.stop()
    return first, second


def test_each_product_has_one_row(rounds):
    rows = sorted(crawler.read(rounds[0], "products"), key=lambda row: row["url"])
    assert [path_of(row["url"]) for row in rows] == ["/0", "/1", "/2"]
    assert list(rows[1].items()) == [
        *{"url": rows[1]["url"], "name": "Sack 1", "price": "4.50", "currency": "GBP", "old_price": None}.items(),
        *{"sku": "001", "brand": None, "availability": "InStock", "image": rows[1]["url"][:-1] + "s.jpg"}.items(),
        ("description", prose("sack", 20)),
        ("specifications", {"Weight": "1 kg", "Name": "=A1", "Only in 1": "Yes"}),
        ("variants", []),
    ]
    assert len(list(crawler.read(rounds[0], "products", no_duplicates=True))) == 3


def test_a_change_outside_the_text_arrives(rounds, tmp_path):
    _, changes = (list(crawler.read(out, "products", sync=tmp_path / "state")) for out in rounds)
    assert [(row["name"], row["availability"], row["change"]) for row in changes] == [("Sack 1", "SoldOut", "upsert")]


@pytest.mark.parametrize("ending", READERS)
def test_pandas_reads_prices_as_numbers_and_frequent_specifications_as_columns(rounds, tmp_path, ending):
    export(rounds[0], Request(str(path := tmp_path / f"products.{ending}"), "products"))
    frame = READERS[ending](path).sort_values("name")
    assert frame["price"].tolist() == [3.5, 4.5, 5.5]
    if ending == "parquet":
        assert frame["specifications"].iloc[0][0] == {"key": "Weight", "value": "0 kg"}
        return
    assert list(frame.columns[-3:]) == ["variants", "Weight", "Name (specification)"]
    assert frame[["Weight", "specifications"]].iloc[2].tolist() == ["2 kg", "Only in 2: Yes"]
    assert ending == "csv" or sorted(pd.read_excel(path, dtype=object)["sku"]) == ["000", "001", "002"]


def test_a_lost_archive_is_named(rounds, tmp_path):
    next(shutil.copytree(rounds[0], out := tmp_path / "out").glob("*.warc.gz")).unlink()
    assert "so products may be missing" in export(out, Request(str(tmp_path / "rows"), "products"))[0]


def test_a_record_of_before_the_details_has_not_changed_but_a_variant_s_price_counts():
    def record(**details):
        return {"text": "Rye", "metadata": {"product": {"name": "Rye", "price": "3.50", **details}}}

    cheap, dear = (record(variants=[{"price": price}]) for price in "12")
    assert content_digest(record(), "") == content_digest(cheap, "")
    assert (same_product(record(), cheap), same_product(cheap, dear)) == (True, False)
