from crawler.core.dom.document import Document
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
        return find_links(Document(body), "http://xn--mhle-0ra.example/", "", LinkOptions(hosts=hosts)).links

    away = ["https://elsewhere.example/xn--mhle-0ra.example", "http://elsewhere.example:81"]
    assert links(OURS + away, ("xn--mhle-0ra.example",)) == links(OURS, ())
    assert len(links(OURS + away, ())) == len(OURS + away)
