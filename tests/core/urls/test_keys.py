import pytest

from crawler.core.urls.keys import address
from crawler.core.urls.resolving import join


@pytest.mark.parametrize(
    ("written", "fetched"),
    [
        ("HTTP://Example.ORG:80/a/../b/./c#top", "http://example.org/b/c"),
        ("https://me:secret@example.org", "https://example.org/"),
        ("http://example.org/?utm_source=x&id=3&fbclid=y", "http://example.org/?id=3"),
        ("http://example.org/a;jsessionid=AB12?PHPSESSID=1", "http://example.org/a"),
        ("http://example.org/?sid=0123456789abcdef01&t=2", "http://example.org/?t=2"),
        ("http://example.org/?sid=12&s=mills", "http://example.org/?sid=12&s=mills"),
        ("http://Bücher.example./café au lait?q=é", "http://xn--bcher-kva.example/caf%C3%A9%20au%20lait?q=%C3%A9"),
        ("http://example.org/a//b/%2e%2e/c\\d?", "http://example.org/a//c/d"),
        ("http://0x7f.1/it's|[a]?q={^'}", "http://127.0.0.1/it's%7C%5Ba%5D?q=%7B%5E%27%7D"),
        ("http://[0:0::1]:8080/", "http://[::1]:8080/"),
    ],
)
def test_the_form_that_is_fetched(written, fetched):
    assert address(written).url == fetched


def test_a_query_is_sent_in_the_encoding_of_its_page():
    assert address(join("http://example.org/", "я?q=я", "cp1251")).url == "http://example.org/%D1%8F?q=%FF"


def test_variants_of_a_page_have_one_key_and_other_pages_another():
    same = ["http://example.org/~a?x=1&y=2", "https://www.example.org/%7ea?y=2&x=1&utm_medium=rss"]
    others = ["http://example.org/~A?x=1&y=2", "http://example.org/~a/?x=1&y=2", "http://example.org:81/~a?x=1&y=2"]
    assert len({address(url).key for url in same}) == 1
    assert len({address(url).key for url in same + others}) == 4


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "mailto:a@b.example", "http://", "http://a b/", "http://a:port/", "http://[x/"]
)
def test_what_cannot_be_fetched(url):
    assert address(url) is None
