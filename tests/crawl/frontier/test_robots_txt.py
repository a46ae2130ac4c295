import pytest

from crawler.crawl.frontier.robots_txt import read_robots_txt


@pytest.mark.parametrize(
    ("lines", "forbidden"),
    [
        ("User-agent: site|Disallow: /a|User-agent: *|Disallow: /b", "b"),
        ("User-agent: sitemill-images|Disallow: /a|User-agent: sitemiller|Disallow: /b", ""),
        ("User-agent: *|Disallow: /a|User-agent: SiteMill/1.0 (crawler)|Disallow: /b", "b"),
        ("User-agent: Sitemill|Crawl-delay: 1|User-agent: other|Disallow: /a", "a"),
        ("User-agent: *|Content-Signal: ai-train=no||Sitemap: /map|User-agent: other|Disallow: /a", "a"),
        ("User-agent: sitemill|Disallow:|User-agent: *|Disallow: /", ""),
        ("User-agent: *|Disallow: /|User-agent: sitemill", ""),
        ("User-agent: sitemill|Disallow: /a|User-agent: x|Disallow: /b|user agent sitemill|dissalow: /c # no", "ac"),
        ("Disallow: /a|User-agent: *|Disallow: /|Allow: /a$|Allow: /*c", "b"),
    ],
)
def test_groups(lines, forbidden):
    robots = read_robots_txt(lines.replace("|", "\r\n"), "sitemill")
    assert "".join(name for name in "abc" if not robots.allows(f"http://mill.example/{name}")) == forbidden


def test_a_delay_is_for_the_robots_above_it_and_a_sitemap_for_all():
    text = "User-agent: slow\nCrawl-delay: 900\nUser-agent: *\nDisallow: /a\nSitemap: http://mill.example/map"
    assert [read_robots_txt(text, token).crawl_delay for token in ("slow", "sitemill")] == [900, 0]
    assert read_robots_txt(text, "sitemill").sitemaps == ["http://mill.example/map"]
