"""Chooses a product's picture, and the lines of its content that describe it."""

from collections.abc import Collection, Container, Iterable, Sequence
from itertools import islice, takewhile

from crawler.core.dom.nodes import Block
from crawler.core.layout.template.fingerprint import digest
from crawler.core.render.images import find_images, is_large
from crawler.core.structure.products.area import Area
from crawler.core.structure.products.shown import names_price

# A gallery and its thumbnails have no more.
_MAX_PICTURES = 40
# A line that is no longer than this beside a price, a code or a brand is only there to give that.
_LABEL = 30


def picture(
    area: Area, declared: Sequence[str], shared: Iterable[str], siblings: Sequence[frozenset[int]]
) -> str | None:
    """``shared`` are for social media, and may be the shop's logo. What most siblings show belongs to the site."""
    if url := next(filter(None, map(area.resolve.web, declared)), None):
        return url
    document = area.document
    for box in (area.box, *islice(area.box.ancestors(), 2)):
        elements = [one for one in islice(document.descendants(box, "img"), _MAX_PICTURES) if area.is_own(one)]
        elements = [one for one in elements if not any(up.tag == "a" and area.leads_away(up) for up in one.ancestors())]
        images = [image.url for image in find_images(document, elements, None, area.resolve) if is_large(image)]
        if own := [url for url in images if 2 * sum(digest(url) in other for other in siblings) <= len(siblings)]:
            return own[0]
    return next((url for url in map(area.resolve.web, shared) if url and "logo" not in url.lower()), None)


def description(area: Area, specified: Container[int], facts: Collection[str]) -> str | None:
    """Leave out of the content what the other fields have, and the headings of that."""
    visible, priced = area.visible, dict[int, int]()
    for price in area.prices:
        index = visible.blocks[visible.block_at(price.start)].index
        priced[index] = priced.get(index, 0) + price.end - price.start
    lines, heading, start = list[str](), None, None
    for block in (area.document.blocks[index] for index in sorted(area.kept)):
        given = priced.get(block.index, 0) + sum(len(fact) for fact in facts if fact in block.text.lower())
        if block is area.headline_block or block.index in specified or not area.is_own(block.element):
            heading = None
        elif block.kind == "heading" and not given:
            heading = block.text if lines else None
        elif _describes(block, given, area):
            if start is None and len(block.text) > (_LABEL // 3 if block.kind == "item" else _LABEL):
                start = len(lines)
            lines += filter(None, (heading, block.text))
            heading = None
    # The short lines before the first long one are badges, ratings and sizes to choose.
    return "\n".join(lines[start:]) or None


def _describes(block: Block, given: int, area: Area) -> bool:
    """``given`` counts the characters that other fields have."""
    if given and len(block.text) - given <= max(_LABEL, 2 * given if block.kind != "item" else 0):
        return False
    around = takewhile(lambda box: not box.contains(area.box), (block.element, *islice(block.element.ancestors(), 3)))
    is_short = len(block.text) <= _LABEL
    if any(
        names_price(box.classes) or (is_short and box.matches("form, [role=tab], [role=tablist]")) for box in around
    ):
        return False
    return not (is_short and all(text.parent.matches("label, legend, label *, a[href^='#']") for text in block.texts))
