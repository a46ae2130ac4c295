import json

import crawler
from tests.mining import AIRLINES, found

NAMES = ["Margaret Ellison", "Thomas Whitaker", "Helen Marsh", "David Palmer"]


def story(name):
    return f'<h1 class="top">Notes {len(name)}</h1><p>Written by <b class="zq">{name}</b> on Monday.</p>'


def test_a_crawl_gives_sheets_and_classes_that_feed_back(scrapy, tmp_path):
    (site := tmp_path / "site").mkdir()
    for number, name in enumerate([*NAMES, "the staff"]):
        (site / f"{number}.html").write_text(story(name) + (AIRLINES if number == 0 else ""), "utf-8")
    scrapy.crawl("files", path=site, profile="full", base_url="https://example.co.uk/")

    assert scrapy("groups", "out", "--to", "csv").stdout == "csv/example.co.uk-data-table-1.csv: 6 rows\n"
    assert scrapy("groups", "out", "--to", "csv").stderr == "sitemill: csv is not empty\n"

    assert list(map(json.loads, scrapy("classes", "out", "--json").stdout.splitlines())) == [
        {"site": site, "type": "person", "token": "zq", "support": 4, "precision": 0.8}
        for site in ("*", "example.co.uk")
    ]
    (profile := tmp_path / "learned.toml").write_text(scrapy("classes", "out", "--toml").stdout, "utf-8")
    assert found(crawler.distill(story("wren42"), "https://example.co.uk/", profile=profile), "person") == ["wren42"]
    assert found(crawler.distill(story("wren42"), "https://example.org/", profile=profile), "person") == []
