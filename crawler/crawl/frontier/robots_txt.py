"""Reads the groups of a robots.txt by RFC 9309. Protego, which draws them otherwise, only matches the paths."""

import re
from dataclasses import dataclass, field

from protego import Protego
from scrapy.settings import BaseSettings

_LINE = re.compile(
    r"\s*(user[- ]?agent|crawl[- ]delay|content-signals?|site-?maps?|allow|di[as]+l+[oa]w)(?:\s*:|\s)(.*)", re.I
)
# "Sitemill/1.0" names Sitemill, and "site" does not.
_TOKEN = re.compile(r"[\w-]+|\*(?!\S)")
_SECONDS = re.compile(r"\d*\.?\d+", re.A)


@dataclass(frozen=True, slots=True)
class RobotsTxt:
    """What the file says to one robot."""

    rules: Protego
    crawl_delay: float
    sitemaps: list[str]
    #: The values of its ``Content-Signal`` lines.
    signals: list[str]

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, "*")


@dataclass(slots=True)
class _Group:
    lines: list[str] = field(default_factory=list)
    crawl_delay: float = 0.0
    signals: list[str] = field(default_factory=list)


def read_robots_txt(text: str, token: str) -> RobotsTxt:
    """Only a rule ends a list of user agents. A ``Crawl-delay`` within the list is for those above it.

    So is a ``Content-Signal``, and one before all groups is for every robot.
    """
    groups: dict[str, _Group] = {}
    for_all, has_groups = list[str](), False
    agents, has_rules, sitemaps = set[str](), False, list[str]()
    for line in filter(None, (_LINE.match(line.partition("#")[0]) for line in text.splitlines())):
        name, value = line[1].lower(), line[2].strip()
        if name.startswith("user"):
            agents, has_rules = set() if has_rules else agents, False
            has_groups = True
            if (named := _TOKEN.match(value.lower())) and named[0] in (token, "*"):
                agents.add(named[0])
                groups.setdefault(named[0], _Group())
        elif name.startswith("site"):
            sitemaps += [value] if value else []
        elif name.startswith("content"):
            for signals in [groups[agent].signals for agent in agents] if has_groups else [for_all]:
                signals.append(value)
        elif name.startswith("crawl"):
            for agent in agents if _SECONDS.fullmatch(value) else ():
                groups[agent].crawl_delay = float(value)
        else:
            has_rules = True
            for agent in agents:
                groups[agent].lines.append(f"{'Allow' if name == 'allow' else 'Disallow'}: {value}")
    ours = groups.get(token) or groups.get("*") or _Group()
    rules = Protego.parse("\n".join(["User-agent: *", *ours.lines]))
    return RobotsTxt(rules, ours.crawl_delay, sitemaps, for_all + ours.signals)


def product_token(settings: BaseSettings) -> str:
    """Give the name that robots.txt knows the crawler by: ``Foobot`` in ``Mozilla/5.0 (compatible; Foobot/1.0)``."""
    agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
    token = re.search(r"compatible; *([\w-]+)", agent) or re.search(r"([\w-]+)", agent)
    return token[1].lower() if token else "*"
