"""The library of common structures, which gives each group its kind."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from crawler.core.dom.nodes import Element
from crawler.core.dom.selectors import SelectorTree, to_xpath
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import lexicon
from crawler.core.structure.groups.model import Group
from crawler.core.structure.groups.runs import record_of

# The first record may be an odd one, such as an advertisement.
_SAMPLE = 3
# A record is often a bare wrapper around the element that has the telling class.
_MAX_WRAPPERS = 2


@dataclass(frozen=True, slots=True)
class Structure:
    """structures.toml explains the fields."""

    kind: str
    records: str = ""
    types: Sequence[str] = ()
    header: bool = False
    always: bool = False


def own_structure(entry: dict[str, Any]) -> Structure:
    """Check one of a user's structures."""
    expected = {"kind": str, "records": str, "types": list, "header": bool, "always": bool}
    for key, value in entry.items():
        if key not in expected:
            raise ValueError(
                f"a structure has no key {key!r}; there are: {', '.join(f.name for f in fields(Structure))}"
            )
        if not isinstance(value, expected[key]):
            raise ValueError(f"a structure's {key} must be a {expected[key].__name__}, not {value!r}")
    if not entry.get("kind"):
        raise ValueError("a structure needs a kind")
    structure = Structure(**entry)
    if structure.records:
        to_xpath(structure.records)
    elif structure.always or not (structure.types or structure.header):
        raise ValueError(f"the structure {structure.kind!r} needs a selector for its records")
    return structure


@cache
def shipped() -> list[Structure]:
    return [Structure(**entry) for entry in lexicon("structures", __package__)["structure"]]


class StructureLibrary:
    """A user's structures and then the shipped ones, for one page."""

    def __init__(self, visible: VisibleText, own: Sequence[Structure] = ()) -> None:
        self._visible = visible
        self._structures = [*own, *shipped()]
        tree, select = SelectorTree(visible.document), visible.document.select
        #: What each selector matches, where that is needed for the whole page.
        self._matches = {s.records: set(select(s.records)) for s in shipped() if s.always}
        self._matches |= {s.records: set(tree.select(s.records)) for s in own if s.records}

    def kind_of(self, group: Group) -> str:
        types = {field.type for field in group.fields}
        sample = [element for record in group.records[:_SAMPLE] for element in self._unwrapped(record.elements[0])]
        for structure in self._structures:
            if structure.always or not types.issuperset(structure.types) or (structure.header and not group.header):
                continue
            if (matches := self._matches.get(structure.records)) is not None:
                if not matches.isdisjoint(sample):
                    return structure.kind
            elif not structure.records or any(element.matches(structure.records) for element in sample):
                return structure.kind
        return "list"

    def declared(self) -> Iterator[Group]:
        """Yield the groups that are known by their markup alone: one for each parent of what a selector matches."""
        visible = self._visible
        for structure in (structure for structure in self._structures if structure.always):
            by_parent, end = dict[Element, list[Element]](), 0
            for element in sorted(self._matches[structure.records], key=lambda element: element.index):
                if element.index >= end and element.parent and visible.pieces(element):
                    by_parent.setdefault(element.parent, []).append(element)
                    end = element.end
            for parent, elements in by_parent.items():
                yield Group(parent, [record_of([element], visible) for element in elements], kind=structure.kind)

    def _unwrapped(self, element: Element) -> Iterator[Element]:
        yield element
        for _ in range(_MAX_WRAPPERS):
            if len(children := self._visible.children(element)) != 1:
                return
            yield (element := children[0])
