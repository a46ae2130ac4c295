"""The content as a reader view shows it. The steps that write parts of it share one view of a page."""

from collections import defaultdict
from collections.abc import Container as Collection
from functools import cached_property
from weakref import WeakKeyDictionary

from crawler.core.dom import tags
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.passage import Passage
from crawler.core.extract.content.selection import Selection
from crawler.core.extract.reader.embeds import EMBED_TAGS, Embed, find_embeds
from crawler.core.extract.reader.extent import Extent
from crawler.core.extract.reader.formulas import Formula, find_formulas, is_formula_image
from crawler.core.extract.reader.images import IMAGE_TAGS, Image, find_images
from crawler.core.extract.reader.inline import InlineReader
from crawler.core.extract.reader.outline import Container, Outline, Paragraph, heading_level, read_code
from crawler.core.extract.reader.tables import Table, data_table
from crawler.core.extract.urls import Resolver

_FORMULA_TAGS = frozenset({"img", "math", "script"})
_MEDIA_TAGS = EMBED_TAGS | IMAGE_TAGS | _FORMULA_TAGS | {"table"}
_views: WeakKeyDictionary[Passage, "ReaderView"] = WeakKeyDictionary()


def view_of(passage: Passage, url: str | None, selection: Selection | None) -> "ReaderView":
    if passage not in _views:
        _views[passage] = ReaderView(passage, url, selection.headline if selection else None)
    return _views[passage]


class ReaderView:
    """Each part is worked out when it is first asked for."""

    def __init__(self, passage: Passage, url: str | None, headline: int | None) -> None:
        self._document, self._blocks, self._headline = passage.document, passage.blocks, headline
        self._resolve = Resolver(self._document, url)
        self._extent = Extent(self._document, self._blocks, headline)
        self._media = [element for element in self._extent.span() if element.tag in _MEDIA_TAGS]

    @cached_property
    def images(self) -> list[Image]:
        elements = [element for element in self._near(IMAGE_TAGS) if not is_formula_image(element)]
        return find_images(self._document, elements, self._extent, self._resolve)

    @cached_property
    def embeds(self) -> list[Embed]:
        return find_embeds(self._document, self._near(EMBED_TAGS), self._extent, self._resolve)

    @cached_property
    def tables(self) -> list[Table]:
        """The data tables that hold some of the text."""
        elements = (e for e in self._near({"table"}) if self._extent.has_text(e.first_block, e.end_block))
        return [table for element in elements if (table := data_table(self._document, element))]

    def outline(self, title: str | None) -> Container:
        """Give the content under its title, unless the text has the headline already."""
        if not title or any(block.index == self._headline for block in self._blocks):
            return self._body
        return Container("", children=[Paragraph([title], 1), *self._body.children])

    @cached_property
    def _formulas(self) -> list[Formula]:
        return find_formulas(self._document, self._near(_FORMULA_TAGS))

    @cached_property
    def _body(self) -> Container:
        outline, reader = Outline({table.element: table for table in self.tables}), InlineReader(self._resolve)
        media: list[Image | Embed | Formula] = [*self.images, *self.embeds]
        inline = defaultdict[int, list[Formula]](list)
        for formula in self._formulas:
            if block := self._block_around(formula.element):
                inline[block.index].append(formula)
            elif self._extent.holds(formula.element):
                media.append(formula)
        # Media in the middle of a block come after it.
        media.sort(key=lambda leaf: -leaf.element.index)
        for block in self._blocks:
            while media and media[-1].element.index <= block.texts[0].anchor:
                outline.add(media[-1], media.pop().element)
            if block.kind == "code":
                outline.add(read_code(self._document, block), block.element)
            else:
                level = heading_level(block) if block.kind == "heading" else 0
                outline.add(Paragraph(reader.read(block, inline.get(block.index, ())), level), block.element)
        for leaf in reversed(media):
            outline.add(leaf, leaf.element)
        return outline.root

    def _block_around(self, element: Element) -> Block | None:
        """Find the block in whose line an inline element stands."""
        box = next((ancestor for ancestor in element.ancestors() if ancestor.tag in tags.BLOCK), None)
        following = self._document.blocks[element.first_block : element.first_block + 1]
        return following[0] if following and following[0].element is box else None

    def _near(self, names: Collection[str]) -> list[Element]:
        return [element for element in self._media if element.tag in names and self._extent.is_near(element)]
