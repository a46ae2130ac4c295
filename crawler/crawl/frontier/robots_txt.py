"""Reads the groups of a robots.txt by RFC 9309. Protego, which draws them otherwise, only matches the paths."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from protego import Protego
from scrapy.settings import BaseSettings

_LINE = re.compile(
    r"\s*(user[- ]?agent|crawl[- ]delay|content-(?:signals?|usage)|licen[sc]e|site-?maps?|allow|di[as]+l+[oa]w)"
    r"(?:\s*:|\s)(.*)",
    re.I,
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
    #: The values of its ``Content-Signal``, ``Content-Usage`` and ``License`` lines.
    signals: list[str]
    usages: list[str]
    licences: list[str]

    def allows(self, url: str) -> bool:
        return self.rules.can_fetch(url, "*")


@dataclass(slots=True)
class _Group:
    lines: list[str] = field(default_factory=list)
    crawl_delay: float = 0.0
    #: The values of its lines on rights, under ``signals``, ``usages`` and ``licences``.
    rights: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def read_robots_txt(text: str, token: str) -> RobotsTxt:
    """Only a rule ends a list of user agents. A ``Crawl-delay`` within the list is for those above it.

    So is a line on rights, and one before all groups is for every robot. Of those, ``Content-Usage`` is a rule.
    """
    groups: dict[str, _Group] = {}
    for_all, has_groups = _Group(), False
    agents, has_rules, sitemaps = set[str](), False, list[str]()
    is_apart = False
    for written in text.splitlines():
        if not (line := _LINE.match(written.partition("#")[0])):
            is_apart |= not written.strip()
            continue
        name, value = line[1].lower(), line[2].strip()
        if name.startswith("user"):
            agents, has_rules = set() if has_rules else agents, False
            has_groups, is_apart = True, False
            if (named := _TOKEN.match(value.lower())) and named[0] in (token, "*"):
                agents.add(named[0])
                groups.setdefault(named[0], _Group())
        elif name.startswith("site"):
            sitemaps += [value] if value else []
        elif name.startswith(("content", "licen")):
            kind = "licences" if name.startswith("licen") else "usages" if name.endswith("usage") else "signals"
            has_rules |= kind == "usages"
            # A site's licence often ends the file, as a sitemap does, whichever group is the last.
            is_for_all = not has_groups or (kind == "licences" and is_apart)
            for group in [for_all] if is_for_all else [groups[agent] for agent in agents]:
                group.rights[kind].append(value)
        elif name.startswith("crawl"):
            for agent in agents if _SECONDS.fullmatch(value) else ():
                groups[agent].crawl_delay = float(value)
        else:
            has_rules = True
            for agent in agents:
                groups[agent].lines.append(f"{'Allow' if name == 'allow' else 'Disallow'}: {value}")
    ours = groups.get(token) or groups.get("*") or _Group()
    rules = Protego.parse("\n".join(["User-agent: *", *ours.lines]))
    signals, usages = (for_all.rights[kind] + ours.rights[kind] for kind in ("signals", "usages"))
    licences = ours.rights["licences"] or for_all.rights["licences"]
    return RobotsTxt(rules, ours.crawl_delay, sitemaps, signals, usages, licences)


def product_token(settings: BaseSettings) -> str:
    """Give the name that robots.txt knows the crawler by: ``Foobot`` in ``Mozilla/5.0 (compatible; Foobot/1.0)``."""
    agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
    token = re.search(r"compatible; *([\w-]+)", agent) or re.search(r"([\w-]+)", agent)
    return token[1].lower() if token else "*"
