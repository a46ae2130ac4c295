"""Stops the relative links of a page that a server gives for every path, which would multiply without end."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from crawler.core.dom.parsed import Parsed
from crawler.core.urls.keys import Address
from crawler.store.outages.notice_digest import notice_digest

_NOT_RELATIVE = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:|[/?]|$)", re.I)
_DOTS = re.compile(r"^\s*(?:\.\.?/)*|\?.*", re.S)
# A site's mirror in a folder is a copy too, with pages of its own. A copy below that one is no mirror.
_GENERATIONS = 2
_REMEMBERED = 50_000


@dataclass(frozen=True, slots=True)
class RelativeLinks:
    """The links of a page that depend on its own URL."""

    #: The same for its copies.
    text: bytes
    keys: frozenset[str]
    #: Whether its URL ends in one of them, which would then lead on from there.
    loops: bool


def relative_links(parsed: Parsed, own: Address, links: Mapping[str, Address]) -> RelativeLinks | None:
    """``links`` are by their references. A server that writes a link below the page's URL makes it relative too."""
    others = {reference: link for reference, link in links.items() if link.key != own.key}
    relative = [reference for reference in others if not _NOT_RELATIVE.match(reference)]
    keys = {others[reference].key for reference in relative}
    if not (keys := keys | {link.key for link in others.values() if link.key.startswith(own.key)}):
        return None
    text = notice_digest(parsed.text)
    tails = tuple(f"/{tail}" for reference in relative if "/" in (tail := _DOTS.sub("", reference)))
    return RelativeLinks(text, frozenset(keys), own.key.partition("?")[0].endswith(tails))


class Copies:
    def __init__(self) -> None:
        #: How deep the paths are at which each page was seen.
        self._depths: dict[tuple[str, bytes], set[int]] = {}

    def dead_ends(self, own: Address, links: RelativeLinks | None) -> frozenset[str]:
        """Note a page, and give the keys of the links that are not to be followed from it."""
        if links is None:
            return frozenset()
        if len(self._depths) > _REMEMBERED:
            self._depths.clear()
        depths = self._depths.setdefault((own.host, links.text), set())
        depths.add(depth := own.key.count("/"))
        generation = sum(other < depth for other in depths)
        if generation and links.loops:
            return links.keys
        return frozenset(key for key in links.keys if generation >= _GENERATIONS and key.count("/") > depth)
