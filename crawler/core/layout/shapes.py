"""Tells whether two elements were made by the same template."""

import re
from functools import lru_cache

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText

# A template shows in its first elements, and reading no further keeps deep pages linear.
_SAMPLE = 120
# With this many named parts, the unnamed ones are more likely the author's markup than the template's.
_ENOUGH_CLASSES = 3
# How much of their parts two elements must share: little if their class agrees, most if it does not.
_SAME_CLASS, _NO_CLASS, _OTHER_CLASS = 0.3, 0.5, 0.7

# What these hold is running text, which says nothing about a template.
_TEXT_HOLDERS = tags.HEADINGS | {"p", "dt", "dd"}
_STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|alt|first|last|active|current|selected|open|new|featured|sticky|clearfix)(?:$|[-_])"
    r"|^(?:is|has|js|ng)-"
)
_NUMBER = re.compile(r"\d+")


@lru_cache(maxsize=8192)
def label_of(tag: str, classes: str) -> str:
    """Name an element's part in a template: its tag and the first class that does not tell its state or number."""
    for token in classes.lower().split():
        if not _STATE.search(token):
            return f"{tag}.{_NUMBER.sub('', token)}"
    return tag


class Shapes:
    def __init__(self, visible: VisibleText) -> None:
        #: By element.
        self.labels = [label_of(e.tag, e.classes) if e.classes else e.tag for e in visible.document.elements]
        self._shapes: dict[int, set[str]] = {}

    def alike(self, one: Element, other: Element) -> bool:
        if one.tag != other.tag:
            return False
        label = self.labels[one.index]
        same_label = label == self.labels[other.index]
        if same_label and one.tag in _TEXT_HOLDERS:
            return True
        first, second = self._shape(one), self._shape(other)
        if not first or not second:
            return same_label and (label != one.tag or one.tag == "li" or first == second)
        if not same_label:
            least = _OTHER_CLASS if len(first) > 1 else 2.0
        else:
            least = _SAME_CLASS if label != one.tag or one.tag in ("li", "article") else _NO_CLASS
        return self.likeness(one, other) >= least

    def likeness(self, one: Element, other: Element) -> float:
        """Give the share of their parts that two elements have in common."""
        first, second = self._shape(one), self._shape(other)
        return 2 * len(first & second) / (len(first) + len(second)) if first or second else 1.0

    def _shape(self, element: Element) -> set[str]:
        index = element.index
        if (shape := self._shapes.get(index)) is None:
            shape = set(self.labels[index + 1 : min(element.end, index + _SAMPLE)])
            if len(shape) > _ENOUGH_CLASSES and len(named := {s for s in shape if "." in s}) >= _ENOUGH_CLASSES:
                shape = named
            self._shapes[index] = shape
        return shape
