import pytest

from crawler.core.dom import parser
from crawler.core.dom.document import Document
from crawler.core.dom.parsed import Parsed
from crawler.core.errors import PageError

TAGS = "<i>a</i>" * 200


@pytest.mark.parametrize(
    "tags", [TAGS, *(unit * 200 for unit in ("</p>", "a</x>", "<!---->a", "<!-->a", "<?x>a", "</ >a"))]
)
def test_a_crowded_page_is_refused_before_it_is_parsed(monkeypatch, tags):
    monkeypatch.delattr(parser, "parse")
    with pytest.raises(PageError, match="too-many-elements"):
        Document(Parsed(f"<title>Rye</title><!-- a --><script>b</script>{tags}", max_elements=100))


@pytest.mark.parametrize(
    ("html", "tags"),
    [
        (f"<SCRIPT>'{TAGS}'</script>", ["script"]),
        (f"<!--{TAGS}-->", []),
        (f'<p title="{TAGS}">', ["p"]),
        ("1 < 2 " * 200, []),
        ("<p>a</p>" * 90, ["p"] * 90),
    ],
)
def test_what_only_looks_like_a_start_tag_does_not_count(html, tags):
    elements = Document(Parsed(html, max_elements=100)).elements
    assert [element.tag for element in elements if element.tag not in ("html", "head", "body")] == tags
