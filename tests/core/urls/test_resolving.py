import random

import pytest

from crawler.core.dom.document import Document
from crawler.core.urls.resolving import Resolver, join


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


def test_a_plain_reference_resolves_as_the_url_parser_has_it():
    base, chance = "https://ann@mill.example:8080/a/page?p=1", random.Random(0)
    starts = ["/", "//", "http://mill.example", "https://a-1.mill.example/", "https://xn--a.example/", "http://1.0x1/"]
    parts = [*"//..aZ1_!#$&()*+,:;=?@~-%'^|[é", "%2e", "%2E", "%20", ":80"]
    resolve = Resolver(Document(""), base)
    for _ in range(20_000):
        reference = chance.choice(starts) + "".join(chance.choices(parts, k=chance.randrange(6)))
        assert resolve(reference) == join(base, reference), reference


def test_base_is_obeyed_unless_it_is_a_script():
    assert Resolver(Document("<base href=/docs/>"), "https://mill.example/a")("b") == "https://mill.example/docs/b"
    assert Resolver(Document("<base href=javascript:x>"), "https://mill.example/a")("b") == "https://mill.example/b"
