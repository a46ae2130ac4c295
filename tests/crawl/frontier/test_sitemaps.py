from crawler.crawl.frontier.sitemaps import read_sitemap


def test_a_feed_s_links_are_relative_to_each_xml_base_around_them():
    feed = b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://mill.example/blog/">
    <entry><link href="rye"/></entry>
    <entry xml:base="2024/"><link href="oats"/></entry>
    <entry xml:base="2024/"><link xml:base="../old/" href="spelt"/></entry>
    <entry><link href=""/></entry></feed>"""
    urls = [entry.address.url for entry in read_sitemap(feed, "https://feeds.example/all/atom.xml")]
    assert urls == [f"https://mill.example/blog/{name}" for name in ("rye", "2024/oats", "old/spelt")]
