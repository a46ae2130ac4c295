"""Finds a page's groups. The order of the work reads here."""

from bisect import bisect_left, bisect_right
from collections import Counter

from crawler.core.content.selection import Selection
from crawler.core.dom.nodes import Range
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.entities.spreading import TypePropagator
from crawler.core.structure.groups.alignment import align
from crawler.core.structure.groups.joining import group_of, joined
from crawler.core.structure.groups.menus import Menus
from crawler.core.structure.groups.model import COMMON, IMAGE, Group, aligned_share
from crawler.core.structure.groups.naming import number_names
from crawler.core.structure.groups.nesting import settle
from crawler.core.structure.groups.ranking import odds_of
from crawler.core.structure.groups.runs import find_runs
from crawler.core.structure.groups.structures import StructureLibrary
from crawler.core.structure.groups.threads import with_replies

# A list in a post in a thread is as deep as real lists go.
_MAX_NESTING = 3
# So few records around a longer list are regions of the page, which a page builder makes all alike.
_REGIONS = 3
# The share of a run's text that must be in shared fields, or else its records are alike only by chance.
_ALIGNED = 0.5


def find_groups(
    visible: VisibleText, menus: Menus, selection: Selection, library: StructureLibrary, spreader: TypePropagator
) -> list[Group]:
    """List the groups with their typed fields, the most important first."""
    shapes = Shapes(visible)
    mined = mine(visible, shapes, menus, selection, spreader)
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


def mine(
    visible: VisibleText, shapes: Shapes, menus: Menus, selection: Selection, spreader: TypePropagator
) -> list[Group]:
    """A joined list is given only if it is the main one. Its parts follow it."""
    groups, wholes = candidates(visible, shapes, menus, spreader)
    # What is like a product's card on a product's page is beside the point, wherever it stands.
    wholes = [] if selection.page_type == "product" or menus.expected else wholes
    odds = dict(zip(groups + wholes, odds_of(groups + wholes, visible, selection.scores), strict=True))
    groups.sort(key=lambda group: (menus.is_expected(group), odds[group]), reverse=True)
    for whole in sorted(wholes, key=odds.__getitem__, reverse=True):
        if (not groups or odds[whole] > odds[groups[0]]) and has_fields(whole, visible, shapes, spreader):
            return [whole, *groups]
    return groups


def candidates(
    visible: VisibleText, shapes: Shapes, menus: Menus, spreader: TypePropagator
) -> tuple[list[Group], list[Group]]:
    """Give the runs that are lists, with their fields, and those that can be joined from several, without."""
    runs = with_replies(settle(find_runs(visible, shapes, menus.is_furniture), visible, shapes), visible, shapes)
    if menus.expected and not any(menus.is_expected(r) and len(r.records) >= len(menus.expected) for r in runs):
        runs = [run for run in runs if run.records[0].elements[0] not in menus.expected]
        runs.append(group_of(menus.expected, visible))
    runs.sort(key=lambda run: (run.start, -run.end))

    def template(run: Group) -> tuple[str, str]:
        return shapes.labels[run.parent.index], shapes.labels[run.records[0].elements[0].index]

    recurrences = Counter(map(template, runs))
    groups, around = list[Group](), list[Group]()
    for run in runs:
        around = [outer for outer in around if outer.end > run.start]
        is_inner = len(around) >= _MAX_NESTING or any(_is_part(run, o, recurrences[template(run)]) for o in around)
        is_list = not is_inner and not menus.is_menu(run) and has_fields(run, visible, shapes, spreader)
        if is_list or menus.is_expected(run):
            run.fields = run.fields or align(run, visible, shapes, spreader)
            groups.append(run)
            around.append(run)
    return groups, list(joined([run for run in runs if menus.is_content(run)], visible, shapes))


def has_fields(group: Group, visible: VisibleText, shapes: Shapes, spreader: TypePropagator) -> bool:
    """Align a group, and tell whether its records have two fields in common, which hold most of their text."""
    group.fields, count = align(group, visible, shapes, spreader), len(group.records)
    common = [field for field in group.fields if len(field.values) >= max(2, COMMON * count)]
    if len(common) < 2 or all(field.type == IMAGE for field in common):
        return False
    rows = {n: [field.values[n] for field in group.fields if n in field.values] for n in range(count)}
    return aligned_share([field.values for field in common], rows) >= _ALIGNED


def _is_part(run: Group, outer: Group, recurrences: int) -> bool:
    """Tell whether a run is only some of the fields of the records around it, or one row of their grid."""
    holder = outer.records[bisect_right(outer.records, run.start, key=lambda record: record.start) - 1]
    if run.parent is outer.parent or holder.end <= run.start:
        return False  # It lies between them, as a grid does between its two toolbars.
    if run.parent.tag == "tr" or (run.parent.parent is outer.parent and len(run.records) < 3):
        return True
    first = bisect_left(outer.records, run.start, key=lambda record: record.start)
    if first < len(outer.records) and outer.records[first].elements[0] is run.records[0].elements[0]:
        return True
    if len(outer.records) <= _REGIONS < len(run.records):
        return False
    return recurrences >= max(2, len(outer.records) / 3) and run.length < outer.length * 0.6
