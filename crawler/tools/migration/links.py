"""Points a page's links and pictures at their paths in the new site."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from html import unescape
from urllib.parse import quote, unquote

from crawler.core.dom.document import Document
from crawler.tools.migration.origin import INDEXES, Asset, Origin
from crawler.tools.migration.paths import NewPaths, natural_path

_IGNORED = re.compile(r"^[\0- ]+|[\0- ]+$|[\t\n\r]")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.I)
_INERT_DATA = re.compile(r"data:(?:image|audio|video)/", re.I)
_TO_ANCHOR = re.compile(r"""href\s*=\s*(?:"[^"#<>]+#([^"<>]+)|'[^'#<>]+#([^'<>]+)|[^\s"'#<>]+#([^\s<>]+))""", re.I)
# Browsers give up after about as many.
_MAX_REDIRECTS = 20


def anchors_linked(source: str) -> Iterator[str]:
    """Yield the anchors that a page's links name on other pages."""
    return (unquote(unescape("".join(groups))) for groups in _TO_ANCHOR.findall(source))


def as_url(path: str) -> str:
    return quote(path, "/!$&'()*+,;=@~")


class LinkMap:
    """Knows the new path of each URL. ``digests`` are the pages', and ``copy`` is given each asset that is linked."""

    def __init__(self, origin: Origin, digests: Mapping[str, int], copy: Callable[[str, Asset], None]) -> None:
        self.origin, self._copy = origin, copy
        self._own = {url: origin.key(url) or f"/{quote(url, '')}" for url in digests}
        # Two records may be of one key, as when a folder has been moved and read again.
        seen: set[str] = set()
        for number, (url, key) in enumerate(self._own.items()):
            self._own[url] = f"{key}?{number}" if key in seen else key
            seen.add(key)
        by_key = {key: digests[url] for url, key in self._own.items()}
        for url, key in self._own.items():
            # A crawl meets a folder's page under both of its names.
            twins = (key + index for index in INDEXES if key.endswith("/") and by_key.get(key + index) == digests[url])
            self._own[url] = next(twins, key)
        self.hosts = {key.partition("/")[0] for key in seen}
        self.new = NewPaths(with_host=len(self.hosts) > 1)
        self.new.add_pages(list(dict.fromkeys(self._own.values())))
        self.assets = 0
        self._absent: set[str] = set()

    def path_of(self, url: str) -> str:
        return self.new.paths[self._own[url]]

    def find(self, key: str | None) -> str | None:
        paths = self.new.paths
        for _ in range(_MAX_REDIRECTS):
            if key is None or key in self._absent:
                break
            folder, _, name = key.rpartition("/")
            forms = [key, f"{key}/", *(f"{key.removesuffix('/')}/{index}" for index in INDEXES)]
            if key in paths:
                return paths[key]
            if target := self.origin.redirect(key):
                key = target
            elif asset := self.origin.asset(key):
                self._copy(path := self.new.add_asset(key, asset.media_type), asset)
                self.assets += 1
                return path
            elif found := next((form for form in [*forms, *[f"{folder}/"] * (name in INDEXES)] if form in paths), None):
                return paths[found]
            else:
                self._absent.add(key)
        return None

    def redirects(self) -> dict[str, str]:
        """Map each old URL that the new site has elsewhere, from its path on, to the new path."""
        moved = {key: self.find(key) for key in self.origin.redirected() if key not in self.new.paths}
        moved |= {key: path for key, path in self.new.paths.items() if self.new.is_renamed(key)}
        several = len(self.hosts) > 1
        return {
            f"/{key if several else key.partition('/')[2]}": f"/{as_url(path)}"
            for key, path in sorted(moved.items())
            if path and key.partition("/")[0] in self.hosts and path != natural_path(key, with_host=several)
        }


class PageLinks:
    """Rewrites the references of one page, and notes those that lead nowhere."""

    def __init__(self, link_map: LinkMap, document: Document, url: str) -> None:
        self._atlas, self._base, self._path = link_map, url, link_map.path_of(url)
        if base := next((element.get("href") for element in document.find("base") if element.get("href")), None):
            with suppress(ValueError):
                self._base = link_map.origin.join(url, base.strip())
            # A saved copy often still names the server that it came from.
            if link_map.origin.base and link_map.origin.key(self._base) is None:
                self._base = url
        #: The anchors that the page links to on itself.
        self.anchors: set[str] = set()
        #: References into the site for which there is no page or file.
        self.missing: dict[str, None] = {}

    def rewrite(self, reference: str, *, is_link: bool = False) -> str | None:
        """Give the new reference, or ``None`` for one that would run a script."""
        reference = _IGNORED.sub("", reference)
        scheme = match[1].lower() if (match := _SCHEME.match(reference)) else ""
        if scheme in ("javascript", "vbscript") or (scheme == "data" and (is_link or not _INERT_DATA.match(reference))):
            return None
        location, mark, anchor = reference.partition("#")
        if scheme not in ("", "file", "http", "https") or not reference:
            return reference
        if not location:
            self.anchors.add(unquote(anchor))
            return reference
        origin = self._atlas.origin
        try:
            url = origin.join(self._base, location.replace("\\", "/"))
        except ValueError:
            return reference
        key = origin.key(url)
        if path := self._atlas.find(key):
            return as_url(posixpath.relpath(f"/{path}", posixpath.dirname(f"/{self._path}"))) + mark + anchor
        if key.partition("/")[0] in self._atlas.hosts if key else not scheme and not location.startswith("//"):
            self.missing[location] = None
        # What a crawl did not archive may still be on the old server.
        return reference if origin.base else url + mark + anchor

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Do not report what is missing meanwhile."""
        missing = dict(self.missing)
        yield
        self.missing = missing
