"""Prints the simplified tree: inline tags folded into their blocks, and subtrees with no text left out."""

import json

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element


def outline(document: Document) -> str:
    """Give one line for each block and each element around one, indented by depth, with its source range."""
    lines, shown = list[str](), list[Element]()
    for block in document.blocks:
        while shown and not shown[-1].contains(block.element):
            shown.pop()
        opening, element = list[Element](), block.element
        while element.parent is not None and (not shown or element is not shown[-1]):
            if element.tag in tags.BLOCK:
                opening.append(element)
            element = element.parent
        for element in reversed(opening if shown else [*opening, document.root]):
            (start, end), _ = document.source_map.element_ranges(element)
            lines.append(f"{'  ' * len(shown)}{_name(element)} [{start}:{end}]")
            shown.append(element)
        start, end = document.source_map.text_range(block)
        note = f" ({block.hidden})" if block.hidden else ""
        lines.append(f"{'  ' * len(shown)}{json.dumps(block.text, ensure_ascii=False)} [{start}:{end}]{note}")
    return "\n".join(lines)


def _name(element: Element) -> str:
    identifier = "".join(f"#{part}" for part in element.get("id").split())
    return element.tag + identifier + "".join(f".{name}" for name in element.get("class").split())
