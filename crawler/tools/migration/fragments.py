"""Copies a page's fragments into a clean tree, with new links, and with every anchor that something points to."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.tools.migration.cut import Cut
from crawler.tools.migration.links import PageLinks
from crawler.tools.migration.markup import RENAMED, Node, Tag, is_block, legible, names, walk

_REMOVED, _UNWRAPPED, _CELLS, _STRICT = map(names, ("removed", "unwrapped", "cells", "strict"))
_URLS, _LOST_ATTRIBUTES = names("urls"), names("lost_attributes")
_XML_NAME = re.compile(r"[a-zA-Z_][\w.-]*", re.A)
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:,+(?=\s|$)|\s+([^,]*)|$)")
_LOADS = re.compile(r"url\s*\(|image-set|expression|behavior|binding|[\\@]", re.I)
_NAMESPACES = {"svg": "http://www.w3.org/2000/svg", "math": "http://www.w3.org/1998/Math/MathML"}
_ROW_PARTS = frozenset({"tbody", "tfoot", "thead", "tr"})
# Tags that legacy pages leave open nest without end. Below this depth only their content is kept.
_MAX_DEPTH = 100


def clean_attributes(element: Element, links: PageLinks) -> dict[str, str]:
    attrs: dict[str, str] = {}
    for name, value in element.attrs.items():
        value, name = legible(value), name.removeprefix("xlink:")
        if not _XML_NAME.fullmatch(name) or name.startswith(("on", "xmlns")) or name in _LOST_ATTRIBUTES:
            continue
        if name in _URLS:
            if (url := links.rewrite(value, is_link=element.tag in ("a", "area"))) is not None:
                attrs[name] = url
        elif name == "srcset":
            choices = ((links.rewrite(match[1]), match[2] or "") for match in _CANDIDATE.finditer(value))
            attrs[name] = ", ".join(f"{url} {size}".strip() for url, size in choices if url)
        elif name == "style":
            if kept := ";".join(rule for rule in value.split(";") if ":" in rule and not _LOADS.search(rule)).strip():
                attrs[name] = kept
        else:
            attrs[name] = value
    # The script that would have loaded the picture is gone.
    is_lazy = element.tag == "img" and "data-src" in attrs and attrs.get("src", "data:").startswith("data:")
    if is_lazy and (url := links.rewrite(attrs.pop("data-src"))):
        attrs["src"] = url
    return attrs


class FragmentCopier:
    """``wanted`` are the anchors that other pages link to."""

    def __init__(self, document: Document, cut: Cut, links: PageLinks, wanted: Collection[str]) -> None:
        self._document, self._cut, self._links, self._wanted = document, cut, links, wanted
        self._ids: set[str] = set()
        #: The anchors of what was left out, which wait for a place where they may stand.
        self._waiting: list[str] = []
        self._spare: list[Tag] = []

    def copy(self) -> list[Node]:
        nodes, done = list[Node](), 0
        for fragment in self._cut.fragments:
            self._pass_over(self._document.elements[done : fragment.index])
            nodes += [*self._anchors(), *self._fragment(fragment), "\n"]
            done = fragment.end
        self._pass_over(self._document.elements[done:])
        root = Tag("", children=nodes + self._anchors())
        self._remove_unused_anchors(root)
        return root.children

    def _fragment(self, element: Element) -> list[Node]:
        nodes = self._element(element, 0, is_strict=False)
        if len(nodes) != 1 or not isinstance(only := nodes[0], Tag):
            return nodes
        if element.tag in _CELLS:
            self._ids.discard(only.attrs.get("id", ""))
            self._pass_over([element])
            return [*self._anchors(), Tag("div", children=only.children)]
        return [Tag("table", children=nodes)] if only.name in _ROW_PARTS else nodes

    def _element(self, element: Element, depth: int, *, is_strict: bool) -> list[Node]:
        tag, cut = element.tag, self._cut
        if tag == "frame" and (url := self._links.rewrite(element.get("src"), is_link=True)):
            return [Tag("p", children=[Tag("a", {"href": url}, [legible(element.get("name")) or url])])]
        if element in cut.dropped or (tag in _REMOVED and not (tag == "title" and element.is_foreign)):
            self._pass_over(self._document.elements[element.index : element.end])
            # The cells beside a dropped one must keep their columns, and the words beside a block must stay apart.
            is_cell = tag in ("td", "th") and is_strict
            return [Tag(tag)] if is_cell else ["\n"] if tag in tags.BLOCK else []
        if tag == "noframes":
            return []
        if depth > _MAX_DEPTH:
            self._pass_over(self._document.elements[element.index : element.end])
            return [legible(self._document.text_of(element))]
        if tag in _UNWRAPPED or element in cut.unwrapped or not _XML_NAME.fullmatch(tag):
            self._pass_over([element])
            children = self._children(element, depth, is_strict=is_strict)
            return [Tag("div", children=children)] if tag in ("td", "th") else children
        copy = Tag(RENAMED.get(tag, tag), self._attributes(element))
        if tag != "iframe":
            copy.children = self._children(element, depth, is_strict=tag in _STRICT or element.is_foreign)
        # Without the old doctype's quirks, a table would end its paragraph.
        if tag == "p" and any(map(is_block, walk(copy.children))):
            copy.name = "div"
        return [copy]

    def _children(self, parent: Element, depth: int, *, is_strict: bool) -> list[Node]:
        nodes: list[Node] = []
        for child in self._document.contents(parent):
            if self._waiting and not is_strict and parent.tag != "a":
                nodes += self._anchors()
            if isinstance(child, str):
                is_dropped = self._cut.dropped_texts and (parent, " ".join(child.split())) in self._cut.dropped_texts
                nodes.append(" " if is_dropped else legible(child))
            else:
                nodes += self._element(child, depth + 1, is_strict=is_strict)
        return nodes

    def _attributes(self, element: Element) -> dict[str, str]:
        attrs = clean_attributes(element, self._links)
        if element.tag == "center":
            attrs["style"] = "text-align: center"
        if element.tag in _NAMESPACES:
            attrs["xmlns"] = _NAMESPACES[element.tag]
        if element.tag == "a" and attrs.get("name") and "id" not in attrs and attrs["name"] not in self._ids:
            attrs["id"] = attrs["name"]
        if (name := attrs.get("id")) is not None:
            if not name or name in self._ids:
                del attrs["id"]
            self._ids.add(name)
        return attrs

    def _pass_over(self, elements: Iterable[Element]) -> None:
        for element in elements:
            self._waiting += filter(None, (element.get("id"), element.get("name") if element.tag == "a" else ""))

    def _anchors(self) -> list[Node]:
        anchors = [Tag("span", {"id": legible(name)}) for name in self._waiting]
        self._spare += anchors
        self._waiting = []
        return [*anchors]

    def _remove_unused_anchors(self, root: Tag) -> None:
        unused = set[int]()
        for anchor in self._spare:
            name = anchor.attrs["id"]
            if name in self._ids or not any(unquote(name) in used for used in (self._wanted, self._links.anchors)):
                unused.add(id(anchor))
            self._ids.add(name)
        for node in walk([root]):
            if isinstance(node, Tag):
                node.children = [child for child in node.children if id(child) not in unused]
