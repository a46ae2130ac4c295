"""Sorts a folder's pages into the layouts that their records name, and finds the selectors that tell those apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlsplit

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.skeleton import Skeleton, skeleton_of
from crawler.core.layout.template.choice import NEAR_LAYOUT, SAME_LAYOUT, likeness
from crawler.store.replay import Record
from crawler.tools.rules.propose import by_class

# A page is held against so many of a layout's first pages.
_MODELS = 4
# A host with more layouts than this has pages that are each of their own make. For a rule, they join the nearest.
_MAX_LAYOUTS = 200
# A layout with fewer pages than this is likely a variant of a near one, such as a product that is sold out.
_FEW_PAGES = 4
# A layout's selectors are counted on so many of its pages.
_COUNTED = 50
# A condition must hold on this share of a layout's pages. So many conditions are enough to tell one from the others.
_RELIABLE, _CONDITIONS = 0.9, 4


@dataclass(eq=False)
class Layout:
    host: str
    name: str
    urls: list[str] = field(default_factory=list)
    skeletons: list[Skeleton] = field(default_factory=list, repr=False)
    #: For each of its first pages, the simple selectors that match on it.
    selectors: list[set[str]] = field(default_factory=list, repr=False)

    def usual_selectors(self, share: float) -> set[str]:
        counts = Counter(selector for page in self.selectors for selector in page)
        return {selector for selector, count in counts.items() if count >= share * len(self.selectors)}


class Binding(NamedTuple):
    """The selectors that a page must match for a layout's rules to hold on it, and those that it must not."""

    when: list[str]
    unless: list[str]

    def holds(self, selectors: set[str]) -> bool:
        return selectors.issuperset(self.when) and selectors.isdisjoint(self.unless)


def all_selectors(document: Document) -> set[str]:
    return {selector for element in document.elements for selector in by_class(element)}


def host_of(url: str) -> str:
    """Name a page's site as a profile does: by its host and port. A saved page may have none."""
    return urlsplit(url).netloc.rpartition("@")[2].lower().removeprefix("www.")


def some(urls: Sequence[str], count: int) -> list[str]:
    """Choose pages evenly from all folders, and the same ones each time."""
    ordered = sorted(urls)
    return ordered if len(ordered) <= count else [ordered[i * len(ordered) // count] for i in range(count)]


def layout_name(record: Record) -> str | None:
    """A document has none, and nor has a page of a profile with no ``template`` step."""
    name: str | None = (record.get("template") or {}).get("layout")
    return name


class PageTraits(NamedTuple):
    """All that it takes to sort a page into a layout."""

    url: str
    layout: str | None
    skeleton: Skeleton
    selectors: set[str]

    @classmethod
    def of(cls, record: Record, document: Document) -> "PageTraits":
        return cls(record["url"], layout_name(record), skeleton_of(document.parsed), all_selectors(document))


def sort_into_layouts(pages: Iterable[tuple[Record, Document]]) -> list[Layout]:
    return layouts_of(PageTraits.of(record, document) for record, document in pages)


def layouts_of(pages: Iterable[PageTraits]) -> list[Layout]:
    """Give the largest layout first. A page whose record names none goes with its like, or else names a new one."""
    hosts = defaultdict[str, dict[str, Layout]](dict)
    for url, name, skeleton, selectors in pages:
        layouts = hosts[host_of(url)]
        if not name:
            name = like.name if (like := _nearest(skeleton, layouts.values(), SAME_LAYOUT)) else url
        layout = layouts.setdefault(name, Layout(host_of(url), name))
        layout.urls.append(url)
        if len(layout.skeletons) < _MODELS:
            layout.skeletons.append(skeleton)
        if len(layout.selectors) < _COUNTED:
            layout.selectors.append(selectors)
    return sorted((one for layouts in hosts.values() for one in layouts.values()), key=lambda one: -len(one.urls))


def with_variants(layouts: Iterable[Layout]) -> list[Layout]:
    """Give what a rule is to reach: each layout with the tiny ones that are near it. Both lists go by size."""
    hosts = defaultdict[str, list[Layout]](list)
    for layout in layouts:
        least = NEAR_LAYOUT if len(layout.urls) < _FEW_PAGES else SAME_LAYOUT
        if larger := _nearest(layout.skeletons[0], hosts[layout.host], least):
            larger.urls += layout.urls
            larger.selectors += layout.selectors
        else:
            hosts[layout.host].append(replace(layout, urls=layout.urls[:], selectors=layout.selectors[:]))
    return sorted(chain.from_iterable(hosts.values()), key=lambda layout: -len(layout.urls))


def _nearest(skeleton: Skeleton, layouts: Collection[Layout], least: float) -> Layout | None:
    shares = {layout: max(likeness(skeleton, layout.skeletons)) for layout in layouts}
    nearest = max(shares, key=shares.__getitem__, default=None)
    return nearest if nearest and (shares[nearest] >= least or len(layouts) >= _MAX_LAYOUTS) else None


def binding_of(layout: Layout, examples: list[Document], layouts: list[Layout]) -> Binding:
    """Tell a layout, with these pages of it, from the others of its site."""
    shown = list(map(all_selectors, examples))
    strangers = [page for one in layouts if one is not layout and one.host == layout.host for page in one.selectors]
    had = layout.usual_selectors(_RELIABLE).intersection(*shown)
    lacked = set().union(*strangers) - layout.usual_selectors(1 - _RELIABLE).union(*shown)
    chosen = Binding([], [])
    for _ in range(_CONDITIONS):
        present = Counter(name for page in strangers for name in page)
        options = [(len(strangers) - present[name], True, name) for name in had]
        options += [(present[name], False, name) for name in lacked]
        count, is_needed, name = min(options, key=_rank, default=(0, True, ""))
        if not count:
            break
        chosen[not is_needed].append(name)
        strangers = [page for page in strangers if (name in page) == is_needed]
    return chosen


def _rank(option: tuple[int, bool, str]) -> tuple[object, ...]:
    count, is_needed, name = option
    return (
        -count,
        not is_needed,
        re.split("[.#]", name)[0] not in tags.BLOCK,
        bool(re.search(r"\d", name)),
        not name.startswith("body"),
        len(name),
        name,
    )
