import pytest

from crawler.core.dom.document import Document
from crawler.core.urls.resolving import Resolver


@pytest.mark.parametrize(
    ("reference", "wanted"),
    [
        (" b.html\n", "https://mill.example/a/b.html"),
        ("/x/../b", "https://mill.example/b"),
        ("//cdn.example/b", "https://cdn.example/b"),
        ("?p=2", "https://mill.example/a/page?p=2"),
        ("#top", "https://mill.example/a/page?p=1#top"),
        ("docs\\oats.html", "https://mill.example/a/docs/oats.html"),
        ("b//c", "https://mill.example/a/b//c"),
        ("%2e%2e/b", "https://mill.example/b"),
        ("?", "https://mill.example/a/page?"),
        ("mailto:ann@mill.example", "mailto:ann@mill.example"),
        ("\x01 Java\tScript:alert(1)", None),
        ("data:text/html,x", None),
        ("//[broken", None),
        ("", None),
    ],
)
def test_references(reference, wanted):
    assert Resolver(Document(""), "https://mill.example/a/page?p=1")(reference) == wanted


def test_base_is_obeyed_unless_it_is_a_script():
    assert Resolver(Document("<base href=/docs/>"), "https://mill.example/a")("b") == "https://mill.example/docs/b"
    assert Resolver(Document("<base href=javascript:x>"), "https://mill.example/a")("b") == "https://mill.example/b"
