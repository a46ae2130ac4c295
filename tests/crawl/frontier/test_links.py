import pickle
from dataclasses import fields

from crawler.core.dom.parsed import Parsed
from crawler.crawl.frontier.links import LinkOptions, find_links

OURS = [
    "/a",
    "https://www.xn--mhle-0ra.example./b",
    "http://blog.xn--mhle-0ra.example:81?c",
    "HTTP://MÜHLE.example/d",
    "http://me@xn--mhle-0ra.example/e",
    "//xn--mhle-0ra.example/f",
]


def test_only_links_that_evidently_leave_the_site_are_passed_over():
    def links(references, hosts):
        body = "".join(f'<a href="{reference}">Link</a>' for reference in references)
        return find_links(Parsed(body), "http://xn--mhle-0ra.example/", "", LinkOptions(hosts=hosts)).links

    away = ["https://elsewhere.example/xn--mhle-0ra.example", "http://elsewhere.example:81"]
    assert links(OURS + away, ("xn--mhle-0ra.example",)) == links(OURS, ())
    assert len(links(OURS + away, ())) == len(OURS + away)


def test_a_link_that_was_shown_before_still_leads_where_this_page_means():
    def urls(url, head="", encoding="utf-8", **options):
        references = "/top?ä", "near", "?page=2", "http:?own", "/#/guide", "http://away.example/"
        body = head + "".join(f'<a href="{reference}">Link</a>' for reference in references)
        found = find_links(Parsed(body, encoding=encoding), url, "", LinkOptions(**options))
        return " ".join(link.url.removeprefix("http://").replace(".example", "") for link in found.links)

    assert urls("http://a.example/x/1") == "a/top?%C3%A4 a/x/near a/x/1?page=2 a/x/1?own a/ away/"
    assert urls("http://a.example/x/2") == "a/top?%C3%A4 a/x/near a/x/2?page=2 a/x/2?own a/ away/"
    assert urls("http://a.example/y/") == "a/top?%C3%A4 a/y/near a/y/?page=2 a/y/?own a/ away/"
    assert urls("http://b.example/1") == "b/top?%C3%A4 b/near b/1?page=2 b/1?own b/ away/"
    assert urls("http://a.example/1", '<base href="//c.example/z/">').startswith("c/top?%C3%A4 c/z/near ")
    assert urls("http://a.example/1", encoding="windows-1252").startswith("a/top?%E4 ")
    assert urls("http://a.example/1", hosts=("a.example",)).endswith(" a/")
    assert urls("http://a.example/1", routes=True).endswith(" a/#/guide away/")


def test_found_links_cross_between_processes_whole():
    head = '<meta http-equiv=refresh content="0;/b"><meta name=robots content=noindex><link rel=sitemap href=/map>'
    parsed = Parsed(f"{head}<a href=near>Rye and oats</a><img src=/rye.png>")
    found = find_links(parsed, "http://a.example/", "", LinkOptions("mill", assets=True, gist=True))
    assert all(getattr(found, field.name) for field in fields(found))
    crossed = pickle.loads(pickle.dumps(found))
    assert crossed == found
    assert crossed.links[0].key == "a.example/near"
