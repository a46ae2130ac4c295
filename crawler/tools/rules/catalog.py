"""Sorts a folder's pages into layouts by their skeletons, as a crawl does for siblings, and names each layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.layout.template.choice import SAME_LAYOUT, likeness
from crawler.core.layout.template.places import Skeleton, places_of
from crawler.tools.rules.propose import by_class

# A page is held against so many of a layout's first pages.
_MODELS = 4
# A host with more layouts than this has pages that are each of their own make. They join the nearest.
_MAX_LAYOUTS = 200
# Pages are no layout of their own if they are this near to a larger one, and are fewer than this or in its folder.
_FEW_PAGES, _NEAR = 4, 0.55
# A layout's names are counted on so many of its pages.
_COUNTED = 50
# The share of a layout's pages that its name's folder must hold, and that must have a name for it to be the layout's.
_MOST = 0.8
# A condition must hold on this share of a layout's pages. So many conditions are enough to tell one from the others.
_RELIABLE, _CONDITIONS = 0.9, 4


@dataclass(eq=False)
class Layout:
    host: str
    urls: list[str] = field(default_factory=list)
    name: str = ""
    skeletons: list[Skeleton] = field(default_factory=list, repr=False)
    #: For each of its first pages, the simple selectors that match on it.
    selectors: list[set[str]] = field(default_factory=list, repr=False)

    def usual_selectors(self, share: float = _MOST) -> set[str]:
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


def sort_into_layouts(pages: Iterable[tuple[str, Document]]) -> list[Layout]:
    """Give the largest layout first."""
    hosts = defaultdict[str, list[Layout]](list)
    for url, document in pages:
        layouts, skeleton = hosts[host_of(url)], places_of(document).skeleton
        layout = _nearest(skeleton, layouts, SAME_LAYOUT if len(layouts) < _MAX_LAYOUTS else 0)
        if layout is None:
            layouts.append(layout := Layout(host_of(url)))
        layout.urls.append(url)
        if len(layout.skeletons) < _MODELS:
            layout.skeletons.append(skeleton)
        if len(layout.selectors) < _COUNTED:
            layout.selectors.append(all_selectors(document))
    found = [layout for layouts in hosts.values() for layout in named(_merged(layouts))]
    return sorted(found, key=lambda layout: -len(layout.urls))


def _nearest(skeleton: Skeleton, layouts: list[Layout], least: float) -> Layout | None:
    shares = [max(likeness(skeleton, layout.skeletons)) for layout in layouts]
    return layouts[shares.index(max(shares))] if shares and max(shares) >= least else None


def _merged(layouts: list[Layout]) -> list[Layout]:
    merged, folders = list[Layout](), {layout: _folder(layout) for layout in layouts}
    for layout in sorted(layouts, key=lambda layout: -len(layout.urls)):
        is_few = len(layout.urls) < _FEW_PAGES
        path = unquote(urlsplit(layout.urls[0]).path)
        beside = [other for other in merged if folders[other] != "/" and path.startswith(folders[other])]
        skeleton = layout.skeletons[0]
        if larger := _nearest(skeleton, merged, _NEAR if is_few else SAME_LAYOUT) or _nearest(skeleton, beside, _NEAR):
            larger.urls += layout.urls
            larger.selectors += layout.selectors
        else:
            merged.append(layout)
    return merged


def named(layouts: list[Layout]) -> list[Layout]:
    """A name is where the pages are. Where that is not enough, a class that only this layout has is added."""
    folders = {
        one: one.host + (f"{_folder(one)}*" if len(one.urls) > 1 else unquote(urlsplit(one.urls[0]).path))
        for one in layouts
    }
    counts, taken = Counter(folders.values()), Counter[str]()
    spread = Counter(selector for layout in layouts for selector in layout.usual_selectors(1 - _MOST))
    for layout, name in folders.items():
        own = [one for one in layout.usual_selectors() if spread[one] == 1 and not re.search(r"\d", one)]
        if own and len(layouts) > 1 and (counts[name] > 1 or name.endswith(f"{layout.host}/*")):
            telling = min(own, key=lambda one: (not one.startswith(("body", "main", "article")), len(one), one))
            name += f" ({re.split('[.#]', telling)[1]})"
        taken[name] += 1
        layout.name = name if taken[name] == 1 else f"{name} {taken[name]}"
    return layouts


def _folder(layout: Layout) -> str:
    """Find the deepest folder that holds most of a layout's pages."""
    paths = [unquote(urlsplit(url).path) for url in some(layout.urls, _COUNTED)]
    folders = Counter(path[: slash.end()] for path in paths for slash in re.finditer("/", path))
    return max((folder for folder, count in folders.items() if count >= _MOST * len(paths)), key=len, default="/")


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
