import pytest

from tests.mining import found, mine

TEXT = "<p>Since the flood, Green Water has tested every well in the valley.</p>"


@pytest.mark.parametrize(
    ("html", "url"),
    [
        (f'<meta property="og:site_name" content="Green Water">{TEXT}', "https://example.com/"),
        (f"<title>Wells | Green Water</title>{TEXT}", "https://www.green-water.example/"),
        (f"<title>Green Water</title>{TEXT}<footer>© 2024 Green Water All Rights Reserved</footer>", None),
    ],
)
def test_the_sites_own_name_is_an_organisation(html, url):
    assert found(mine(TEXT), "org") == []
    assert set(found(mine(html, url=url), "org")) == {"Green Water"}
