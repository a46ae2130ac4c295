import gzip
import json
import shlex

import pytest

from crawler.tools.mapping.editions import Signs, find_editions
from tests.web import Output, Reply, page, redirect

TOPICS = ("", "install", "usage", "api/hooks", "api/events")
FAST = ("-s", "DOWNLOAD_DELAY=0")


def manual(*folders):
    """Each page links to the others of its edition, and to the front page of each edition."""
    return {
        folder + topic: page(folder + topic, *(folder + other for other in TOPICS), *folders)
        for folder in folders
        for topic in TOPICS
    }


def listing(tag, urls):
    root = "urlset" if tag == "url" else "sitemapindex"
    return f"<{root}>{''.join(f'<{tag}><loc>{url}</loc></{tag}>' for url in urls)}</{root}>"


def mapped(scrapy, *words):
    done = scrapy("map", *words, "--json", *FAST)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def taken(scrapy, command):
    done = scrapy(*shlex.split(command)[1:], "-a", "profile=text", "-s", "SITEMILL_WORKERS=0", *FAST)
    assert done.returncode == 0, done.stderr
    return Output(scrapy.folder / "output").paths


def test_the_printed_crawl_takes_only_the_current_version_and_language(scrapy, serve):
    folders = [f"/{language}/{version}/" for language in ("en", "de", "pt-br") for version in ("1.9", "1.10", "dev")]
    site = serve(manual(*folders) | {"/": page("home", *folders)})
    lines = scrapy("map", site.url, *FAST).stdout.splitlines()
    assert "Languages in /: de, en (current), pt-br" in lines and "Versions in /en/: dev, 1.10 (current), 1.9" in lines
    assert len(site.paths) <= 8 and not (scrapy.folder / "output").exists()
    assert taken(scrapy, lines[-1]) == sorted(f"/en/1.10/{topic}" for topic in TOPICS)


def test_a_current_version_with_no_folder_is_taken_by_leaving_the_others_out(scrapy, serve):
    pages = manual("/docs/", "/docs/next/", "/docs/0.2.1/") | {"/docs/nextjs": page("nextjs"), "/blog/one": page("one")}
    site = serve(pages | {"/sitemap.xml": Reply(listing("url", pages), type="text/xml")})
    (crawl,) = mapped(scrapy, f"{site.url}/docs/")["crawls"]
    assert taken(scrapy, crawl["command"]) == sorted(f"/docs/{topic}" for topic in (*TOPICS, "nextjs"))
    assert crawl["pages"] == 6
    assert [one["takes"] for one in mapped(scrapy, f"{site.url}/docs/0.2.1/")["crawls"]][1:] == ["0.2.1"]


def test_folders_are_counted_from_sitemaps_with_a_crawls_manners(scrapy, serve):
    other = serve({})
    urls = [*(f"/shop/{kind}/{n}" for kind, count in (("flour", 30), ("oats", 5)) for n in range(count)), other.url]
    urls += ["/private/a", "/private/b", "/shop/list.pdf", "/shop/logo.png", "/news/a", "/news/b"]
    pages = {
        "/robots.txt": Reply(
            "User-agent: *\nDisallow: /private/\nCrawl-delay: 0.1\nSitemap: /all.xml", type="text/plain"
        ),
        "/all.xml": Reply(listing("sitemap", ["/a.xml.gz", "/lost.xml"]), type="text/xml"),
        "/a.xml.gz": Reply(gzip.compress(listing("url", urls).encode()), type="application/gzip"),
        "/lost.xml": Reply(status=404),
        "/old": redirect("/"),
        "*": page("any", "/", "/a/logout", "/?hl=de", "/?hl=fr", other.url),
    }
    site = serve(pages)
    found = mapped(scrapy, f"{site.url}/old", "--pages", 4)
    counts = {"/": 40, "/news/": 2, "/shop/": 35, "/shop/flour/": 30, "/shop/oats/": 5}
    assert {row["folder"]: row["pages"] for row in found["folders"]} == counts
    assert all(row["example"].startswith(site.url + row["folder"]) for row in found["folders"])
    assert (found["forbidden"], found["documents"], found["read"]) == (2, 1, {"pages": 4, "sitemaps": 2})
    assert found["faults"] == [f"cannot fetch {site.url}/lost.xml: HTTP 404"] and found["editions"] == []
    assert found["crawls"][0]["command"] == f"sitemill crawl {site.url}/ --exclude '[?&]hl='"
    assert site.keeps_delay(0.1, "/old") and not other.hits and not any("private" in path for path in site.paths)
    assert "/a/logout" not in site.paths
    found = mapped(scrapy, f"{site.url}/shop/oats", "--pages", 2)
    assert (found["unread_sitemaps"], found["crawls"][1]["pages"]) == (1, 6)
    assert found["crawls"][1]["command"].endswith(" --scope path")


def test_a_site_that_cannot_be_read_fails_and_the_others_are_shown(scrapy, serve):
    closed = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain"), "*": page("a")})
    done = scrapy("map", closed.url, (fine := serve({"/": page("a")})).url, *FAST)
    assert done.returncode == 1 and "robots" in done.stderr and closed.paths == []
    assert done.stdout.startswith(f"{fine.url}/: 1 page found")


@pytest.mark.parametrize(
    ("folders", "asked", "landed", "current"),
    [
        ("/v1/ /v2/ /v10/ /v11-beta/", "/", "/", ["/v10/"]),
        ("/latest/ /stable/ /2.0/", "/", "/", ["/stable/"]),
        ("/3/ /3.9/ /3.13/", "/", "/3/", ["/3/"]),
        ("/docs/14/ /docs/15/", "/docs/14/", "/docs/14/", ["/docs/15/"]),
        ("/2.4/en/ /2.4/fr/ /2.2/en/ /2.2/fr/", "/2.4/fr/", "/2.4/fr/", ["/2.4/", "/2.4/fr/"]),
        ("/ /fr/ /zh-Hans/", "/", "/", ["/"]),
        ("/mill/1.0/ /mill/2.0/ /kiln/0.1/ /kiln/0.2/", "/", "/", ["/kiln/0.2/", "/mill/2.0/"]),
        ("/mill/1.0/ /mill/2.0/ /kiln/0.1/ /kiln/0.2/", "/mill/", "/mill/", ["/mill/2.0/"]),
    ],
)
def test_the_current_edition(folders, asked, landed, current):
    found = find_editions(manual(*folders.split()), Signs(asked, landed, {}))
    assert [one.folder_of(one.current) for one in found] == current


@pytest.mark.parametrize(
    "paths",
    [
        [f"/page/{n}/" for n in range(2, 9)],
        [f"/2024/{month}/{month}-{n}" for month in (10, 11, 12) for n in range(4)],
        [f"/product/{n}/{part}" for n in range(1, 9) for part in ("", "reviews", "questions")],
        [f"/releases/1.{n}/" for n in range(9)],
        [f"/{department}/{department}-{n}" for department in ("it", "hr", "sales") for n in range(4)],
    ],
)
def test_what_only_looks_like_editions(paths):
    assert find_editions(paths, Signs("/", "/", {})) == []


def test_translated_names_are_known_by_what_the_pages_declare():
    paths = ["/", "/about", "/mills", "/visit", "/de/", "/de/verein", "/de/muehlen"]
    (found,) = find_editions(paths, Signs("/", "/", {"/": "en", "/de/": "de"}))
    assert (found.pages, found.current) == ({"": 4, "de": 3}, "")
