"""Says which parts of an old page are migrated: those that a group's rules name, or that the content step kept."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.tools.migration.derivation import Selectors
from crawler.tools.migration.frames.parts import body_of
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.rules.tree import Loose, RuleTree

_TABLE_PARTS = frozenset({"table", "tbody", "td", "tfoot", "th", "thead", "tr"})


@dataclass(slots=True)
class Cut:
    title: str
    #: None of them is inside another.
    fragments: list[Element]
    dropped: set[Element] = field(default_factory=set)
    dropped_texts: set[Loose] = field(default_factory=set)
    #: What is left of the old frame inside the fragments. Only their content is kept.
    unwrapped: set[Element] = field(default_factory=set)


def by_rules(judged: JudgedPage, tree: RuleTree, selectors: Selectors) -> Cut:
    document = judged.document
    matched = (element for selector in selectors.content for element in tree.select(selector))
    cut = Cut(judged.title or document.title, _outermost(matched))
    _add_drops(cut, tree, selectors)
    heading = next(iter(tree.select(selectors.title)), None) if selectors.title else None
    if heading and heading.tag == "meta":
        cut.title = " ".join(heading.get("content").split()) or cut.title
    elif heading and (title := _text_less_drops(document, heading, cut)):
        cut.title = title
        _drop_heading(cut, document, heading)
    else:
        _drop_headline(cut, judged)
    return cut


def by_content_step(judged: JudgedPage, tree: RuleTree, selectors: Selectors | None) -> Cut:
    """Keep the element around all of the content, less what has text and none of it. A group's drops still hold."""
    document, kept = judged.document, {*judged.kept, *judged.margins}
    cut, body = Cut(judged.title or document.title, []), body_of(document)
    if not kept:
        # A page of pictures, frames or links is all that it has.
        cut.fragments.append(body)
        _drop_headline(cut, judged)
        return cut
    texts = [index for index, text in enumerate(document.texts) if text.block in kept]
    first = document.blocks[min(kept)].element
    around = next(
        e for e in (first, *first.ancestors()) if e.end_text > texts[-1] and e.tag not in ("p", "tr", "tbody")
    )
    cut.fragments.append(around)
    holders = {document.texts[index].parent for index in texts}
    for holder in list(holders):
        holders.update(holder.ancestors())
    lost = [text for text in document.texts[around.first_text : around.end_text] if text.block not in kept]
    for text in lost:
        if document.role_of(text.parent) in ("call", "formula", "text"):
            continue  # The page keeps the markup that the text has in other words.
        outside = [e for e in (text.parent, *text.parent.ancestors()) if e not in holders]
        if not outside:
            cut.dropped_texts.add((text.parent, " ".join(text.data.split())))
        elif text.block >= 0:
            cut.dropped.add(outside[-1])
    cut.dropped_texts -= {(document.texts[i].parent, " ".join(document.texts[i].data.split())) for i in texts}
    _sort_tables(cut, document, holders)
    if selectors:
        _add_drops(cut, tree, selectors)
    return cut


def share_outside(judged: JudgedPage, cut: Cut) -> float:
    """Give the share of the content step's text that lies in no fragment. What a rule drops was meant to go."""
    texts = judged.document.texts
    inside = {index for e in (*cut.fragments, *cut.dropped) for index in range(e.first_text, e.end_text)}
    lengths = {index: text.end - text.start for index, text in enumerate(texts) if text.block in judged.kept}
    return sum(length for index, length in lengths.items() if index not in inside) / (sum(lengths.values()) or 1)


def _outermost(elements: Iterable[Element]) -> list[Element]:
    found: list[Element] = []
    for element in sorted(elements, key=lambda element: element.index):
        if not found or not found[-1].contains(element):
            found.append(element)
    return found


def _add_drops(cut: Cut, tree: RuleTree, selectors: Selectors) -> None:
    around = {ancestor for fragment in cut.fragments for ancestor in fragment.ancestors()}
    for selector in selectors.drop:
        elements, texts = tree.matches(selector)
        cut.dropped |= elements - around
        cut.dropped_texts |= texts


def _text_less_drops(document: Document, heading: Element, cut: Cut) -> str:
    title = document.text_of(heading)
    for element in document.elements[heading.index + 1 : heading.end]:
        if element in cut.dropped:
            title = "".join(title.rsplit(document.text_of(element) or "\0", 1))
    return " ".join(title.split())


def _drop_heading(cut: Cut, document: Document, heading: Element) -> None:
    """The template shows the title. A picture beside it stays."""
    if any(element.tag == "img" for element in document.elements[heading.index : heading.end]):
        texts = document.texts[heading.first_text : heading.end_text]
        cut.dropped_texts |= {(text.parent, " ".join(text.data.split())) for text in texts}
        cut.unwrapped.add(heading)
    else:
        cut.dropped.add(heading)


def _drop_headline(cut: Cut, judged: JudgedPage) -> None:
    if judged.headline is not None:
        block = judged.document.blocks[judged.headline]
        if block.element.end_block - block.element.first_block == 1 and block.element.tag not in _TABLE_PARTS:
            _drop_heading(cut, judged.document, block.element)


def _sort_tables(cut: Cut, document: Document, holders: set[Element]) -> None:
    """A table with content in only one cell is scaffolding. Any other keeps all of its cells."""
    parts = [element for element in document.find(*_TABLE_PARTS) if cut.fragments[0].contains(element)]
    table_of = {e: next((t for t in (e, *e.ancestors()) if t.tag == "table"), None) for e in parts}
    cells = [element for element in parts if element.tag in ("td", "th")]
    filled = Counter(table_of[cell] for cell in cells if cell in holders)
    scaffolding = {table for table, count in filled.items() if count == 1}
    cut.unwrapped |= {element for element in parts if table_of[element] in scaffolding}
    cut.dropped |= {cell for cell in cells if table_of[cell] in scaffolding and cell not in holders}
    cut.dropped -= {element for element in parts if filled[table_of[element]] > 1}
