"""A page's signatures, which depend on nothing but the page."""

from hashlib import blake2b
from itertools import accumulate

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.layout.frames.frame import ANYTHING, MAX_PARTS, Frame, Level, name_of
from crawler.core.layout.frames.parts import CONTAINERS, LANDMARKS, Part, body_of, label_of, parts_of

# A link's text counts for this little when the way to the content is chosen, so that a menu loses to a short page.
_LINK_WEIGHT = 0.1
# The way leads on into a part that has more than this share of the text around it.
_MAJORITY = 0.5
# A part is a menu if this share of its text is in links.
_MENU = 0.5
# A side column has at least this many blocks, where a breadcrumb or a byline has one.
_COLUMN_BLOCKS = 3
# Inside the outer menus a layout has at most a column on either side, or a row above and below.
_MAX_INNER_PARTS = 3


def whole_signature(document: Document) -> str:
    """Digest all of the page's containers and their nesting, those in the content too."""
    digest, ends = blake2b(digest_size=4), list[int]()
    for element in document.elements:
        if element.tag in CONTAINERS:
            while ends and ends[-1] <= element.index:
                ends.pop()
            digest.update(f"{len(ends)}{label_of(document, element)} ".encode())
            ends.append(element.end)
    return digest.hexdigest()


def layout_signature(document: Document) -> str:
    """Digest only what surrounds the content."""
    return name_of(own_frame(document))


def own_frame(document: Document) -> Frame:
    """Follow the bulk of the text inwards. The frame ends at the last level that has a menu or a named part aside."""
    linked = [0, *accumulate([block.link_length for block in document.blocks])]
    total = [0, *accumulate([len(block.text) for block in document.blocks])]

    def sizes(element: Element) -> tuple[int, int]:
        first, end = element.first_block, element.end_block
        return total[end] - total[first], linked[end] - linked[first]

    def weight(element: Element) -> float:
        length, links = sizes(element)
        return length - links * (1 - _LINK_WEIGHT)

    def is_chrome(part: Part) -> bool:
        if part.element is None:
            return False
        length, links = sizes(part.element)
        return part.element.tag in LANDMARKS or links > _MENU * length or "#" in part.label

    window, levels, framed = body_of(document), list[Level](), 0
    while 0 < len(parts := parts_of(document, window, MAX_PARTS)) <= MAX_PARTS:
        weights = [weight(p.element) if p.element and p.element.tag not in LANDMARKS else 0 for p in parts]
        aside = sum(weight(p.element) for p in parts if p.element and p.element.tag in LANDMARKS)
        inner = parts[position := weights.index(max(weights))]
        beside = [part for part in parts if part is not inner]
        if inner.element is None or weights[position] <= _MAJORITY * (weight(window) - aside):
            break
        # Once the menus are passed, text or a row of parts is the author's, and so is all that lies further in.
        if framed and (len(parts) > _MAX_INNER_PARTS or not all(map(_is_column, beside))):
            break
        levels.append(Level.around(parts, position))
        window = inner.element
        if any(map(is_chrome, beside)):
            framed = len(levels)
    if framed:
        return tuple(levels[:framed])
    # The content has no element of its own. All that can be told is the container that comes before it.
    first = parts_of(document, body_of(document), 1)[:1]
    return (Level(tuple(part.label for part in first if part.element), ANYTHING, ()),)


def _is_column(part: Part) -> bool:
    if (element := part.element) is None:
        return False
    return element.tag != "div" or "#" in part.label or element.end_block - element.first_block >= _COLUMN_BLOCKS
