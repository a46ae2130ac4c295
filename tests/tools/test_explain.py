import re

import pytest

import crawler
from crawler.tools.explain import TOPICS, explain

HTML = """<h1>Rye</h1><p>It grows <span class=sr-only>quietly</span> on poor soil.
<div id=offer hidden><p>Buy now</div><a href=?page=2>Next</a>"""


@pytest.fixture
def page(tmp_path):
    profile = tmp_path / "all.toml"
    profile.write_text('extends = "default"\n[content]\nengine = "verbatim"')
    return crawler.distill(HTML, "https://mill.example/rye", profile=profile)


@pytest.mark.parametrize(
    ("topic", "line"),
    [
        ("extraction", r"dropped +headline .* 4-7 +h1 'Rye'"),
        ("extraction", r"kept +content .* p 'It grows on poor soil.'"),
        ("visibility", r"hidden-attribute .* p 'Buy now'  \(by div#offer\)"),
        ("visibility", r"screen-reader-only .* span.sr-only 'quietly'"),
        ("pagination", r"1.30 next .*page=2.*\n +text \+0.60, URL of the page beside \+0.70"),
        ("timing", r"markdown +\d+\.\d\d ms"),
    ],
)
def test_each_verdict_has_its_reason(page, topic, line):
    assert re.search(line, explain(page, [topic]))


def test_all_is_every_topic_once(page):
    assert tuple(re.findall(r"^== (\w+) ==$", explain(page, ["all", "timing"]), re.M)) == TOPICS


def test_an_unknown_topic_is_named(page):
    with pytest.raises(crawler.SitemillError, match="cannot explain 'speed'"):
        explain(page, ["speed"])
