"""Says, in plain text, why a page came out as it did."""

from collections.abc import Callable, Iterable, Iterator

from crawler.core.dom import tags
from crawler.core.dom.nodes import Block, Element
from crawler.core.errors import SitemillError
from crawler.core.metadata.pagination.choice import ENOUGH, candidates, choose
from crawler.core.page import Page

# Enough of a text to find it on the page.
_EXCERPT = 60


def explain(page: Page, topics: Iterable[str]) -> str:
    """Give one section for each of ``topics``, which are among ``TOPICS`` or are ``all``."""
    names = [name for topic in topics for name in (TOPICS if topic == "all" else [topic])]
    if unknown := [name for name in names if name not in TOPICS]:
        raise SitemillError(f"cannot explain {unknown[0]!r}; there are: {', '.join(TOPICS)}, all")
    return "\n\n".join("\n".join([f"== {name} ==", *_SECTIONS[name](page)]) for name in dict.fromkeys(names))


def _extraction(page: Page) -> Iterator[str]:
    page.read_whole()
    selection, template = page.selection, page.template
    if selection is None:
        yield "The profile has no content step."
        return
    blocks, kept = page.document.blocks, set(selection.kept)
    siblings, shared = (len(template.pages), template.shared_in(page.document)) if template else (0, [])
    yield f"{len(kept)} of {len(blocks)} blocks kept, confidence {selection.confidence:.2f}, {siblings} siblings"
    yield f"{'verdict':8}{'reason':20}{'score':7}{'template':10}{'source':16}block"
    for block in blocks:
        verdict = "kept" if block.index in kept else "hidden" if block.hidden else "dropped"
        score = f"{selection.scores[block.index]:.2f}" if selection.scores else "-"
        marked = f"{shared[block.index]}/{siblings}" if siblings else "-"
        yield f"{verdict:8}{selection.reasons[block.index]:19} {score:7}{marked:10}{_describe(page, block)}"


def _visibility(page: Page) -> Iterator[str]:
    document = page.document
    hidden = [block for block in document.blocks if block.hidden]
    yield f"{len(hidden)} of {len(document.blocks)} blocks hidden"
    for block in hidden:
        hider = next((e for e in (block.element, *block.element.ancestors()) if document.hides(e)), block.element)
        yield f"{block.hidden:20}{_describe(page, block)}  (by {_selector(hider)})"
    for element in document.elements:
        if element.tag in tags.BLOCK or not (reason := document.hides(element)):
            continue
        texts = document.texts[element.first_text : min(element.end_text, element.first_text + _EXCERPT)]
        if text := " ".join(text.data for text in texts if text.block < 0):
            start, end = document.source_map.element_ranges(element)[0]
            yield f"{reason:20}{f'{start}-{end}':15} {_selector(element)} {_excerpt(text)}  (inline)"


def _pagination(page: Page) -> Iterator[str]:
    found = page.pagination_candidates or candidates(page.document, page.url, "combined")
    for way, url in choose(found).items():
        yield f"{way}: {url or 'none'}"
    yield f"A page needs {ENOUGH:.2f}, from its best link in each algorithm."
    for algorithm, listed in found.items():
        yield f"{algorithm}: {len(listed)} candidates"
        for link in sorted(listed, key=lambda link: -link.score):
            yield f"  {link.score:5.2f} {link.way} {link.url!r} {_excerpt(link.label)}"
            yield "        " + ", ".join(f"{clue} {weight:+.2f}" for clue, weight in link.evidence.items())


def _timing(page: Page) -> Iterator[str]:
    for name, seconds in [*page.timings.items(), ("total", sum(page.timings.values()))]:
        yield f"{name:15} {1000 * seconds:8.2f} ms"


def _describe(page: Page, block: Block) -> str:
    start, end = page.document.source_map.text_range(block)
    return f"{f'{start}-{end}':15} {_selector(block.element)} {_excerpt(block.text)}"


def _selector(element: Element) -> str:
    names = [f"#{name}" for name in element.get("id").split()] + [f".{name}" for name in element.get("class").split()]
    # A page must not be able to send control characters to the terminal.
    return "".join(filter(str.isprintable, element.tag + "".join(names[:2])))[:_EXCERPT]


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return repr(text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…")


_SECTIONS: dict[str, Callable[[Page], Iterator[str]]] = {
    "extraction": _extraction,
    "visibility": _visibility,
    "pagination": _pagination,
    "timing": _timing,
}
TOPICS = tuple(_SECTIONS)
