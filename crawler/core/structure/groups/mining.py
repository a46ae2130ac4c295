"""Finds a page's groups. The order of the work reads here."""

from bisect import bisect_left
from collections import Counter

from crawler.core.dom.nodes import Range
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.entities.spreading import TypePropagator
from crawler.core.structure.groups.alignment import align
from crawler.core.structure.groups.model import Group
from crawler.core.structure.groups.naming import number_names
from crawler.core.structure.groups.nesting import settle
from crawler.core.structure.groups.ranking import Ranker
from crawler.core.structure.groups.runs import find_runs, record_of
from crawler.core.structure.groups.structures import StructureLibrary
from crawler.core.structure.groups.threads import with_replies

# A list in a post in a thread is as deep as real lists go.
_MAX_NESTING = 3
# So few records around a longer list are regions of the page, which a page builder makes all alike.
_REGIONS = 3


def find_groups(
    visible: VisibleText, ranker: Ranker, library: StructureLibrary, spreader: TypePropagator
) -> list[Group]:
    """List the groups with their typed fields, the most important first."""
    shapes = Shapes(visible)
    mined = mine(visible, shapes, ranker, spreader)
    # A list that was also mined keeps its rank, and takes the kind and the records that its markup declares.
    declared = dict[Range, Group]()
    for group in library.declared():
        group.fields = align(group, visible, shapes, spreader)
        declared.setdefault((group.start, group.end), group)
    groups = [declared.pop((group.start, group.end), group) for group in mined] + list(declared.values())
    for group in groups:
        for field in group.fields:
            field.type = field.type or spreader.along([(v.start, v.end) for v in field.values.values()], "group-spread")
        number_names(group.fields)
        group.kind = group.kind or library.kind_of(group)
    return groups


def mine(visible: VisibleText, shapes: Shapes, ranker: Ranker, spreader: TypePropagator) -> list[Group]:
    runs = with_replies(settle(find_runs(visible, shapes, ranker.is_furniture), visible, shapes), visible, shapes)
    if ranker.expected and not any(ranker.is_expected(r) and len(r.records) >= len(ranker.expected) for r in runs):
        runs = [run for run in runs if run.records[0].elements[0] not in ranker.expected]
        first, last = ranker.expected[0], ranker.expected[-1]
        parent = next((box for box in first.ancestors() if box.contains(last)), first)
        runs.append(Group(parent, [record_of([box], visible) for box in ranker.expected]))
    runs.sort(key=lambda run: (run.start, -run.end))

    def template(run: Group) -> tuple[str, str]:
        return shapes.labels[run.parent.index], shapes.labels[run.records[0].elements[0].index]

    recurrences = Counter(map(template, runs))
    scores: dict[Group, float] = {}
    around = list[Group]()
    for run in runs:
        around = [outer for outer in around if outer.end > run.start]
        is_inner = any(_is_part(run, outer, recurrences[template(run)]) for outer in around)
        if (is_inner or len(around) >= _MAX_NESTING) and not ranker.is_expected(run):
            continue
        if not ranker.is_menu(run):
            run.fields = align(run, visible, shapes, spreader)
            if score := ranker.score(run):
                scores[run] = score
                around.append(run)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _is_part(run: Group, outer: Group, recurrences: int) -> bool:
    """Tell whether a run is only some of the fields of the records around it, or one row of their grid."""
    if run.parent is outer.parent:
        return False
    if run.parent.tag == "tr" or (run.parent.parent is outer.parent and len(run.records) < 3):
        return True
    first = bisect_left(outer.records, run.start, key=lambda record: record.start)
    if first < len(outer.records) and outer.records[first].elements[0] is run.records[0].elements[0]:
        return True
    if len(outer.records) <= _REGIONS < len(run.records):
        return False
    return recurrences >= max(2, len(outer.records) / 3) and run.length < outer.length * 0.6
