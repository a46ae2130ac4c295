import pytest

from crawler.core.declared.jsonld import json_ld
from crawler.core.dom.document import Document


def graph(script):
    return json_ld(Document(f'<script type="application/ld+json">{script}</script>'))


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ('[{"name": "Rye"}]', "Rye"),
        ('{"@graph": [{"name": "Rye"}]}', "Rye"),
        ('{"name": "Rye", "tags": ["a",],}', "Rye"),
        ('//<![CDATA[\n{"name": "Rye"};\n//]]>', "Rye"),
        ('<!-- {"name": "Rye"} -->', "Rye"),
        ('{"name": "Rye\nbread"}', "Rye bread"),
        ('{"name": "The "best" rye, ever", "url": "http://a.example/"}', 'The "best" rye, ever'),
        ('{"name": "Ann\\\'s \\rye \\d"}', "Ann's ye \\d"),
        ("{'name': 'Rye'}", "Rye"),
        ('{"url": "http://a.example/" // where\n, /* what */ "name": "Rye"}', "Rye"),
        ('{"url": "/"\n "name": "Rye"}', "Rye"),
        ("{&quot;name&quot;: &quot;Rye&quot;}", "Rye"),
        ('{"name": "Rye &amp; <b>oats</b>"}{"name": "Spelt"}', "Rye & oats"),
    ],
)
def test_slightly_broken_json_is_read(script, name):
    found = graph(script)
    assert found.text(found.roots[0], "name") == name


@pytest.mark.parametrize("script", ["", "null", "7", '{"name": ', "[" * 100_000, '"' * 10_001])
def test_what_cannot_be_mended_is_passed_over(script):
    assert graph(script).items == []


def test_references_are_followed():
    found = graph(
        '{"@graph": [{"@type": ["schema:Article"], "author": {"@id": "#a"}}, {"@id": "#a", "name": "Ann Lee"}]}'
    )
    assert found.text(found.of_type("article")[0], "author") == "Ann Lee"
