"""Finds the runs of consecutive siblings that share a template."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.groups import tables
from crawler.core.structure.groups.model import Group, Record

# A list is interrupted by an advertisement or two. After more than that, it is another list.
_MAX_GAP = 2
# A record of more siblings than this is a section of an article.
_MAX_SIBLINGS = 6
# The share of records that must have the same siblings. The rest have optional ones.
_REGULAR = 0.6
# Siblings are compared with this many earlier templates, which keeps unlike siblings linear.
_MEMORY = 8
# So many records of several siblings in a row are no chance, whatever else their parent holds.
_NO_CHANCE = 5
# With fewer pieces of text, mining an element is quicker than asking whether to skip it.
_WORTH_ASKING = 6

_NO_RECORDS_INSIDE = tags.PREFORMATTED | tags.HEADINGS | tags.CODE | {"select", "svg", "button"}
_LISTS = frozenset({"ul", "ol", "tbody"})
_LINES = frozenset({"p", "span", "a"})
_NO_LEAD = tags.PREFORMATTED | {"blockquote", "ul", "ol"}


def find_runs(visible: VisibleText, shapes: Shapes, skip: Callable[[Element], bool]) -> Iterator[Group]:
    """Yield every run, a parent's before those inside it. Their fields are not aligned yet."""
    stack = [visible.document.root]
    while stack:
        parent = stack.pop()
        if (pieces := visible.pieces(parent)) < 2 or (pieces >= _WORTH_ASKING and skip(parent)):
            continue
        children = visible.children(parent)
        stack += [c for c in reversed(children) if c.end - c.index > 2 and c.tag not in _NO_RECORDS_INSIDE]
        if len(children) < 2:
            continue
        if parent.tag == "dl" and children[0].tag == "dt":
            yield from _definitions(parent, children, visible)
        elif children[0].tag == "tr":
            header, rows = tables.split_header(parent, children, visible)
            for run in _runs(parent, rows, tables.row_templates(rows, visible, shapes), visible):
                run.header = header
                yield run
        elif pieces == len(children) and _are_single_values(parent, children):
            if parent.tag in _LISTS:  # It is no group, but it shows that what holds it is a mere container.
                yield Group(parent, [record_of([child], visible) for child in children])
        elif parent.tag != "p" or "\n" in visible.text[slice(*visible.span(parent))]:
            yield from _runs(parent, children, templates(children, shapes), visible)


def _are_single_values(parent: Element, children: list[Element]) -> bool:
    """Tell whether children with one piece of text each are all of one kind, and have no picture beside it."""
    first = children[0]
    if any(child.tag != first.tag or (child.classes != first.classes and child.tag != "li") for child in children):
        return False
    return not parent.holds("img")


def templates(siblings: Sequence[Element], shapes: Shapes) -> list[int]:
    """Number the siblings, so that those of one template have one number."""
    known: dict[int, tuple[Element, Element]] = {}
    numbers = []
    for position, sibling in enumerate(siblings):
        for number, (first, latest) in reversed(known.items()):
            if shapes.alike(latest, sibling) or (first is not latest and shapes.alike(first, sibling)):
                del known[number]
                break
        else:
            number, first = position, sibling
            if len(known) == _MEMORY:
                del known[next(iter(known))]
        known[number] = first, sibling
        numbers.append(number)
    return numbers


def _definitions(parent: Element, children: list[Element], visible: VisibleText) -> Iterator[Group]:
    leads = [i for i, child in enumerate(children) if child.tag == "dt" and (not i or children[i - 1].tag != "dt")]
    if len(leads) > 1:
        yield Group(parent, [record_of(children[a:b], visible) for a, b in pairwise([*leads, len(children)])])


def _runs(parent: Element, siblings: list[Element], kinds: Sequence[Hashable], visible: VisibleText) -> Iterator[Group]:
    places: dict[Hashable, list[int]] = {}
    for position, kind in enumerate(kinds):
        places.setdefault(kind, []).append(position)
    repeated = [positions for positions in places.values() if len(positions) > 1]
    taken = set[int]()
    for positions in repeated:
        for leads in _split([p for p in positions if p not in taken], _MAX_SIBLINGS):
            if stretches := _stretches(leads, kinds, siblings):
                taken.update(range(stretches[0][0], stretches[-1][1]))
                yield Group(parent, [record_of(siblings[a:b], visible) for a, b in stretches])
    for positions in repeated:
        free = [p for p in positions if p not in taken]
        for run in [free] if parent.tag in _LISTS else _split(free, _MAX_GAP + 1, siblings):
            if len(run) > 1:
                yield Group(parent, _with_loose_text(parent, run, siblings, visible))


def _split(positions: list[int], reach: int, siblings: Sequence[Element] = ()) -> Iterator[list[int]]:
    """Cut where two positions are far apart, or where a heading among ``siblings`` starts another list."""
    first = 0
    for number, (a, b) in enumerate(pairwise(positions), 1):
        if b - a > reach or (b - a > 1 and any(_is_heading(between) for between in siblings[a + 1 : b])):
            yield positions[first:number]
            first = number
    yield positions[first:]


def _is_heading(element: Element) -> bool:
    return element.tag in tags.HEADINGS or element.tag == "header"


def _stretches(leads: list[int], kinds: Sequence[Hashable], siblings: list[Element]) -> list[tuple[int, int]]:
    """Read each lead as the start of a record of several siblings. Give nothing if they are not regular."""
    if len(leads) < 2 or leads[-1] - leads[0] < len(leads) or siblings[leads[0]].tag in _NO_LEAD:
        return []
    orders = [tuple(kinds[a:b]) for a, b in pairwise(leads)]
    members = {kind for kind, count in Counter(k for o in orders for k in set(o)).items() if 3 * count >= len(orders)}
    end, limit = leads[-1] + 1, min(len(kinds), leads[-1] + max(map(len, orders)))
    while end < limit and kinds[end] in members and kinds[end] != kinds[leads[0]]:
        end += 1
    orders.append(tuple(kinds[leads[-1] : end]))
    usual, count = Counter(orders).most_common(1)[0]
    followers = siblings[(first := leads[orders.index(usual)]) + 1 : first + len(usual)]
    if len(set(usual)) == len(usual):
        regular = sum(len(set(order)) == len(order) > 1 and order[1] in members for order in orders)
    else:
        # A heading and its several cards are a list under a heading. Only lines of text repeat within a record.
        regular = count if all(sibling.tag in _LINES for sibling in followers) else 0
    if regular < max(2, _REGULAR * len(orders)):
        return []
    # An article has headings and paragraphs in turn here and there, by chance.
    if len(leads) < _NO_CHANCE and end - leads[0] < _REGULAR * len(kinds):
        return []
    return list(pairwise([*leads, end]))


def _with_loose_text(parent: Element, run: list[int], siblings: list[Element], visible: VisibleText) -> list[Record]:
    """Make a record of each sibling. One that starts a line takes the bare text after it, as old pages write lists."""
    records = [record_of(siblings[position : position + 1], visible) for position in run]
    text = visible.text
    if siblings[run[0]].tag not in tags.BLOCK and all(text[r.start - 1 : r.start] in "\n" for r in records):
        for position, record in zip(run, records, strict=True):
            following = siblings[position + 1 : position + 2]
            limit = visible.span(following[0])[0] if following else visible.span(parent)[1]
            record.end += len(text[record.end : limit].rstrip())
    return records


def record_of(elements: list[Element], visible: VisibleText) -> Record:
    start, end = visible.span(elements[0])
    return Record(elements, start, end if len(elements) == 1 else visible.span(elements[-1])[1])
