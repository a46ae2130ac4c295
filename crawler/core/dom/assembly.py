"""Puts a page together as a browser shows it: shadow roots in their hosts, and streamed parts in their places."""

import re
from collections import defaultdict

from crawler.core.dom import tree
from crawler.core.dom.parser import CommentNode, ElementNode, Node

# React leaves a template "B:1" before a fallback, or "P:1" for a gap, and sends the part as "S:1".
_REACT_PLACE = re.compile(r"(.*)[BP]:([0-9a-f]+)")
_REACT_SWAP = re.compile(r"""\$R[CRS]\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
# Solid leaves a template "pl-1" before a fallback, and sends the part as a template "1".
_SOLID_PLACE = "pl-"


def assemble(root: ElementNode, templates: list[ElementNode]) -> bool:
    """Tell whether anything has moved."""
    moved, places = False, []
    for template in reversed(templates):
        mode = template.attr("shadowrootmode") or template.attr("shadowroot") or ""
        if mode.lower() in ("open", "closed"):
            moved |= _attach_shadow(template)
        elif _REACT_PLACE.fullmatch(name := tree.attr(template, "id")) or name.startswith(_SOLID_PLACE):
            places.append(template)
    if places:
        targets, swaps = tree.Targets(root), _swaps(root)
        for place in places:
            moved |= _swap_in(place, targets, swaps)
    return moved


def _attach_shadow(template: ElementNode) -> bool:
    """The host shows its shadow tree, and its own children only where a slot takes them."""
    host = tree.parent(template)
    if host is None or host.tag in ("html", "head"):
        return False
    slots, assigned = template.select("slot"), defaultdict[str, list[Node]](list)
    for child in list(host):
        if child != template:
            assigned[tree.attr(child, "slot") if type(child) is ElementNode else ""].append(child.extract())
    for slot in slots:
        given = assigned.pop(tree.attr(slot, "name"), [])
        if any(type(node) is ElementNode or node.text.strip() for node in given):
            slot.clear()
            slot.extend(given)
    for node in _held(template):
        template.insert_before(node)
    template.extract()
    return True


def _swaps(root: ElementNode) -> dict[str, str]:
    """Map each place to its part, as the page's scripts name them."""
    pairs = [pair for script in root.iter_elements("script") for pair in _REACT_SWAP.findall(script.text)]
    return {**dict(pairs), **{place: part for part, place in pairs}}


def _swap_in(place: ElementNode, targets: tree.Targets, swaps: dict[str, str]) -> bool:
    name = tree.attr(place, "id")
    react = _REACT_PLACE.fullmatch(name)
    part = targets.get(swaps.get(name, f"{react[1]}S:{react[2]}") if react else name.removeprefix(_SOLID_PLACE))
    if part is None or part == place or place.parent is None or part in tree.ancestors(place):
        return False
    if not react and part.tag != "template":
        return False
    if not react or name[len(react[1])] == "B":
        for node in _fallback(place, "/$" if react else name):
            node.extract()
    for node in _held(part):
        place.insert_before(node)
    return True


def _fallback(place: ElementNode, closing: str) -> list[Node]:
    """List what stands between a place and the comment that closes it. Boundaries nest."""
    nodes, depth = list[Node](), 0
    for node in place.next_siblings:
        if type(node) is CommentNode:
            if node.data == closing and not depth:
                return nodes
            depth += node.data.startswith("$") - (node.data == "/$")
        nodes.append(node)
    return []


def _held(node: ElementNode) -> list[Node]:
    return [child for fragment in node for child in fragment] if node.tag == "template" else list(node)
