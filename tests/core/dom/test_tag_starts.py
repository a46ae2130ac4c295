import random

from crawler.core.dom.document import Document

PIECES = (
    *("<b>", "</b>", "<a href=x>", "</a>", "<p\nclass='a\r\nb'>", "</p>", "<table>", "<td>", "</table>", "<pre>\n"),
    *("<br/>", "</br>", "<body id=x>", "<svg><g/>", "</svg>", "<textarea>\n</textarea>", "<!-- a\nb -->", "<image>"),
    *(
        "rye",
        "\n",
        "\r\n",
        "\r",
        "\f",
        "\0",
        "\u2028",
        "🌾",
        "&amp;",
        "&#10;",
        "&not\n",
        "<span/>",
        "<script>\n</script>",
    ),
)


def test_start_tags_are_where_the_elements_ranges_start():
    for seed in range(400):
        rng = random.Random(seed)
        document = Document(rng.choice(["", "\ufeff", '<?xml version="1.0"?>']) + "".join(rng.choices(PIECES, k=20)))
        ranges = document.source_map.element_ranges
        wanted = [None if element.is_implied else ranges(element)[0][0] for element in document.elements]
        assert document.source_map.tag_starts() == wanted, document.source
