import json

import pytest

from crawler.crawl.frontier.robots_txt import read_robots_txt
from crawler.crawl.pages.rights_files import ContentSignals, TdmRules, matches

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
