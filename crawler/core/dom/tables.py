"""Puts a table together as a reader sees it: the header on top and only there, and the footer last."""

from itertools import islice

from crawler.core.dom import tree
from crawler.core.dom.parser import ElementNode
from crawler.core.dom.readings import Reading, Readings

# A header that stays in view and the body that scrolls under it each lie in at most so many wrappers.
_WRAPPERS = 4

_REPEATED = Reading("dropped", "repeated-header")


def arrange_table(table: ElementNode, readings: Readings) -> bool:
    """Tell whether anything has moved."""
    sections = [child for child in tree.children(table) if child.tag in ("thead", "tbody", "tfoot")]
    if not sections:
        return False
    if table.select_one("td") is None:
        return _give_header_to_body(table, sections, readings)
    head, foot = (next((section for section in sections if section.tag == tag), None) for tag in ("thead", "tfoot"))
    is_moved = False
    if head is not None and head != sections[0]:
        sections[0].insert_before(head.extract())
        is_moved = True
    if foot is not None and foot != sections[-1]:
        table.append(foot.extract())
        is_moved = True
    _drop_repeated_headers(table, readings)
    return is_moved


def _give_header_to_body(table: ElementNode, sections: list[ElementNode], readings: Readings) -> bool:
    body = _table_after(table)
    if body is None or len(sections) > 1 or not (rows := tree.children(sections[0])):
        return False
    first = body.select_one("tr")
    if first is None or first.parent is None or not (names := _texts(rows[-1])):
        return False
    if _texts(first) == names:
        readings[table] = _REPEATED
        return False
    # A header may end in an empty cell above the scroll bar.
    fits = len(names) <= len(tree.children(first)) <= len(tree.children(rows[-1]))
    if not fits or first.select_one("td") is None or body.select_one("thead") is not None:
        return False
    first.parent.insert_before(sections[0].extract())
    return True


def _table_after(table: ElementNode) -> ElementNode | None:
    for wrapper in islice((table, *tree.ancestors(table)), _WRAPPERS):
        if (following := tree.beside(wrapper)) is not None:
            if type(following) is not ElementNode:
                return None
            found = following if following.tag == "table" else following.select_one("table")
            return found if found is not None and following.text.lstrip().startswith(found.text.strip()) else None
    return None


def _drop_repeated_headers(table: ElementNode, readings: Readings) -> None:
    """On a narrow screen each cell has a line of its own, and is led by the name of its column."""
    rows = table.iter_elements("tr")
    header, first = next(rows, None), next(rows, None)
    if header is None or first is None or header.select_one("td") is not None:
        return
    names = [_name(cell) for cell in tree.children(header)]
    if 2 * sum(tree.beside(label) is not None for label in _labels(first, names)) >= len(names) > 1:
        readings.update({label: _REPEATED for row in (first, *rows) for label in _labels(row, names)})


def _labels(row: ElementNode, names: list[str]) -> list[ElementNode]:
    leads = ((cell.select_one("*"), name) for cell, name in zip(tree.children(row), names, strict=False))
    first = ((lead, name) for lead, name in leads if lead is not None and tree.beside(lead, forwards=False) is None)
    return [lead for lead, name in first if name and _name(lead) == name]


def _name(node: ElementNode) -> str:
    return tree.words(node).rstrip(":： ").lower()


def _texts(row: ElementNode) -> list[str]:
    return list(filter(None, map(_name, tree.children(row))))
