"""Looks a class up in the page's own style sheets. Only plain rules are read."""

import re
from functools import cached_property
from itertools import accumulate

from crawler.core.dom.nodes import Element
from crawler.core.dom.parser import ElementNode, tags_of, with_tag

_RULE = re.compile(r"\s*(?:,[^{}]{0,200})?\{([^{}]{0,1000})\}")
# Each lookup reads the whole sheet, so a page gets only so many, and only so many tries at each.
_MAX_CLASSES = 40
_MAX_TRIES = 8

_LAYOUTS = re.compile(r"display: ?block"), re.compile(r"white-space: ?(?:pre(?:-line|-wrap)?|break-spaces)(?![\w-])")
_NAME = r"[a-zA-Z_][\w-]*+"
_PLAIN_SELECTOR = re.compile(rf"(?:[.#]?{_NAME}(?: ?> ?| )?)*?\.({_NAME})", re.A)
# In a longer sheet, which is a theme's, other rules override these too often.
_MAX_LAID_OUT = 10_000
# A longer list of selectors is a framework's.
_MAX_SELECTORS = 200


class Sheet:
    def __init__(self, root: ElementNode) -> None:
        self._root = root
        self._styles: dict[str, str] = {}

    def style_of(self, element: Element) -> str:
        """Give the declarations that apply to an element, or as many of them as are found."""
        return ";".join([*map(self._declared, element.classes.split()), element.get("style")])

    def layout_of(self, node: ElementNode, classes: str) -> str:
        """Give the declarations that set an element's lines."""
        if not self.laid_out:
            return ""
        rules = (rule for name in classes.split() for rule in self.laid_out.get(name, ())[:_MAX_TRIES])
        return ";".join([declared for selector, declared in rules if node.matches(selector)])

    @cached_property
    def laid_out(self) -> dict[str, list[tuple[str, str]]]:
        """List the rules that set lines on any screen, with their selectors, by the class that each ends in."""
        placed = filter(None, map(tags_of, with_tag(self._root, "style")))
        is_short = all(size <= _MAX_LAID_OUT for size in accumulate((t.closing or t.opened) - t.opened for t in placed))
        text, found = self._text if is_short else "", dict[str, list[tuple[str, str]]]()
        for pattern in _LAYOUTS:
            depth = done = 0
            for match in pattern.finditer(text):
                at = match.start()
                depth += text.count("{", done, at) - text.count("}", done, at)
                opening, done = text.rfind("{", done, at), at
                if depth == 1 and opening > 0 and (start := text.rfind("}", 0, opening) + 1) > opening - _MAX_SELECTORS:
                    for selector in map(str.strip, text[start:opening].rpartition("*/")[2].split(",")):
                        if plain := _PLAIN_SELECTOR.fullmatch(selector):
                            found.setdefault(plain[1], []).append((selector, match[0]))
        return found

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
        return "\n".join([style.text for style in with_tag(self._root, "style")])
