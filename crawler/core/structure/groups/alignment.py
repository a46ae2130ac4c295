"""Aligns the parts of a group's records into columns, from the outside in."""

from collections import Counter
from dataclasses import dataclass
from statistics import mode

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.shapes import Shapes
from crawler.core.structure.entities.spreading import TypePropagator
from crawler.core.structure.groups import tables
from crawler.core.structure.groups.model import COMMON, IMAGE, Field, Group, Value, aligned_share
from crawler.core.structure.groups.naming import name_fields
from crawler.core.structure.groups.parts import CAPTION, LOOSE, RecordPart, parts_of
from crawler.core.structure.groups.threads import is_post

# Deeper than the wrappers of any real card. It bounds how often one element is read by the groups around it.
_MAX_DEPTH = 20
# A part that fewer of the records have is an accident, and a column of them would be nearly all nulls.
_RAREST = 0.05
# More parts of one kind than this are a list or an article, even when every record has as many.
_MAX_REPEATS = 12
# What this share of the records have is the template's doing.
_USUAL = 0.7
# So few records may be unlike the rest, as a featured card is, and the rest are still divided into fields.
_ODD = 0.15
# A part is divided only if this share of its text falls into common fields.
_REGULAR = 0.6
# Fewer siblings than this are often regions of a page that share their wrappers.
_NO_CHANCE = 5
# A part of more characters than this is a paragraph of an article or a post.
_PARAGRAPH = 200
# The words that a template puts between fields on a line are shorter than this.
_SENTENCE = 30

# Without a class, these are what an author writes, not what a template does.
_PROSE = frozenset({LOOSE, "p", "ul", "ol", "pre", "blockquote", "b", "i", "em", "strong", "code", "a", "sup", "sub"})
_INLINE_PROSE = _PROSE - tags.BLOCK
_BODY, _ODD_ONE = "#body", "#odd"

_WHOLE = tags.PREFORMATTED | {"select", "svg", "time", "button"}

#: A part of each record that has it, by the record's number.
Column = dict[int, RecordPart]


@dataclass(slots=True)
class _Aligner:
    visible: VisibleText
    shapes: Shapes
    entities: TypePropagator
    least: float
    #: Whether a part that does not align is one value, rather than a sign that the records are alike by chance.
    has_bodies: bool

    def fields(self, rows: dict[int, list[RecordPart]]) -> list[Field]:
        fields, stack = list[Field](), [(column, 0) for column in reversed(self._columns(rows))]
        while stack:
            column, depth = stack.pop()
            if inner := self._inner_columns(column) if depth < _MAX_DEPTH else []:
                stack += [(found, depth + 1) for found in reversed(inner)]
            else:
                values = {number: Value(part.start, part.end, part.element) for number, part in column.items()}
                fields.append(Field("", values, IMAGE if next(iter(column.values())).label == "img" else None))
        return fields

    def _inner_columns(self, column: Column) -> list[Column]:
        """Divide a column, or give nothing if its parts are values."""
        visible, children = self.visible, self.visible.document.children
        if all(part.element is None or part.element.end - part.element.index == 1 for part in column.values()):
            return []
        if any(part.element and part.element.tag in _WHOLE for part in column.values()):
            return []
        if sum(part.element is None for part in column.values()) > _ODD * len(column):
            return []
        if all(self.entities.is_one(part.start, part.end) for part in column.values()):
            return []
        if unwrapped := self._unwrapped(column):
            return [unwrapped]
        rows = {
            number: parts_of(children(element), start, end, visible, self.shapes)
            if element
            else [RecordPart(_ODD_ONE, None, start, end)]
            for number, (_, element, start, end) in column.items()
        }
        if _is_one_value(rows):
            return []
        inner = self._columns(rows)
        if len(inner) == 1 and next(iter(inner[0].values())).label == _BODY:
            return []
        return inner if not self.has_bodies or _is_regular(inner, rows) else []

    def _unwrapped(self, column: Column) -> Column | None:
        """Step into parts that only wrap one element each. Most do, and they need no aligning."""
        elements, labels, inner = self.visible.document.elements, self.shapes.labels, Column()
        for number, (_, element, start, end) in column.items():
            if element is None or start == end or element.end - element.index == 1:
                return None
            child = elements[element.index + 1]
            if child.end != element.end or child.first_text != element.first_text or child.end_text != element.end_text:
                return None
            inner[number] = RecordPart(labels[child.index], child, start, end)
        return inner if len({_tag(part) for part in inner.values()}) == 1 else None

    def _columns(self, rows: dict[int, list[RecordPart]]) -> list[Column]:
        rows = _by_whole_class(rows)
        if len({tuple([part.label for part in parts]) for parts in rows.values()}) > 1:
            rows = _merge_repeats({number: self._captioned(parts) for number, parts in _by_tag(rows).items()})
        elif len(next(iter(rows.values()))) > _MAX_REPEATS:
            rows = _merge_repeats(rows)
        columns: dict[tuple[str, int], Column] = {}
        # A column that only later records have goes after the one that it follows there.
        places: dict[tuple[str, int], tuple[int, int]] = {}
        for number, parts in rows.items():
            seen, place = dict[str, int](), -1
            for position, part in enumerate(parts):
                key = part.label, seen.setdefault(part.label, 0)
                seen[part.label] += 1
                if key not in columns:
                    columns[key] = {}
                    places[key] = (position, 0) if len(columns) == position + 1 else (place, len(columns))
                columns[key][number], place = part, places[key][0]
        joined = _join_variants([columns[key] for key in sorted(columns, key=places.__getitem__)], len(rows))
        return [column for column in joined if len(column) >= self.least]

    def _captioned(self, parts: list[RecordPart]) -> list[RecordPart]:
        """Tell "Phone: …" from "Fax: …" by their captions, so that a missing one does not shift the others."""
        text, captioned, pending = self.visible.text, [], ""
        for part in parts:
            found = CAPTION.match(text, part.start, part.end)
            if part.element and part.element.tag in ("dt", "th"):
                caption, alone = text[part.start : part.end], True
            elif found and part.label not in tags.HEADINGS and "." not in part.label:
                caption, alone = found[1], found.end() == part.end
            else:
                caption, alone = pending, False
            captioned.append(part._replace(label=f"{part.label}:{caption}") if caption else part)
            pending = caption if alone else ""
        return captioned


def align(group: Group, visible: VisibleText, shapes: Shapes, entities: TypePropagator) -> list[Field]:
    """Give the fields of a group, named and in the order of the page."""
    if _is_data_table(group, visible):
        fields = tables.table_fields(group, visible)
    else:
        rows = {n: parts_of(r.elements, r.start, r.end, visible, shapes) for n, r in enumerate(group.records)}
        if all(len(parts) == 1 for parts in rows.values()):
            rows = {number: [parts[0]._replace(label="record")] for number, parts in rows.items()}
        elif group.parent.tag == "dl":
            rows = {number: [part._replace(label=_tag(part)) for part in parts] for number, parts in rows.items()}
        has_bodies = len(rows) >= _NO_CHANCE or is_post(group.records[0].elements[0])
        fields = _Aligner(visible, shapes, entities, _RAREST * len(rows), has_bodies).fields(rows)
    return name_fields(fields, group, visible)


def _tag(part: RecordPart) -> str:
    return part.element.tag if part.element else part.label


def _is_data_table(group: Group, visible: VisibleText) -> bool:
    """A table holds data if it has a header or its cells are single blocks. Otherwise it lays out cards."""
    rows: list[Element] = [element for record in group.records[:8] for element in record.elements]
    if len(rows) > len(group.records[:8]) or rows[0].tag != "tr":
        return False
    cells = [cell for row in rows for cell in visible.children(row)]
    return len(cells) > len(rows) and bool(group.header or all(c.end_block - c.first_block <= 1 for c in cells))


def _by_whole_class(rows: dict[int, list[RecordPart]]) -> dict[int, list[RecordPart]]:
    """A page builder gives all parts one first class. If each has other classes of its own, those tell them apart."""
    alike = [part for parts in rows.values() for part in parts if part.element and " " in part.element.classes]
    if len({part.label for part in alike}) != 1 or len(alike) <= len(rows):
        return rows

    def whole(part: RecordPart) -> RecordPart:
        return part._replace(label=f"{part.label} {part.element.classes}") if part.element else part

    counts = Counter([whole(part).label for part in alike])
    if max(counts.values()) > len(rows) or sum(count for count in counts.values() if count > 1) < _USUAL * len(alike):
        return rows
    return {number: list(map(whole, parts)) for number, parts in rows.items()}


def _by_tag(rows: dict[int, list[RecordPart]]) -> dict[int, list[RecordPart]]:
    """A tag that nearly every record has, and none twice, is one field whatever its class."""
    counts = [Counter([part.element.tag for part in parts if part.element]) for parts in rows.values()]
    twice = {tag for count in counts for tag, times in count.items() if times > 1}
    labels: dict[str, list[str]] = {}
    for parts in rows.values():
        for part in parts:
            if part.element and part.element.tag not in twice:
                labels.setdefault(part.element.tag, []).append(part.label)
    usual = {tag: mode(found) for tag, found in labels.items() if len(found) >= (1 - _ODD) * len(rows)}
    return {n: [part._replace(label=usual.get(_tag(part), part.label)) for part in parts] for n, parts in rows.items()}


def _is_regular(columns: list[Column], rows: dict[int, list[RecordPart]]) -> bool:
    """Where most of the text is in parts that few records have, an author wrote them, as in the body of a post."""
    common = [column for column in columns if len(column) >= COMMON * len(rows)]
    return aligned_share(common, rows) >= _REGULAR


def _is_one_value(rows: dict[int, list[RecordPart]]) -> bool:
    """Running text stays whole: it is loose text, with inline tags that differ from record to record."""
    orders = Counter([tuple([part.label for part in parts]) for parts in rows.values()])
    usual, count = orders.most_common(1)[0]
    if not usual or usual == (LOOSE,):
        return all("." not in label for order in orders for label in order)
    if any(label not in _INLINE_PROSE for order in orders for label in order):
        return False
    if usual[0] == LOOSE and len(set(usual)) > 1 and all(map(_is_sentence, rows.values())):
        return True
    opening, opened = Counter([order[:2] for order in orders.elements()]).most_common(1)[0]
    return (count if set(opening) == {LOOSE} else opened) < _USUAL * len(rows)


def _is_sentence(parts: list[RecordPart]) -> bool:
    """Tell "The wren is <b>often</b> heard before it is seen" from "by <a>Ann</a> on Monday"."""
    return sum(part.end - part.start for part in parts if part.label == LOOSE) > _SENTENCE


def _merge_repeats(rows: dict[int, list[RecordPart]]) -> dict[int, list[RecordPart]]:
    """Join what records have in varying numbers, such as paragraphs or tags, into one value."""
    counts: dict[str, list[int]] = {}
    for parts in rows.values():
        for family, count in Counter([_BODY if p.label in _PROSE else p.label for p in parts]).items():
            counts.setdefault(family, []).append(count)
    # One paragraph more or less is an optional field.
    varying = {f for f, found in counts.items() if max(found) > min(_MAX_REPEATS, min(found) + (f == _BODY))}
    if not varying:
        return rows
    families = {label: label for label in varying} | dict.fromkeys(_PROSE if _BODY in varying else (), _BODY)
    if _BODY in varying and any(part.end - part.start > _PARAGRAPH for parts in rows.values() for part in parts):
        # In an article, all that is not once in every record is the author's.
        families |= {f: _BODY for f, found in counts.items() if len(found) < _USUAL * len(rows) or f in varying}
    # A title that leads every record is a field, even if its tag also occurs in the text after it.
    leads = {parts[0].label if parts else LOOSE for parts in rows.values()}
    keep = int(
        len(leads) == 1 and leads <= {"a", "b", "strong"} and LOOSE in {p.label for p in next(iter(rows.values()))}
    )
    merged: dict[int, list[RecordPart]] = {}
    for number, parts in rows.items():
        kept = merged[number] = parts[:keep]
        for part in parts[keep:]:
            if part.label not in families:
                kept.append(part)
            elif part.start == part.end:
                kept += [part] if not kept and families[part.label] != _BODY else []
            elif kept and kept[-1].label == families[part.label] and kept[-1].start < kept[-1].end:
                kept[-1] = RecordPart(kept[-1].label, None, kept[-1].start, part.end)
            else:
                family = families[part.label]
                kept.append(RecordPart(family, None if family == _BODY else part.element, part.start, part.end))
    return merged


def _join_variants(columns: list[Column], rows: int) -> list[Column]:
    """Join two neighbours of which each record has one, as a sponsored title has another class than the rest."""
    joined = columns[:1]
    for column in columns[1:]:
        before = joined[-1]
        if len(before) + len(column) == rows and before.keys().isdisjoint(column):
            one, other = next(iter(before.values())), next(iter(column.values()))
            if _tag(one) == _tag(other) and ":" not in one.label + other.label:
                joined[-1] = dict(sorted((before | column).items()))
                continue
        joined.append(column)
    return joined
