"""A page as the parser gives it. What can be read here, in a few native calls, needs no walk."""

from functools import cached_property

from crawler.core.dom import parser
from crawler.core.dom.collector import collector_paused
from crawler.core.dom.encoding import encoder_for
from crawler.core.dom.interpreter import Interpreter
from crawler.core.dom.markup import Markup
from crawler.core.dom.size import check_size

# The HTML standard on one page, as large as real pages get, has about 300,000 elements.
MAX_ELEMENTS = 1_000_000


class Parsed:
    def __init__(
        self, source: str, content_type: str | None = None, max_elements: int = MAX_ELEMENTS, encoding: str = "utf-8"
    ) -> None:
        check_size(source, max_elements)
        self.source, self.max_elements = source, max_elements
        #: What the source was decoded from, and so what its links' queries are sent in.
        self.encoding = encoder_for(encoding)
        self.markup = Markup(source, content_type)
        # The parser would take a BOM for text, and so miss the doctype and the head.
        text = self.markup.text
        self.root = parser.parse(f" {text[1:]}" if text.startswith("\ufeff") else text)
        with collector_paused():
            self.interpreter = Interpreter(self.root)
        #: What has been worked out from it, for ``per_document``.
        self.results: dict[object, object] = {}

    def find(self, *names: str) -> list[parser.ElementNode]:
        """List the nodes that have these tags, tag by tag. What a ``<template>`` holds is no part of the page."""
        nodes = [node for name in names for node in parser.with_tag(self.root, name)]
        return [node for node in nodes if node not in self._inert] if self._inert else nodes

    def select(self, css: str) -> list[parser.ElementNode]:
        return [node for node in self.root.select(css) if node not in self._inert]

    @cached_property
    def title(self) -> str:
        """The text of ``<title>``."""
        return next((" ".join(node.text.split()) for node in self.find("title") if not parser.is_foreign(node)), "")

    @cached_property
    def base(self) -> str:
        """The reference in ``<base>``."""
        return next((href for node in self.find("base") if (href := node.attr("href")) is not None), "")

    @cached_property
    def text(self) -> str:
        """All text but that of scripts and styles, hidden or not, with a space at each tag."""
        code = {node.text.strip() for node in self.find("script", "style")}
        return " ".join([piece for piece in self.root.stripped_strings if piece not in code])

    @cached_property
    def _inert(self) -> set[parser.ElementNode]:
        nodes = set[parser.ElementNode]()
        for template in parser.with_tag(self.root, "template"):
            if template not in nodes:
                nodes.update(template.select("*"))
        return nodes
