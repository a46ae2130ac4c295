import pytest

from crawler.core.dom.parsed import Parsed
from crawler.crawl.frontier.assets import file_assets, page_assets


@pytest.mark.parametrize(
    ("media", "text", "wanted"),
    [
        ("text/css", """@import "a.css" print; @IMPORT url(b.css); p { content: "c.css url(d)" }""", "s/a.css s/b.css"),
        ("text/css", """/* url(a) */ p { background: URL( '../b (1).png' ), url(c\\).png) }""", "b%20(1).png s/c).png"),
        ("text/css", """p { background: image-set("a.png" type("image/png") 1x, url(b.png) 2x) }""", "s/a.png s/b.png"),
        ("text/css", """p { src: url(data:font/woff;base64,AA), url(#f), url(), url("/\\66 .woff#x") }""", "f.woff"),
        (
            "text/javascript",
            """import a from"./a.js";import "/b.js";import('../c.js');import "vue";""",
            "s/a.js b.js c.js",
        ),
    ],
)
def test_what_a_file_names(media, text, wanted):
    found = file_assets(text.encode(), media, "https://mill.example/s/main")
    assert [link.url.removeprefix("https://mill.example/") for link in found] == wanted.split()


def test_what_a_page_names():
    html = """<link rel="alternate Stylesheet" href=a><link rel="shortcut icon" href=b><link rel=canonical href=no>
        <script src=c></script><script type=module>import "./d"</script><style>p { background: url(e) }</style>
        <p style="background: url(f)"><img srcset="w_1,h_2/g 1x,h, i 3x"><svg><use href="j#x"/></svg><a href=no>"""
    assert set(filter(None, page_assets(Parsed(html)))) == {*"abcefhi", "./d", "w_1,h_2/g", "j#x"}
