"""Settles runs that lie inside each other: grids wrapped in rows, and mere containers of lists."""

from collections.abc import Iterable

from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.groups.model import Group, Record
from crawler.core.structure.groups.runs import record_of
from crawler.core.structure.groups.tables import is_card

# The cards of a grid share at least half their parts. A row's unlike columns often share a class too.
_CARD_LIKENESS = 0.5
# A record is a container when a list inside it has this share of its text.
_CONTAINED = 0.7
# Rows of unequal width are still a grid if they are many and none has more cards than this. Longer ones are lists.
_WIDEST_ROW = 4
# What a container has beside its list: a heading, a count and a link to more.
_FRAME = 3

_LISTS = frozenset({"ul", "ol", "dl", "table"})


def settle(runs: Iterable[Group], visible: VisibleText, shapes: Shapes) -> list[Group]:
    """Give the runs whose records are items, the outermost first."""
    largest: dict[int, Group] = {}
    settled = []
    for run in reversed(list(runs)):
        rich = is_rich(run, visible)
        if rich and len(run.records[0].elements) == 1:
            run.records = _grid(run, visible, shapes) or run.records
        if rich and not _is_container(run, largest, visible):
            settled.append(run)
        if rich or run.parent.tag in _LISTS:
            element: Element | None = run.parent
            while element and (element.index not in largest or largest[element.index].length < run.length):
                largest[element.index], element = run, element.parent
    return settled[::-1]


def is_rich(run: Group, visible: VisibleText) -> bool:
    """Tell whether most records have more than one piece of text, or a picture beside it."""
    sample = run.records[:: len(run.records) // 16 + 1]
    return 2 * sum(_has_parts(record, visible) for record in sample) > len(sample)


def _has_parts(record: Record, visible: VisibleText) -> bool:
    first = record.elements[0]
    if visible.pieces_between(record.start, record.end) > 1:
        return True
    return first.end - first.index > 1 and first.holds("img")


def _grid(run: Group, visible: VisibleText, shapes: Shapes) -> list[Record]:
    """Give the cards of a grid whose rows are the run's records, or nothing if it is no grid."""
    rows = list[list[Element]]()
    for record in run.records:
        row, cards = record.elements[0], visible.children(record.elements[0])
        # The last row may hold one card, which must not be taken for a wrapper.
        while len(cards) == 1 and not (rows and shapes.alike(rows[0][0], cards[0])):
            row, cards = cards[0], visible.children(cards[0])
        if not cards or row.tag in _LISTS or (row.tag == "tbody" and row.parent is not run.parent):
            return []
        model = rows[0][0] if rows else cards[0]
        if sum(map(visible.pieces, cards)) < visible.pieces(record.elements[0]):
            return []
        if not all(shapes.alike(model, card) and shapes.likeness(model, card) >= _CARD_LIKENESS for card in cards):
            return []
        rows.append(cards)
    widths = [len(cards) for cards in rows]
    is_even = len(set(widths[:-1])) == 1 and widths[-1] <= widths[0]
    if not (is_even or len(rows) > _WIDEST_ROW >= max(widths) or run.records[0].elements[0].tag == "tbody"):
        return []
    records = [record_of([card], visible) for cards in rows for card in cards]
    if run.header or not all(_has_parts(record, visible) for record in records):
        return []
    if rows[0][0].tag == "td" and not all(is_card(record.elements[0], visible) for record in records):
        return []
    return records


def _is_container(run: Group, largest: dict[int, Group], visible: VisibleText) -> bool:
    lists, beside, keys = 0, 0, set[tuple[str, ...]]()
    for record in run.records:
        inner = [largest[element.index] for element in record.elements if element.index in largest]
        if not inner:
            continue
        held = max(inner, key=lambda group: group.length)
        rest = visible.pieces_between(record.start, record.end) - visible.pieces_between(held.start, held.end)
        bare = record.elements[-1].tag in _LISTS or held.parent.tag == "tbody" or len(held.records) > 2
        if bare and rest <= (_FRAME if is_rich(held, visible) else 1):
            lists += 1
            keys.add(tuple(visible.node_at(item.start)[0].data.strip() for item in held.records[:2]))
        if len(held.records) > len(run.records):
            beside += held.length
    if lists > 2 and len(keys) == 1:
        return False  # Each has the same labels, so each is a record written as labels and values.
    return 2 * lists >= len(run.records) or (len(run.records) <= 3 and beside >= _CONTAINED * run.length)
