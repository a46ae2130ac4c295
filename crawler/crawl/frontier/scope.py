"""Which URLs belong to the crawl."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.core.errors import SitemillError
from crawler.crawl.frontier.privacy import hostname


@dataclass(frozen=True, slots=True)
class Patterns:
    """Regular expressions that are sought anywhere in a URL."""

    include: re.Pattern[str] | None
    exclude: re.Pattern[str] | None

    @classmethod
    def read(cls, include: str | Iterable[str] | None, exclude: str | Iterable[str] | None) -> "Patterns":
        return cls(_compile("include", include), _compile("exclude", exclude))

    def excludes(self, url: str) -> bool:
        return bool(self.exclude and self.exclude.search(url))

    def admits(self, url: str) -> bool:
        return not self.excludes(url) and (self.include is None or bool(self.include.search(url)))


def join_patterns(patterns: Iterable[str]) -> str:
    """Write patterns as one argument, in which only the commas between them are bare."""
    bare_comma = re.compile(r"(\\.|\[[^\]]*\]|\{[\d,]*\})|,")
    return ",".join(bare_comma.sub(lambda match: match[1] or r"\,", pattern) for pattern in patterns)


def _compile(name: str, patterns: str | Iterable[str] | None) -> re.Pattern[str] | None:
    if isinstance(patterns, str):
        # Commas part the patterns, except where they are escaped or inside brackets.
        patterns = re.findall(r"(?:\\.|\[[^\]]*\]|\{[\d,]*\}|\([^()]*\)|[^,])+", patterns)
    sources = []
    for pattern in filter(None, map(str.strip, patterns or ())):
        # "*.pdf" is no regular expression, and can only be meant as a wildcard.
        source = ".*".join(map(re.escape, pattern.split("*"))) + "$" if pattern.startswith("*") else pattern
        source = f"(?i:{source[4:]})" if source.startswith("(?i)") else f"(?:{source})"
        try:
            re.compile(source)
        except re.error as error:
            raise SitemillError(f"{name}: {pattern!r} is not a regular expression: {error.msg}") from None
        sources.append(source)
    return re.compile("|".join(sources)) if sources else None


class Sites:
    """A site is a seed's host, with the hosts that the seed redirects to, and if asked for their subdomains."""

    def __init__(self, hosts: Iterable[str], *, subdomains: bool) -> None:
        self._sites = {host: host for host in hosts}
        self._subdomains = subdomains
        self._aliases: dict[str, tuple[str, ...]] = {}

    def of(self, host: str) -> str | None:
        while host not in self._sites and self._subdomains and "." in host:
            host = host.partition(".")[2]
        return self._sites.get(host)

    def join(self, host: str, site: str) -> None:
        """Make a host part of a site, unless it has one or the site is no longer a seed."""
        if self._sites.get(site) == site and host not in self._sites:
            self._sites[host] = site
            self._aliases[site] = (*self._aliases.get(site, ()), host)

    def names(self, site: str) -> tuple[str, ...]:
        """List the names of a site's hosts, without their ports."""
        return tuple(map(hostname, (site, *self._aliases.get(site, ()))))
