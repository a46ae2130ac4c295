"""Reads the groups of a robots.txt by RFC 9309. Protego, which draws them otherwise, only matches the paths."""

import re
from dataclasses import dataclass, field

from protego import Protego

_LINE = re.compile(r"\s*(user[- ]?agent|crawl[- ]delay|site-?maps?|allow|di[as]+l+[oa]w)(?:\s*:|\s)(.*)", re.I)
# "Sitemill/1.0" names Sitemill, and "site" does not.
_TOKEN = re.compile(r"[\w-]+|\*(?!\S)")
_SECONDS = re.compile(r"\d*\.?\d+", re.A)


@dataclass(frozen=True, slots=True)
class RobotsTxt:
    """What the file says to one robot."""

    rules: Protego
    crawl_delay: float
    sitemaps: list[str]

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, "*")


@dataclass(slots=True)
class _Group:
    lines: list[str] = field(default_factory=list)
    crawl_delay: float = 0.0


def read_robots_txt(text: str, token: str) -> RobotsTxt:
    """Only a rule ends a list of user agents. A ``Crawl-delay`` within the list is for those above it."""
    groups: dict[str, _Group] = {}
    agents, has_rules, sitemaps = set[str](), False, list[str]()
    for line in filter(None, (_LINE.match(line.partition("#")[0]) for line in text.splitlines())):
        name, value = line[1].lower(), line[2].strip()
        if name.startswith("user"):
            agents, has_rules = set() if has_rules else agents, False
            if (named := _TOKEN.match(value.lower())) and named[0] in (token, "*"):
                agents.add(named[0])
                groups.setdefault(named[0], _Group())
        elif name.startswith("site"):
            sitemaps += [value] if value else []
        elif name.startswith("crawl"):
            for agent in agents if _SECONDS.fullmatch(value) else ():
                groups[agent].crawl_delay = float(value)
        else:
            has_rules = True
            for agent in agents:
                groups[agent].lines.append(f"{'Allow' if name == 'allow' else 'Disallow'}: {value}")
    ours = groups.get(token) or groups.get("*") or _Group()
    return RobotsTxt(Protego.parse("\n".join(["User-agent: *", *ours.lines])), ours.crawl_delay, sitemaps)
