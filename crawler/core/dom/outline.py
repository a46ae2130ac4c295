"""Prints the simplified tree: inline tags folded into their blocks, and subtrees with no text left out."""

import json
from collections.abc import Collection
from itertools import groupby

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element


def outline(document: Document, template: Collection[int] = ()) -> str:
    """Give one line for each block and each element around one, indented by depth, with its source range.

    Each run of the blocks that ``template`` names is one line, in the element that holds all of it.
    """
    lines, shown = list[str](), list[Element]()
    runs = groupby(document.blocks, lambda block: -1 if block.index in template else block.index)
    for key, (block, *rest) in runs:
        last, holder = (rest or [block])[-1], block.element
        while holder.parent is not None and not holder.contains(last.element):
            holder = holder.parent
        while shown and not shown[-1].contains(holder):
            shown.pop()
        opening, element = list[Element](), holder
        while element.parent is not None and (not shown or element is not shown[-1]):
            if element.tag in tags.BLOCK:
                opening.append(element)
            element = element.parent
        for element in reversed(opening if shown else [*opening, document.root]):
            (start, end), _ = document.source_map.element_ranges(element)
            lines.append(f"{'  ' * len(shown)}{_name(element)} [{start}:{end}]")
            shown.append(element)
        start, end = document.source_map.text_range(block)
        if key < 0:
            count, end = f"{1 + len(rest)} block{'s' * bool(rest)}", document.source_map.text_range(last)[1]
            lines.append(f"{'  ' * len(shown)}({count} of the template) [{start}:{end}]")
            continue
        note = f" ({block.hidden})" if block.hidden else ""
        lines.append(f"{'  ' * len(shown)}{json.dumps(block.text, ensure_ascii=False)} [{start}:{end}]{note}")
    return "\n".join(lines)


def _name(element: Element) -> str:
    identifier = "".join(f"#{part}" for part in element.get("id").split())
    return element.tag + identifier + "".join(f".{name}" for name in element.get("class").split())
