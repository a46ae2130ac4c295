"""Which URLs belong to the crawl."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.core.errors import SitemillError
from crawler.core.urls.keys import Address, address
from crawler.crawl.frontier.privacy import hostname

# "3.11" and "v2.x" are folders.
_FILE_NAME = re.compile(r".*\.[a-z][a-z0-9]{1,4}", re.I)


def folder_of(link: Address) -> str:
    """Give the start of the keys below a seed. A last part with no extension is a folder, even without its slash."""
    above, _, name = link.key.partition("#")[0].partition("?")[0].rpartition("/")
    return f"{above}/" if not name or _FILE_NAME.fullmatch(name) else f"{above}/{name}/"


class Folders:
    """The seeds' folders, and those that the seeds redirect to."""

    def __init__(self, seeds: Iterable[Address]) -> None:
        self._seeds = {seed.key: folder_of(seed) for seed in seeds}
        self._folders = set(self._seeds.values())
        #: By the key of a seed, or of a URL that it has led to: where that redirects. It is kept from run to run.
        self.redirects: dict[str, str] = {}

    def holds(self, url: str) -> bool:
        path = link.key.partition("?")[0] + "/" if (link := address(url)) else ""
        return any(path[: slash.end()] in self._folders for slash in re.finditer("/", path))

    def follow(self, key: str, target: Address) -> None:
        """A seed that is sent to its site's home page does not make the whole site its folder."""
        self.redirects[key], folder = target.url, folder_of(target)
        own = self._seeds.get(key, folder).partition("/")[2]
        is_above = own.startswith(folder.partition("/")[2])
        self._folders.add(self._seeds.setdefault(target.key, f"{target.host}/{own}" if is_above else folder))

    def recall(self, redirects: dict[str, str]) -> None:
        """Take an earlier run's word for where these seeds lead, until they are asked."""
        for key in list(self._seeds):
            while key not in self.redirects and (target := address(redirects.get(key))):
                self.follow(key, target)
                key = target.key


@dataclass(frozen=True, slots=True)
class Patterns:
    """Regular expressions that are sought anywhere in a URL."""

    include: re.Pattern[str] | None
    exclude: re.Pattern[str] | None
    #: If given, every page lies in one of these.
    folders: Folders | None = None

    @classmethod
    def read(cls, include: str | Iterable[str] | None, exclude: str | Iterable[str] | None) -> "Patterns":
        return cls(_compile("include", include), _compile("exclude", exclude))

    def excludes(self, url: str) -> bool:
        return bool(self.exclude and self.exclude.search(url))

    def allows(self, url: str) -> bool:
        """Tell whether a page may be fetched at all, if only as a sibling."""
        return not self.excludes(url) and (self.folders is None or self.folders.holds(url))

    def admits(self, url: str) -> bool:
        return self.allows(url) and (self.include is None or bool(self.include.search(url)))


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
