import json

import pytest

from crawler.core.metadata.rights import USES, header_statements, verdicts
from crawler.crawl.frontier.robots_txt import read_robots_txt
from crawler.crawl.pages.rights_files import ContentSignals, RobotsRights, TdmRules, matches
from crawler.crawl.pages.rsl import Licence

ROBOTS = """
Content-Signal: search=yes
User-agent: otherbot
Content-Signal: search=no
Disallow: /x

User-agent: *
Content-Signal: ai-train=no, ai-input=yes  # ai-input=no
Content-Signal: /blog/ ai-train=yes
Allow: /
"""


@pytest.mark.parametrize(
    ("robot", "path", "wanted"),
    [
        ("sitemill", "/", "ai-input=yes, ai-train=no, search=yes"),
        ("sitemill", "/blog/a", "ai-input=yes, ai-train=yes, search=yes"),
        ("otherbot", "/blog/a", "search=no"),
    ],
)
def test_the_signals_of_our_group_and_the_longest_path(robot, path, wanted):
    assert [one.value for one in ContentSignals(read_robots_txt(ROBOTS, robot).signals).statements(path)] == [wanted]


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("/a", "/ab?c", "/A"),
        ("/a$", "/a", "/ab"),
        ("/*.pdf$", "/a.pdf/b.pdf", "/a.pdf?b"),
        ("/a*a$", "/aa", "/a"),
        ("/*b*c", "/abxcd", "/acb"),
        ("/é/%24", "/%C3%A9/$", "/%C3%A9%2F$"),
    ],
)
def test_patterns(pattern, yes, no):
    assert (matches(pattern, yes), matches(pattern, no)) == (True, False)


def test_the_first_rule_of_tdmrep_decides_and_a_fault_says_nothing():
    rules = [7, {"location": 1}, {"location": "/a", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": "1"}]
    found = TdmRules.read(json.dumps([*rules, {"location": "/b", "tdm-reservation": 0}]))
    assert [one.value for path in ("/a", "/b") for one in found.statements(path)] == ["0", "1"]
    assert TdmRules.read("<html>").rules == TdmRules.read("[" * 100_000).rules == []


def uses(statements):
    """Write what is said of ai-train, ai-input and search."""
    found = verdicts(statements)
    return "".join("ny"[found[use][0]] if use in found else "-" for use in USES)


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("Content-Usage", "train-ai=n", "n--"),
        ("Content-Usage", "bots=n, search=y;x=1", "nny"),
        ("Content-Usage", "train-ai=y, train-genai=n, ai-use=y", "ny-"),
        ("Content-Usage", "train-ai=n, train-ai=y, search=no, re-search=n", "y--"),
        ("X-Robots-Tag", "otherbot: noindex, Sitemill: noarchive, noai", "n--"),
        ("X-Robots-Tag", "mybot: noai", "n--"),
        ("X-Robots-Tag", "sitemill: noindex, otherbot: noai", "---"),
    ],
)
def test_a_header(name, value, wanted):
    assert uses(header_statements([(name, value)], None, "mybot")) == wanted


def test_the_usage_with_the_longest_path_says_all_and_a_licence_is_the_group_s_or_the_site_s():
    text = """User-agent: *\nContent-Usage: train-ai=n, search=n\nContent-Usage: /open/ train-ai=y
    User-agent: otherbot\nDisallow: /\nLicense: /theirs.xml\n\n# Ours\nLicense: /all.xml"""
    ours, theirs = (read_robots_txt(text, robot) for robot in ("sitemill", "otherbot"))
    rights = RobotsRights(ours, "https://mill.example/robots.txt")
    assert [uses(rights.statements(path)) for path in ("/a", "/open/a")] == ["n-n", "y--"]
    assert (ours.licences, theirs.licences, theirs.usages) == (["/all.xml"], ["/theirs.xml"], [])


@pytest.mark.parametrize(
    ("licences", "wanted"),
    [
        (['<prohibits type="usage">ai-train ai-index</prohibits>'], "nn-"),
        (['<permits type="usage">all</permits><prohibits type="usage">ai-all</prohibits>'], "nny"),
        (['<permits type="usage">search,ai-input</permits><payment type="attribution"/>'], "nyy"),
        (
            ['<permits type="usage">ai-all</permits><payment type="use"/>', '<permits type="usage">search</permits>'],
            "nny",
        ),
        (['<permits type="user">non-commercial</permits>'], "nnn"),
        (["<payment><standard>https://licences.example/by</standard></payment>"], "---"),
        ([], "---"),
    ],
)
def test_a_use_is_open_if_one_licence_grants_it_without_conditions(licences, wanted):
    own = "".join(f"<license>{licence}</license>" for licence in licences)
    others = ("/", "https://other.example/blog/a", "/blog/b")
    closed = "".join(f'<content url="{url}" server="https://pay.example"><license/></content>' for url in others)
    xml = f'<?xml version="1.0"?><rsl xmlns="https://rslstandard.org/rsl">{closed}'
    licence = Licence.read(f"{xml}<content url='https://mill.example/blog/*'>{own}</content></rsl>")
    assert [uses(licence.statements(f"https://mill.example{path}")) for path in ("/blog/a", "/a")] == [wanted, "nnn"]
