"""The content as a reader view shows it. The steps that write parts of it share one view of a page."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from crawler.core.content.marks.markup import around
from crawler.core.content.selection import Post, Selection
from crawler.core.dom.nodes import Block, Element
from crawler.core.dom.passage import Passage
from crawler.core.dom.readings import Reading
from crawler.core.dom.widgets import is_title
from crawler.core.render.embeds import EMBED_TAGS, Embed, find_embeds
from crawler.core.render.extent import Extent
from crawler.core.render.images import IMAGE_TAGS, Image, find_images
from crawler.core.render.inline import Call, Inline, InlineReader, Styled
from crawler.core.render.outline import Container, Outline, Paragraph, heading_level, read_code
from crawler.core.render.tables import Table, data_table
from crawler.core.urls.resolving import Resolver

# The picture of a formula, or the text of a heading, lies in at most so many wrappers.
_WRAPPERS = 3
_TABLE = Reading("tag", "table")
_views: WeakKeyDictionary[Passage, "ReaderView"] = WeakKeyDictionary()


def view_of(passage: Passage, url: str | None, selection: Selection | None) -> "ReaderView":
    if passage not in _views:
        _views[passage] = ReaderView(passage, url, *((selection.headline, selection.posts) if selection else (None,)))
    return _views[passage]


def _without_own_link(inline: Inline, heading: Block) -> list[Inline]:
    """A heading that links to itself does so only to offer its address."""
    if not isinstance(inline, Styled) or inline.tag != "a" or "#" not in inline.href:
        return [inline]
    fragment, parent = unquote(inline.href.partition("#")[2]), heading.texts[0].parent
    names = (element.get(key) for element in (parent, *islice(parent.ancestors(), _WRAPPERS)) for key in ("id", "name"))
    return inline.children if fragment and fragment in names else [inline]


def _heading_of(post: Post) -> Paragraph:
    day = post.published and post.published[:16].replace("T", " ")
    return Paragraph([" · ".join(filter(None, (post.author, day))) or "·"], 2)


class ReaderView:
    """Each part is worked out when it is first asked for."""

    def __init__(self, passage: Passage, url: str | None, headline: int | None, posts: Sequence[Post] = ()) -> None:
        self._posts = list(posts)
        self._document, self._blocks, self._headline = passage.document, passage.blocks, headline
        self._resolve = Resolver(self._document, url)
        self._extent = Extent(self._document, self._blocks, headline)

    @cached_property
    def images(self) -> list[Image]:
        elements = [element for element in self._near(IMAGE_TAGS) if not self._is_text(element)]
        return find_images(self._document, elements, self._extent, self._resolve)

    @cached_property
    def embeds(self) -> list[Embed]:
        return find_embeds(self._document, self._near(EMBED_TAGS), self._extent, self._resolve)

    @cached_property
    def tables(self) -> list[Table]:
        """The data tables that hold some of the text. One in a cell of another is only that cell's lines."""
        document, found = self._document, list[Table]()
        by_role = (element for element, reading in document.readings.items() if reading == _TABLE)
        for element in sorted([*self._near({"table"}), *by_role], key=lambda element: element.index):
            is_inner = bool(found) and found[-1].element.contains(element)
            if not is_inner and self._extent.has_text(element.first_block, element.end_block):
                found += filter(None, [data_table(document, element)])
        return found

    def outline(self, title: str | None) -> Container:
        """Give the content under its title, unless the text has the headline already."""
        if not title or any(block.index == self._headline for block in self._blocks):
            return self._body
        return Container("", children=[Paragraph([title], 1), *self._body.children])

    @cached_property
    def _notes(self) -> dict[Element, int]:
        """Number the notes that are in the text, in the order in which it calls them."""
        document, has_text = self._document, self._extent.has_text
        called = (note for block in self._blocks for _, mark in block.calls for note in document.notes_of(mark))
        kept = (note for note in dict.fromkeys(called) if has_text(note.first_block, note.end_block))
        return {note: number for number, note in enumerate(kept, 1)}

    @cached_property
    def _labels(self) -> dict[int, str]:
        """The page's own label of each note, by its first block. A note that starts with it would have two."""
        return {note.first_block: self._document.readings[note].text for note in self._notes}

    @cached_property
    def _body(self) -> Container:
        outline = Outline(self._document, {table.element: table for table in self.tables}, self._notes)
        reader = InlineReader(self._resolve)
        # Media in the middle of a block come after it.
        media: list[Image | Embed] = [*self.images, *self.embeds]
        media.sort(key=lambda leaf: -leaf.element.index)
        posts, bylines = self._posts[::-1], self._bylines()
        for block in self._blocks:
            if block.index in bylines:
                continue
            while posts and posts[-1].blocks.start <= block.index:
                while media and media[-1].element.first_block < posts[-1].blocks.start:
                    outline.add(media[-1], media.pop().element)
                post = posts.pop()
                outline.start_post(_heading_of(post), self._document.blocks[(post.byline or post.blocks)[0]].element)
            while media and media[-1].element.index <= block.texts[0].anchor:
                outline.add(media[-1], media.pop().element)
            leaf = read_code(self._document, block) if block.kind == "code" else self._paragraph(block, reader)
            outline.add(leaf, block.element)
        for medium in reversed(media):
            outline.add(medium, medium.element)
        return outline.root

    def _bylines(self) -> set[int]:
        """List the kept blocks for which a post's heading stands."""
        kept, found = {block.index for block in self._blocks} - {self._headline}, set[int]()
        for post in self._posts:
            if body := post.body(own := [index for index in post.blocks if index in kept]):
                found.update(set(own).difference(body))
        return found

    def _paragraph(self, block: Block, reader: InlineReader) -> Paragraph:
        inlines = reader.read(block, self._calls(block) if block.calls else ())
        if self._document.role_of(block.element) == "label":
            inlines = [block.text]  # Its link only switches the tab.
        if block.kind == "heading":
            inlines = [part for inline in inlines for part in _without_own_link(inline, block)]
            return Paragraph(inlines, heading_level(block))
        if block.index in self._labels and type(inlines[0]) is str:
            label = re.escape(self._labels[block.index])
            inlines[0] = re.sub(rf"^(?:\[{label}\]|{label}[.):]) (?=.)", "", inlines[0])
        if inlines == [block.text] and is_title(self._document, block):
            inlines = [Styled("strong", "", inlines)]
        return Paragraph(inlines)

    def _calls(self, block: Block) -> list[tuple[int, Call]]:
        notes = ((at, note) for at, mark in block.calls for note in self._document.notes_of(mark))
        return [(at, Call(self._notes[note])) for at, note in notes if note in self._notes]

    def _is_text(self, image: Element) -> bool:
        """Tell whether a picture is a formula, an emoji or a cell's value, which the text has already."""
        read = filter(None, map(self._document.readings.get, around(image, 1 + _WRAPPERS)))
        return any(reading.role in ("formula", "text") for reading in read)

    def _near(self, names: Collection[str]) -> list[Element]:
        return list(filter(self._extent.is_near, self._document.find(*names)))
