"""The XML parts of a zipped office file, which can be changed and zipped again."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

Element: TypeAlias = etree._Element

# No text comes from these, and they are most of a large file.
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".emf", ".wmf", ".mp4", ".mp3", ".wav", ".wmv")


class Package:
    def __init__(self, body: bytes) -> None:
        self._body, self._zip = body, ZipFile(BytesIO(body))
        self.names = {name.lower(): name for name in self._zip.namelist()}
        self._trees: dict[str, Element] = {}
        self._replaced: dict[str, bytes] = {}

    def read(self, name: str) -> bytes:
        return self._zip.read(self.names[name]) if name in self.names else b""

    def replace(self, name: str, data: bytes) -> None:
        self._replaced[name] = data

    def tree(self, name: str) -> Element:
        """Changes to it are written. A part that is missing, or is no XML, is an empty one."""
        if name not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, recover=True, huge_tree=True)
            try:
                root = etree.fromstring(self.read(name), parser)
            except etree.XMLSyntaxError:
                root = None
            if root is None:
                return etree.Element("none")
            self._trees[name] = root
        return self._trees[name]

    def related(self, name: str, *kinds: str) -> dict[str, str]:
        """Give the parts of these kinds that a part names, by their ids. The package itself has the empty name."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/").lower()
            for link in self.tree(posixpath.join(folder, "_rels", f"{file}.rels"))
            if link.get("Type", "").rpartition("/")[2] in kinds and (target := link.get("Target"))
        }

    def first(self, name: str, kind: str) -> str:
        return next(iter(self.related(name, kind).values()), "missing")

    def written(self) -> bytes:
        if not (self._trees or self._replaced):
            return self._body
        with ZipFile(buffer := BytesIO(), "w") as archive:
            for key, name in self.names.items():
                tree = self._trees.get(key)
                data = self._replaced.get(key) if tree is None else etree.tostring(tree, encoding="utf-8")
                archive.writestr(name, b"" if key.endswith(_MEDIA) else self.read(key) if data is None else data)
        return buffer.getvalue()


def name_of(element: Element) -> str:
    """Each format has several namespaces for the same names."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def value(element: Element | None, name: str) -> str | None:
    """Give an attribute of any namespace."""
    pairs = () if element is None else element.items()
    return next((str(text) for key, text in pairs if str(key).rpartition("}")[2] == name), None)


def every(root: Element, *names: str) -> Iterator[Element]:
    """The tree may be changed meanwhile."""
    return iter(list(root.iter(*(f"{{*}}{name}" for name in names))))


def remove(element: Element) -> None:
    """The text that follows it stays."""
    if (parent := element.getparent()) is None:
        return
    if (before := element.getprevious()) is not None:
        before.tail = (before.tail or "") + (element.tail or "")
    else:
        parent.text = (parent.text or "") + (element.tail or "")
    parent.remove(element)
