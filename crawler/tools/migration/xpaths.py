"""Proposes XPaths for an element, those first that are likeliest to hold on another page."""

import re
from collections.abc import Iterator
from typing import Any

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element

_PLAIN = re.compile(r"[A-Za-z_][\w-]*", re.A)
_NUMBERED = re.compile(r"([A-Za-z_][A-Za-z_-]{2,})\d+")
_TELLING_TAGS = tags.HEADINGS | {"article", "body", "main"}
# Utility frameworks give an element dozens of classes. The first few say what it is.
_MAX_CLASSES = 4


def literal(text: str) -> str:
    """Quote a string. XPath 1.0 has no escapes."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def name_test(tag: str) -> str:
    return tag if _PLAIN.fullmatch(tag) else "*"


def by_name(element: Element) -> Iterator[str]:
    """Yield the steps that pick an element by its id, its role or its classes."""
    tag = name_test(element.tag)
    if numbered := _NUMBERED.fullmatch(element.get("id")):
        yield f"{tag}[starts-with(@id, '{numbered[1]}')]"
    for attribute in ("id", "role", "itemprop"):
        if _PLAIN.fullmatch(value := element.get(attribute)):
            yield f"{tag}[@{attribute}='{value}']"
    for name in element.classes.split()[:_MAX_CLASSES]:
        if _PLAIN.fullmatch(name):
            yield f"{tag}[has-class('{name}')]"


def proposals(element: Element, node: Any) -> Iterator[str]:
    """``node`` is the element in parsel's tree, from which all positions are taken."""
    steps = [*by_name(element), *([element.tag] if element.tag in _TELLING_TAGS else [])]
    yield from (f"//{step}" for step in steps)
    if anchor := next((step for outer in element.ancestors() for step in by_name(outer) if outer.tag != "body"), None):
        for step in steps or [name_test(element.tag)]:
            yield from (f"//{anchor}/{step}", f"//{anchor}//{step}")
    if node is None:
        return
    if element.tag in ("table", "td", "th"):
        # This holds whether or not an editor wrote <tbody>, or put <font> or <center> around a table.
        peers = f"//{element.tag}[count(ancestor::table)={len(node.xpath('ancestor::table'))}]"
        found = node.xpath(peers)
        yield f"({peers})[{found.index(node) + 1}]"
        behind = len(found) - found.index(node) - 1
        yield f"({peers})[last(){f' - {behind}' if behind else ''}]"
    yield from dict.fromkeys((_path(node, from_id=True), _path(node, from_id=False)))


def _path(node: Any, *, from_id: bool) -> str:
    steps: list[str] = []
    while (parent := node.getparent()) is not None:
        tag = name_test(node.tag)
        if from_id and steps and _PLAIN.fullmatch(name := node.get("id", "")):
            return "/".join([f"//{tag}[@id='{name}']", *reversed(steps)])
        steps.append(tag if tag == "body" else f"{tag}[{parent.xpath(tag).index(node) + 1}]")
        node = parent
    return "/".join(["/html", *reversed(steps)])
