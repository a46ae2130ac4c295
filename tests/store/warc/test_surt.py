import pytest

from crawler.store.warc.surt import surt

SESSION = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://www.Example.org", "org,example)/"),
        ("http://me:secret@www2.www.example.org.:80/Rye/?#top", "org,example,www)/rye"),
        ("https://example.org:80/a//b/./c/../", "org,example:80)/a/b"),
        ("https://example.org/a//../b/%2e%2e/c", "org,example)/a/c"),
        ("https://example.org/../a", "org,example)/../a"),
        ("https://example.org/?b=2&a-=1&a=2&a&A=1", "org,example)/?a&a=1&a=2&a-=1&b=2"),
        ("https://example.org/%2541%20%23%7E%zz?b=%26a", "org,example)/a%20%23~%25zz?a&b="),
        ("https://mühle.example/é?é=%E9", "example,xn--mhle-0ra)/%c3%a9?%c3%a9=%e9"),
        (f"https://example.org/?z=1&sid={SESSION}&a=2", "org,example)/?a=2&z=1"),
        (f"https://example.org/?a=1&PHPSESSID={SESSION}", "org,example)/?&a=1"),
        ("https://example.org/?sid=7&CFID=12&CFTOKEN=34&z", "org,example)/?sid=7&z"),
        (f"https://example.org/(S({SESSION[:24]}))/Shop.aspx", "org,example)/shop.aspx"),
        ("http://127.0.0.1:8000/", "1,0,0,127:8000)/"),
        ("http://[::1]:8000/a", "::1:8000)/a"),
        ("file:///Saved/a b.html", "file:/saved/a%20b.html"),
        ("http://example.org:port/", "http://example.org:port/"),
    ],
)
def test_the_key_is_the_one_that_pywb_asks_for(url, key):
    assert surt(url) == key
