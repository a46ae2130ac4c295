"""Chooses where a page shows its own author and date, by its type and by its layout."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from crawler.core.content.selection import Selection
from crawler.core.content.types.shaping import LISTS
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.layout.template.spots import read_spots
from crawler.core.metadata.byline import Byline
from crawler.core.values.authors import shown_names
from crawler.core.values.dates import DayFirst, find_dates

# A listing's own byline is among so many blocks after its headline. Later ones are its entries'.
_ABOVE_LIST = 2


class ShownMetadata:
    """A thread has those of its first post. Any page has them where its layout's others do, or in a byline."""

    def __init__(
        self, document: Document, selection: Selection, day_first: DayFirst, akin: Sequence[Fingerprint]
    ) -> None:
        self._document, self._day_first, self._akin = document, day_first, akin
        self._post, self._is_list = next(iter(selection.posts), None), selection.page_type in LISTS
        kept, top = [document.blocks[index] for index in selection.kept], selection.headline
        self._byline = Byline(document, kept, top, day_first)
        if self._is_list:
            near = range(0) if top is None else range(top + 1, top + 1 + _ABOVE_LIST)
            self._byline.lines = [block for block in self._byline.lines if block.index in near]

    @property
    def lines(self) -> list[Block]:
        """The blocks in which a value is looked for, to give its source."""
        signed = self._post.byline if self._post else []
        return [*(self._document.blocks[index] for index in signed), *self._byline.lines]

    def authors(self) -> list[str]:
        if self._post and self._post.author:
            return [self._post.author]
        found = self._byline.authors()
        placed = next(filter(None, map(shown_names, self._in_place("author"))), [])
        return found if not placed or placed[0] in found else placed

    @cached_property
    def published(self) -> str | None:
        if self._post and self._post.published:
            return self._post.published
        placed = (date.value for text in self._in_place("published") for date in find_dates(text, self._day_first))
        return next(placed, None) or self._byline.dates.get("published")

    def modified(self) -> str | None:
        return self._byline.dates.get("modified")

    def only_date(self) -> str | None:
        """An update that heads the text is given as the page's date. One in a footer is only that of a change."""
        return self._byline.dates.get("dateline") or (None if self._is_list else self._byline.stray_date())

    def _in_place(self, field: str) -> Iterator[str]:
        spots = () if self._is_list else [sibling.spots.get(field) for sibling in self._akin]
        return (shown.text for shown in read_spots(self._document, spots))
