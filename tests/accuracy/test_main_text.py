"""A floor for the main text, on made-up sites that no model is trained on.

Each file has a site's ``frame``, and pages to put into it. A page's right text is that of its ``body``: model-labelled.
"""

import re
import tomllib
from collections import Counter
from html import unescape
from pathlib import Path
from statistics import mean
from string import Template

import pytest

import crawler

SITES = ("article", "club", "forum", "mailing_list", "manual", "shop")


def word_f1(found, wanted):
    ours, theirs = (Counter(re.findall(r"\w+", text)) for text in (found, wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def scores(name, with_siblings):
    site = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))
    sources = [Template(site["frame"]).substitute(page) for page in site["pages"]]
    for number, (page, source) in enumerate(zip(site["pages"], sources, strict=True)):
        siblings = [other for other in sources if with_siblings and other != source]
        found = crawler.distill(source, f"https://example.org/{number}", siblings, "text")
        yield word_f1(found["text"], unescape(re.sub(r"<[^>]*>", " ", page["body"])))


# Keeping all visible text scores 0.72 on the mean.
@pytest.mark.parametrize(("with_siblings", "floor"), [(False, 0.90), (True, 0.92)])
def test_the_main_text_is_found(with_siblings, floor):
    found = {name: list(scores(name, with_siblings)) for name in SITES}
    assert mean(map(mean, found.values())) >= floor, found
    assert min(map(min, found.values())) >= 0.7, found
