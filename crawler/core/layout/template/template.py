"""What a layout's first pages, and one page of each of some other layouts, have in each place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from crawler.core.arrays import Floats, Ints, running
from crawler.core.dom.document import Document
from crawler.core.dom.pieces import Piece
from crawler.core.layout.template.choice import SAME_LAYOUT, SIBLINGS, likeness
from crawler.core.layout.template.copies import without_copies
from crawler.core.layout.template.fingerprint import PLACED, TEXT, Fingerprint, fingerprint
from crawler.core.layout.template.places import PlaceTable
from crawler.core.layout.template.tally import Tally, by_row

# A highlighted menu item or a changed date is less than a tenth of the menu or the footer around it.
DEFAULT_THRESHOLD = 0.9
#: From so many pages on, a layout is known: its furniture is passed by, and its template alone may judge a page.
KNOWN_LAYOUT = 4
# With fewer pages of its own layout, a page is held against the nearest of other layouts as well.
_ENOUGH_AKIN = 2
# A crawl works on a few hosts at a time, and each has a few layouts that most of its pages use.
_KEPT_TEMPLATES = 64

#: The columns of ``Template.texts``: on how many pages of the layout a text stands, and on how many others.
IN_LAYOUT, ELSEWHERE = range(2)
#: Two columns of ``Template.places``: the share of the layout's pages that have the place, and of its text that the
#: model takes for content on each page alone.
PRESENT, BELIEVED = 0, 8


@dataclass(frozen=True)
class Template:
    """It depends on nothing but its pages, so it is worked out once for all pages that have the same siblings."""

    #: The layout's pages, filled up with the nearest ones if they are too few.
    pages: tuple[Fingerprint, ...] = ()
    #: How many of those truly have the layout. They come first.
    akin_count: int = 0
    #: Pages of other layouts, which show what the whole site has in common.
    others: tuple[Fingerprint, ...] = ()
    #: The share of a subtree's text that must be shared for all of it to be subtracted.
    threshold: float = DEFAULT_THRESHOLD

    @property
    def akin(self) -> tuple[Fingerprint, ...]:
        return self.pages[: self.akin_count]

    @property
    def siblings(self) -> tuple[Fingerprint, ...]:
        return self.pages + self.others

    def shared(self, page: Fingerprint) -> Ints:
        """Count, for each block, the layout's pages that have its text: in its place, or moved with a neighbour."""
        if not self.pages:
            return np.zeros(page.keys.shape[1], np.intp)
        anywhere, in_place = self.texts[by_row(page.keys[: PLACED + 1])][..., IN_LAYOUT].astype(np.intp)
        beside = np.maximum(np.append(anywhere[1:], 0), np.append(0, anywhere[:-1]))
        counts: Ints = np.maximum(in_place, np.minimum(anywhere, beside))
        return counts

    def has_in_place(self, page: Fingerprint) -> bool:
        """Tell whether any of a page's blocks stands in the same place on one of the layout's pages."""
        return bool(self.pages and self.texts[by_row(page.keys[: PLACED + 1])[PLACED]][:, IN_LAYOUT].any())

    def shared_in(self, document: Document) -> list[int]:
        """Do the same for the page that is being extracted. It is not fingerprinted if it has no sibling."""
        return self.shared(fingerprint(document, whole=True)).tolist() if self.pages else [0] * len(document.blocks)

    @cached_property
    def texts(self) -> Tally:
        """By each of the keys that a fingerprint has for a block."""
        keys = [page.distinct_keys for page in self.siblings]
        is_other = np.repeat(np.arange(len(keys)) >= len(self.pages), list(map(len, keys)))
        return Tally.of(np.concatenate(keys), np.eye(2, dtype=np.float32)[is_other * 1])

    @cached_property
    def holders(self) -> Tally:
        """By a place's tags alone: how many blocks the layout's pages have in that very box."""
        places = np.concatenate([page.keys[TEXT] ^ page.keys[PLACED] for page in self.pages]).astype(np.int64)
        return Tally.of(places, np.ones((len(places), 1), np.float32))

    @cached_property
    def places(self) -> Tally | None:
        """By each of the names of a box's place: what kind of text stands there. ``None`` if no page was judged."""
        ours = [self._in_places(page.places) for page in self.pages if page.places]
        theirs = [self._in_places(page.places) for page in self.others if page.places]
        if not ours:
            return None
        keys = np.concatenate([keys for keys, _ in ours + theirs])
        rows = [np.hstack([sums / len(ours), 0 * sums]) for _, sums in ours]
        rows += [np.hstack([0 * sums, sums / len(theirs)]) for _, sums in theirs]
        tally = Tally.of(keys, np.concatenate(rows))
        return Tally(tally.keys, _ratios(*np.split(tally.rows.T, 2)))

    @cached_property
    def facts(self) -> Floats:
        """The mean of what the layout's pages say of themselves as a whole."""
        mean: Floats = np.mean([page.places.facts for page in self.pages if page.places], 0)
        return mean

    def _in_places(self, table: PlaceTable) -> tuple[Ints, Floats]:
        """Add up one page's text by place."""
        size, link_share, belief, carded, priced, declared = table.values
        counts = self.texts[table.texts.astype(np.int64) + (TEXT << 32)].T
        varies = (1 - (counts[IN_LAYOUT] - 1) / max(len(self.pages) - 1, 1)).clip(0, 1)
        own, content = size * varies, size * varies * belief
        shares = [link_share, belief, carded, declared, varies, varies * belief, counts[ELSEWHERE] > 0]
        amounts = [np.ones_like(size), priced, own / (own.sum() + 1), content / (content.sum() + 1), size]
        before = running(np.array([*amounts, *(size * share for share in shares)]))
        in_boxes = np.vstack([np.ones(table.ranges.shape[1]), before[:, table.ranges[1]] - before[:, table.ranges[0]]])
        tally = Tally.of(by_row(table.names).ravel(), np.tile(in_boxes.T, (len(table.names), 1)))
        return tally.keys, np.hstack([np.ones((len(tally.keys), 1)), tally.rows[:-1]])


def _ratios(ours: Floats, theirs: Floats) -> Floats:
    """Turn the sums of ``_in_places`` into what a model can compare between sites. A missing place has zeros."""
    present, boxes, blocks, prices, own_share, content_share, size = ours[:7]
    per_page, per_size = 1 / (present + 1e-9), 1 / (size + 1e-9)
    linked, believed, carded, declared, varying, content, elsewhere = ours[7:] * per_size
    columns = [
        *(present, theirs[0], boxes * per_page, size / (blocks + 1e-9), prices / (boxes + 1e-9)),
        *(own_share * per_page, content_share * per_page, linked, believed, carded, declared, varying, content),
        *(elsewhere, theirs[8] / (theirs[6] + 1e-9)),
    ]
    # Rounded, so that a place where nothing varies has exactly that.
    return np.array(columns, np.float32).T.round(4).copy()


def template_for(
    page: Fingerprint,
    siblings: Sequence[Fingerprint],
    threshold: float = DEFAULT_THRESHOLD,
    omitted: Iterable[int] = (),
) -> Template:
    """Sort a page's siblings into those of its layout and the others. ``omitted`` are the texts of its furniture."""
    texts = {*page.texts, *omitted}
    usable = without_copies(page, texts, siblings) if texts else []
    shares = likeness(page.skeleton, (sibling.skeleton for sibling in usable))
    # A bare error page has nothing of the site's, and must not make it seem that all of that varies.
    rows = [row for row, one in enumerate(usable) if shares[row] >= SAME_LAYOUT or not texts.isdisjoint(one.texts)]
    nearest = [
        usable[row] for row in sorted(rows or range(len(usable)), key=lambda row: -min(shares[row], SAME_LAYOUT))
    ]
    if len(nearest) < len(siblings):
        # A record names only the siblings that are left, and they must give the same template again.
        return template_for(page, nearest, threshold, texts)
    akin = sum(share >= SAME_LAYOUT for share in shares)
    count = akin if akin >= _ENOUGH_AKIN else SIBLINGS
    return _known(Template(tuple(nearest[:count]), akin, tuple(nearest[count:]), threshold))


@lru_cache(_KEPT_TEMPLATES)
def furniture_of(akin: tuple[Fingerprint, ...]) -> frozenset[Piece]:
    """Give the boxes that all pages of a known layout have alike, and in which none of them has anything of use."""
    return (
        frozenset(akin[0].pieces).intersection(*(one.pieces for one in akin))
        if akin[KNOWN_LAYOUT - 1 :]
        else frozenset()
    )


@lru_cache(_KEPT_TEMPLATES)
def _known(template: Template) -> Template:
    return template
