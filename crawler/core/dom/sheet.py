"""Looks a class up in the page's own style sheets. Only rules for one class alone are read."""

import re
from functools import cached_property

from crawler.core.dom.nodes import Element
from crawler.core.dom.parser import ElementNode

_RULE = re.compile(r"\s*(?:,[^{}]{0,200})?\{([^{}]{0,1000})\}")
# Each lookup reads the whole sheet, so a page gets only so many, and only so many tries at each.
_MAX_CLASSES = 40
_MAX_TRIES = 8


class Sheet:
    def __init__(self, root: ElementNode) -> None:
        self._root = root
        self._styles: dict[str, str] = {}

    def style_of(self, element: Element) -> str:
        """Give the declarations that apply to an element, or as many of them as are found."""
        return ";".join([*map(self._declared, element.classes.split()), element.get("style")])

    def _declared(self, name: str) -> str:
        if name not in self._styles and len(self._styles) < _MAX_CLASSES:
            self._styles[name] = self._find(f".{name}")
        return self._styles.get(name, "")

    def _find(self, selector: str) -> str:
        text, at = self._text, -1
        for _ in range(_MAX_TRIES):
            if (at := text.find(selector, at + 1)) < 0:
                break
            starts = text[max(at - 2, 0) : at].rstrip(" ")[-1:] in ("", "}", ",", "\n")
            if starts and (rule := _RULE.match(text, at + len(selector))):
                return rule[1]
        return ""

    @cached_property
    def _text(self) -> str:
        return "\n".join([style.text for style in self._root.iter_elements("style")])
