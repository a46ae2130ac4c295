"""Recovers TeX from KaTeX's drawing, for a page that has neither the source nor the MathML."""

import re

from crawler.core.dom import mathml, tree
from crawler.core.dom.parser import ElementNode, TextNode

_TOP = re.compile(r"top:\s*(-?\d+(?:\.\d+)?)em")
# A lone script is drawn at about -3.06em if it is raised, and at -2.55em if it is lowered.
_RAISED = -2.8
# KaTeX wraps each level of a formula in about five elements.
_MAX_DEPTH = 100


def to_tex(node: ElementNode, depth: int = 0) -> str:
    names = tree.classes(node).split()
    if depth > _MAX_DEPTH:
        return node.text
    if {"mfrac", "msupsub", "sqrt"}.intersection(names) and (stack := node.select_one(".vlist")) is not None:
        # A stack lists its rows from the bottom up.
        rows = [(row, tex) for row in tree.children(stack) if (tex := to_tex(row, depth + 1))]
        parts = [tex for _, tex in rows]
        if "mfrac" in names and len(parts) == 2:
            return rf"\frac{{{parts[1]}}}{{{parts[0]}}}"
        if "sqrt" in names:
            return rf"\sqrt{{{mathml.joined(parts)}}}"
        return "".join(f"{'^' if _is_raised(row) else '_'}{{{tex}}}" for row, tex in rows)
    parts = []
    for child in node:
        if type(child) is ElementNode:
            parts.append(to_tex(child, depth + 1))
        elif type(child) is TextNode:
            parts.append(mathml.symbols(child.data.strip().strip("\u200b")))
    return mathml.joined(parts)


def _is_raised(row: ElementNode) -> bool:
    top = _TOP.search(tree.attr(row, "style"))
    return top is None or float(top[1]) < _RAISED
