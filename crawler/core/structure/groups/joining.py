"""Joins the parts of one list, which headings, advertisements or an odd entry have cut into several runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.groups.model import Group
from crawler.core.structure.groups.runs import record_of

# Cards in different places share at least half their parts. One class often serves unlike boxes.
_LIKENESS = 0.5
# A landmark is at most so far above its cards.
_LEVELS = 16

_LANDMARKS = frozenset({"aside", "footer", "header", "main", "nav"})
_Kind = tuple[str, str]


def joined(runs: Sequence[Group], visible: VisibleText, shapes: Shapes) -> Iterator[Group]:
    """For each kind of card that a run has only some of, yield a group of all that its region of the page has."""
    longest = dict[_Kind, Group]()
    for run in sorted(runs, key=lambda run: len(run.records)):
        if len(first := run.records[0].elements) == 1 and not run.header and first[0].holds("a"):
            longest[_kind(first[0], shapes)] = run
    tags, found = {run.records[0].elements[0].tag for run in longest.values()}, defaultdict[_Kind, list[Element]](list)
    for box in (box for box in visible.document.boxes if box.tag in tags):
        found[_kind(box, shapes)].append(box)
    for kind, run in longest.items():
        cards = _cards(run, found[kind], visible, shapes) if len(found[kind]) > len(run.records) else []
        if len(cards) > len(run.records):
            whole = group_of(cards, visible)
            if not any(other is not run and _wraps(other, whole) for other in runs):
                yield whole


def group_of(elements: list[Element], visible: VisibleText) -> Group:
    parent = next((box for box in elements[0].ancestors() if box.contains(elements[-1])), elements[0])
    return Group(parent, [record_of([element], visible) for element in elements])


def _kind(element: Element, shapes: Shapes) -> _Kind:
    """A card with no class is known by what holds it. The rows of two tables are never one list."""
    label, parent = shapes.labels[element.index], element.parent or element
    if element.tag == "tr":
        return label, str(parent.index)
    if element.tag == "article":
        return element.tag, ""  # Its classes name its own categories.
    return label, "" if "." in label else shapes.labels[parent.index]


def _cards(run: Group, boxes: list[Element], visible: VisibleText, shapes: Shapes) -> list[Element]:
    own, model = {record.elements[0] for record in run.records}, run.records[0].elements[0]
    cards, region = list[Element](), _landmark(model)
    for box in (box for box in boxes if _landmark(box) is region):
        is_like = box in own or (
            visible.pieces(box) and not box.contains(model) and shapes.likeness(model, box) >= _LIKENESS
        )
        if is_like and not (cards and cards[-1].contains(box)):
            cards.append(box)
    return cards


def _landmark(element: Element) -> Element | None:
    return next((box for box in islice(element.ancestors(), _LEVELS) if box.tag in _LANDMARKS), None)


def _wraps(run: Group, whole: Group) -> bool:
    """Tell whether a run has the same cards already, most of them in a wrapper of their own."""
    return run.start <= whole.start and whole.end <= run.end and 3 * len(run.records) > 2 * len(whole.records)
