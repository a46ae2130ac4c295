"""What the site spider follows, and what it writes."""

import gzip
import json
import subprocess
import sys

import pytest

from crawler.store.records.reader import archived_page
from tests.web import FOOTER, Reply, page, prose, redirect, star


def test_a_site_becomes_a_corpus_that_points_into_its_archive(serve, crawl, scrapy):
    site = serve(star(8))
    result = crawl(site, "-o", "items.jsonl", profile="default", SITEMILL_WORKERS=2, SITEMILL_TIMINGS=1)

    assert result.paths == sorted(site.pages) == sorted(site.paths)
    for path, record in result.by_path.items():
        assert (record["title"], record["text"]) == (f"Story {path}", prose(path))
        assert (record["status"], record["ip"], record["language"]) == (200, "127.0.0.1", "en")
        assert len(record["template"]["siblings"]) == 5
        assert record["url"] not in record["template"]["siblings"]
        assert record["timings"]["content"] >= 0
        source = archived_page(result.out, record).source
        assert [source[slice(*s["source"])] for s in record["sentences"]] == [
            record["text"][s["start"] : s["end"]] for s in record["sentences"]
        ]
    texts = {headers["WARC-Refers-To"]: block.decode() for headers, block in result.archived("conversion")}
    assert texts == {record["warc"]["record_id"]: record["text"] for record in result.records}
    feed = [json.loads(line) for line in (scrapy.folder / "items.jsonl").read_text().splitlines()]
    assert sorted(feed, key=str) == sorted(result.records, key=str)
    assert result.report["outcome"] == "finished"
    assert result.report["counts"]["records"] == 9
    assert FOOTER not in result.log
    assert "is whole" in scrapy("verify", "out").stdout


def test_links_frames_sitemaps_and_feeds_are_followed_on_the_host_alone(serve, crawl):
    other = serve(star(1))
    pages = {path: page(path) for path in ["/framed", "/listed", "/zipped", "/rss-item", "/atom-item", "/base/child"]}
    site = serve(pages)
    feeds = '<link type="application/rss+xml" href="/rss"><link type="application/atom+xml" href="/atom">'
    urlset = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{}</loc></url></urlset>'.format
    links = ["/frames", "/based", "/p?b=2&a=1", "/p?a=1&b=2&utm_source=x#top", "/caf\xe9 au lait", "/paper.pdf"]
    pages |= {
        "/": page("/", *links, other.url, "mailto:a@b.example", "http://[broken", "/missing", "/data", head=feeds),
        "/frames": '<frameset><frame src="framed;jsessionid=AB12"></frameset>',
        "/based": page("/based", "child", head='<base href="/base/">'),
        "/p?a=1&b=2": page("/p"),
        "/caf%C3%A9%20au%20lait": page("/cafe"),
        "/data": Reply("{}", type="application/json"),
        "/robots.txt": Reply(f"Sitemap: {site.url}/index.xml", type="text/plain"),
        "/index.xml": f"<sitemapindex><sitemap><loc>{site.url}/more.xml.gz</loc></sitemap></sitemapindex>",
        "/more.xml.gz": Reply(gzip.compress(urlset(f"{site.url}/zipped").encode()), type="application/gzip"),
        "/sitemap.xml": urlset(f"{site.url}/listed"),
        "/rss": f"<rss><channel><item><link>{site.url}/rss-item</link></item></channel></rss>",
        "/atom": '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/atom-item"/></entry></feed>',
    }
    result = crawl(site)

    assert result.paths == sorted(
        [
            "/",
            "/frames",
            "/framed",
            "/based",
            "/base/child",
            "/p?a=1&b=2",
            "/caf%C3%A9%20au%20lait",
            "/listed",
            "/zipped",
            "/rss-item",
            "/atom-item",
        ]
    )
    assert result.skipped == {"/paper.pdf": "not-html", "/missing": "http-404", "/data": "not-html"}
    assert len(site.paths) == len(set(site.paths))
    assert "/paper.pdf" not in site.paths
    assert other.hits == []


def test_only_a_seed_takes_the_crawl_to_another_host(serve, crawl):
    elsewhere = serve(star(1))
    new = serve(star(2) | {"/p0": redirect(elsewhere.url), "/p1": page("/p1", "/a", "/loop", "/refresh")})
    new.pages |= {
        "/a": redirect("/b", 302),
        "/b": page("/b"),
        "/loop": redirect("/loop"),
        "/refresh": '<meta http-equiv="Refresh" content="0; URL=\'/c\'">Moved.',
        "/c": page("/c", head='<meta http-equiv="refresh" content="600;url=/logout">'),
    }
    old = serve({"*": lambda hit: redirect(new.url + hit.path)})
    result = crawl(old)

    assert sorted(record["url"] for record in result.records) == [new.url + path for path in ("/", "/b", "/c", "/p1")]
    redirects = dict.fromkeys(["/", "/p0", "/a", "/refresh"], "redirect")
    assert result.skipped == redirects | {"/loop": "redirect-loop"}
    assert elsewhere.hits == []
    assert any(block.startswith(b"HTTP/1.1 302") for _, block in result.archived("response"))


def test_www_is_the_same_site_and_subdomains_are_in_scope_on_request(serve, crawl, scrapy):
    links = ["http://www.gazette.example/www", "http://blog.gazette.example/blog", "http://notgazette.example/no"]
    proxy = serve({"*": lambda hit: page(hit.path, *links) if "." not in hit.path[-5:] else None})
    scrapy.env["http_proxy"] = proxy.url

    assert crawl("http://gazette.example/home").paths == ["/home", "/www"]
    # The blog's home page is fetched because its one post has no other sibling.
    assert crawl("http://gazette.example/home", scope="domain", out="wide").paths == ["/", "/blog", "/home", "/www"]


def test_patterns_hold_for_pages_and_siblings(serve, crawl):
    site = serve({"*": lambda hit: page(hit.path, "/docs/a", "/docs/b", "/docs/old/c", "/shop/d", "/news/e")})
    result = crawl(site, include="/docs/,/news/", exclude="/old/")

    assert result.paths == sorted(site.paths) == ["/", "/docs/a", "/docs/b", "/news/e"]


def test_max_pages_counts_each_site(serve, crawl):
    one, two = serve(star(30)), serve(star(30))
    result = crawl(f"{one.url},{two.url}", max_pages=7, CONCURRENT_REQUESTS_PER_DOMAIN=8)

    for site in one, two:
        assert sum(record["url"].startswith(f"{site.url}/") for record in result.records) == len(site.paths) == 7
    assert result.report["skipped"] == {"max-pages": 48}


def test_a_sibling_beyond_the_limits_is_only_archived(serve, crawl):
    site = serve({"/": page("/", "/a"), "/a": page("/a", "/b"), "/b": page("/b", "/c"), "/c": page("/c")})
    one = crawl(
        site, max_pages=1, CONCURRENT_REQUESTS=1, CONCURRENT_REQUESTS_PER_DOMAIN=1, SCRAPER_SLOT_MAX_ACTIVE_SIZE=1
    )
    shallow = crawl(site, DEPTH_LIMIT=1, out="shallow")

    assert one.paths == ["/"]
    assert one.records[0]["template"]["siblings"] == [f"{site.url}/a", f"{site.url}/b"]
    assert f"{site.url}/b" in [headers["WARC-Target-URI"] for headers, _ in one.archived("response")]
    assert (shallow.paths, shallow.skipped) == (["/", "/a"], {"/b": "depth-limit"})


def test_errors_redirects_and_copies_never_erase_a_page(serve, crawl):
    home = page("/", "/error", "/back", "/index.html", "/copy", "/private")
    site = serve(
        {
            "/": home,
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/error": Reply(home, 404),
            "/back": redirect("/"),
            "/index.html": home,
            "/copy": f"<title>Story / | Gazette</title><h1>Story /</h1><p>{prose('/')}</p>",
            "/private": page("/private"),
        }
    )
    record = crawl(site, max_pages=1).records[0]

    assert record["text"] == prose("/")
    assert (record["template"]["siblings"], record["warnings"]) == ([], ["no-sibling"])
    assert "/private" not in site.paths


def test_a_page_with_no_links_takes_the_home_page_as_its_sibling(serve, crawl):
    site = serve({"/": page("/"), "/alone": page("/alone")})
    assert crawl(f"{site.url}/alone", max_pages=1).records[0]["template"]["siblings"] == [f"{site.url}/"]


def test_robots_meta_is_recorded_and_obeyed_on_request(serve, crawl):
    site = serve(
        {
            "/": page("/", "/noindex", "/nofollow", "/header"),
            "/noindex": page("/noindex", "/behind-noindex", head='<meta name="ROBOTS" content="NOINDEX">'),
            "/nofollow": page("/nofollow", "/behind-nofollow", head='<meta name="sitemill" content="nofollow">'),
            "/header": Reply(page("/header"), headers={"X-Robots-Tag": "noindex"}),
            "/behind-noindex": page("a"),
            "/behind-nofollow": page("b"),
        }
    )
    obeyed = crawl(site, SITEMILL_OBEY_ROBOTS_META=1)
    assert obeyed.paths == ["/", "/behind-noindex", "/nofollow"]
    assert obeyed.skipped == {"/noindex": "noindex", "/header": "noindex"}
    assert "/behind-nofollow" not in site.paths

    recorded = crawl(site, profile="default", out="all").by_path
    assert len(recorded) == 6
    assert "noindex" in recorded["/noindex"]["metadata"]["robots"]
    assert "noindex" in recorded["/header"]["metadata"]["robots"]


def test_assets_are_archived_on_request_and_get_no_record(serve, crawl):
    image = Reply(b"GIF89a", type="image/gif")
    home = page("/", "/paper.pdf", text=f'{prose(1)}<img src="a.gif" srcset="b.gif 2x">')
    site = serve({"/": home, "/a.gif": image, "/b.gif": image, "/paper.pdf": Reply(b"%PDF-", type="application/pdf")})
    result = crawl(site, assets="true", max_pages=1)

    assert (result.paths, result.skipped) == (["/"], {"/paper.pdf": "max-pages"})
    assert sorted(site.paths) == ["/", "/a.gif", "/b.gif", "/paper.pdf"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"seeds": "ftp://example.org/"}, "'ftp://example.org/' is not an http or https URL"),
        ({"max_page": 3}, "unknown argument 'max_page'; did you mean 'max_pages'?"),
        ({"profile": "bad.toml"}, "sentences needs content, which must come before it"),
        ({"profile": '{"add": ["content"]}'}, "no record would be written: it has neither pipelines nor extends"),
        ({"SITEMILL_SIBLING": 3}, "did you mean 'SITEMILL_SIBLINGS'?"),
    ],
)
def test_bad_input_stops_the_run_with_one_line(serve, crawl, scrapy, given, cause):
    (scrapy.folder / "bad.toml").write_text('pipelines = ["sentences", "content", "export"]')
    site = serve(star(1))
    result = crawl(given.pop("seeds", site), status=1, **given)

    assert len(result.log.splitlines()) == 1
    assert cause in result.log
    assert not result.out.exists()
    assert site.hits == []


def test_a_crawl_that_reaches_no_seed_fails(serve, crawl):
    dead, missing = serve({}), serve({})
    dead.stop()
    result = crawl(f"{dead.url},{missing.url}", "-L", "ERROR", status=1, RETRY_TIMES=1)

    assert result.log.startswith(f"sitemill: no seed could be crawled: {dead.url}/: connection-failed")
    assert len(result.log.splitlines()) == 1
    assert (result.report["outcome"], result.report["ok"]) == ("failed", False)


def test_the_demo_crawls_its_own_site(scrapy):
    done = subprocess.run(
        [sys.executable, "-m", "demo"], cwd=scrapy.folder, env=scrapy.env, capture_output=True, text=True, check=True
    )
    assert f"The output is in {scrapy.folder.resolve() / 'output'}" in done.stdout
    assert "7 records written" in done.stderr
    assert "sentences: [{" in done.stdout
