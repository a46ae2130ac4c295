"""Chooses where a page shows its own author and date, by its type and by its layout."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from crawler.core.content.selection import Selection
from crawler.core.content.types.shaping import LISTS
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.layout.template.spots import read_spots
from crawler.core.metadata.credits import Credits
from crawler.core.values.authors import may_be_person, shown_names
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
        self._is_article = selection.page_type == "article"
        # There, what is marked as an author is more often a shop, a reviewer or a function.
        self._is_impersonal = selection.page_type in ("product", "documentation")
        kept, top = [document.blocks[index] for index in selection.kept], selection.headline
        self.byline = Credits(document, kept, top, day_first)
        if self._is_list:
            near = range(0) if top is None else range(top + 1, top + 1 + _ABOVE_LIST)
            self.byline.lines = [block for block in self.byline.lines if block.index in near]

    @property
    def lines(self) -> list[Block]:
        """The blocks in which a value is looked for, to give its source."""
        signed = self._post.byline if self._post else []
        return [*(self._document.blocks[index] for index in signed), *self.byline.lines, *self.outskirts]

    @cached_property
    def outskirts(self) -> list[Block]:
        return self.byline.outskirts if self._is_article else []

    @cached_property
    def authors(self) -> list[str]:
        if self._post and self._post.author:
            return [self._post.author]
        found = self.byline.authors()
        if self._is_impersonal and found and not may_be_person(found[0]):
            found = []
        placed = self.placed_authors
        return found if not placed or placed[0] in found else placed

    @cached_property
    def placed_authors(self) -> list[str]:
        return next(filter(None, map(shown_names, self._in_place("author"))), [])

    def headline_date(self) -> str | None:
        return self.byline.headline_date() if self._is_article else None

    @cached_property
    def published(self) -> str | None:
        if self._post and self._post.published:
            return self._post.published
        placed = (date.value for text in self._in_place("published") for date in find_dates(text, self._day_first))
        return next(placed, None) or self.byline.dates.get("published")

    def modified(self) -> str | None:
        return self.byline.dates.get("modified")

    def only_date(self) -> str | None:
        """An update that heads the text is given as the page's date. One in a footer is only that of a change."""
        labelled = self.byline.labelled_date() if self._is_article else None
        return labelled or self.byline.dates.get("dateline") or (None if self._is_list else self.byline.stray_date())

    def _in_place(self, field: str) -> Iterator[str]:
        spots = () if self._is_list else [sibling.spots.get(field) for sibling in self._akin]
        return (shown.text for shown in read_spots(self._document, spots))
