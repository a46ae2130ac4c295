"""Groups a site's pages by their frames, and derives each group's rules."""

from collections import Counter
from dataclasses import dataclass, field

from crawler.core.dom.nodes import Element
from crawler.tools.migration.derivation import derive
from crawler.tools.migration.frames.frame import Fitting, Frame, name_of
from crawler.tools.migration.frames.signature import whole_signature
from crawler.tools.migration.grouping import best_fit, find_frames, least_pages
from crawler.tools.migration.judged import JudgedPage, trail_of
from crawler.tools.migration.rules import Group, Rules
from crawler.tools.migration.site import Site
from crawler.tools.rules.catalog import some

# Frames are learned from this many pages. One that they miss is learned from the pages that are left over.
_LEARNED_FROM = 1500
_MAX_ROUNDS = 4
# Rules are derived from this many of a group's pages, whose trees are in memory together, or from this much HTML.
_SAMPLES = 40
_SAMPLE_LENGTH = 20_000_000
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class FoundGroup:
    group: Group
    urls: list[str]
    #: How many of its pages have each ``template.layout``.
    layouts: Counter[str]

    @property
    def examples(self) -> list[str]:
        return self.urls[:: max(1, len(self.urls) // _EXAMPLES)][:_EXAMPLES]


@dataclass(slots=True)
class Grouping:
    pages: int
    #: The largest first.
    groups: list[FoundGroup] = field(default_factory=list)
    #: How many pages have each whole signature.
    signatures: Counter[str] = field(default_factory=Counter)
    unmatched: list[str] = field(default_factory=list)

    @property
    def rules(self) -> Rules:
        return Rules([found.group for found in self.groups])


def find_groups(site: Site) -> Grouping:
    signatures: dict[str, tuple[str, str]] = {}
    members: dict[Frame, list[str]] = {}
    left, tried = site.urls, set[str]()
    for _ in range(_MAX_ROUNDS):
        chosen = some(left, _LEARNED_FROM)
        trails = [trail_of(old.judged) for old in site.pages(chosen)]
        tried.update(chosen)
        new = [frame for frame in find_frames(trails, len(site.urls)) if frame not in members]
        if signatures and not new:
            break
        left = _assign(site, left, new, members, signatures)
        if tried.issuperset(left):
            break
    # More specific frames may have taken nearly all of a frame's pages.
    least = least_pages(len(site.urls))
    if strays := [url for urls in members.values() if len(urls) < least for url in urls]:
        members = {frame: urls for frame, urls in members.items() if len(urls) >= least}
        left = left + _assign(site, strays, [], members, signatures)
    result = Grouping(
        len(site.urls), signatures=Counter(whole for whole, _ in signatures.values()), unmatched=sorted(left)
    )
    for frame, urls in sorted(members.items(), key=lambda item: -len(item[1])):
        if urls:
            group = Group(name_of(frame), frame, derive(_samples(site, frame, urls)))
            layouts = Counter(signatures[url][1] for url in urls if signatures[url][1])
            result.groups.append(FoundGroup(group, sorted(urls), layouts))
    return result


def _assign(
    site: Site,
    urls: list[str],
    new: list[Frame],
    members: dict[Frame, list[str]],
    signatures: dict[str, tuple[str, str]],
) -> list[str]:
    """Add each page to the group that fits it best, note its signature and layout, and give those that fit none."""
    members.update((frame, []) for frame in new)
    frames, grouped = list(members), set[str]()
    for old in site.pages(urls):
        url, document = old.record["url"], old.page.document
        signatures[url] = whole_signature(document), (old.record.get("template") or {}).get("layout", "")
        if (best := best_fit(old.judged, frames)) is not None:
            members[frames[best]].append(url)
            grouped.add(url)
    return [url for url in urls if url not in grouped]


def _samples(site: Site, frame: Frame, urls: list[str]) -> list[tuple[JudgedPage, Element]]:
    samples, length = list[tuple[JudgedPage, Element]](), 0
    for old in site.pages(some(urls, _SAMPLES)):
        if length < _SAMPLE_LENGTH and (fit := Fitting(old.page.document).fit(frame)):
            samples.append((old.judged, fit.window))
            length += len(old.page.source)
    return samples
