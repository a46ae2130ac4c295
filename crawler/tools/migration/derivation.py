"""Derives a group's rules from some of its pages."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.tools.migration.evidence import CHROME, CONTENT, WeighedPage, samples_of
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.rules import propose
from crawler.tools.rules.tree import holder_of
from crawler.tools.rules.trial import Rule, choose

# The commonest proposals are tried. The rest are those of single pages.
_MAX_TRIED = 150
# Editors write one frame in a few ways, each of which may need its own path.
_MAX_ALTERNATIVES = 3
# On these shares of the pages a rule must be right: for the title, for content outside the window, and for chrome that
# is known by its name. Wording or a position says less, and needs more.
_TITLE_PAGES, _FRAGMENT_PAGES, _BY_NAME, _BY_LOOKS = 0.5, 0.25, 0.1, 0.5

Targets = Sequence[tuple[WeighedPage, Element]]


@dataclass(frozen=True, slots=True)
class Selectors:
    title: str = ""
    content: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


def derive(pages: Sequence[tuple[JudgedPage, Element]]) -> Selectors:
    """``pages`` are of one group, each with its window."""
    samples = samples_of(pages)
    windows = _windows([(sample, sample.window) for sample in samples])
    window = windows[0] if len(windows) == 1 else f"({' | '.join(windows)})"

    def chosen(proposed: Callable[[WeighedPage], Iterable[str]], share: float, *, keeps: bool) -> list[str]:
        least = max(2, share * len(samples))
        candidates = [Rule(selector, keeps) for selector in _common(map(proposed, samples), least)]
        return [propose.as_xpath(rule.selector) for rule in choose(candidates, samples, least=least)]

    fragments = chosen(lambda s: (one for e in _strays(s) for one in _proposed(s, e)), _FRAGMENT_PAGES, keeps=True)
    drops = chosen(_named_chrome, _BY_NAME, keeps=False)
    drops += chosen(lambda sample: _chrome_at_edges(sample, window), _BY_LOOKS, keeps=False)
    # Buttons and banners have no text to weigh.
    drops += sorted(_common((_pictures(sample, drops) for sample in samples), max(2, _BY_LOOKS * len(samples))))
    return Selectors(_title(samples, window), (*fragments, *windows), tuple(drops))


def _proposed(sample: WeighedPage, element: Element) -> Iterator[str]:
    yield from propose.by_path(element, 1)
    yield from propose.by_position(sample.tree.node_of(element))


def _common(proposed: Iterable[Iterable[str]], least: float = 1) -> list[str]:
    """Take what is proposed on ``least`` pages or more, in the order in which it comes."""
    counts = Counter(selector for page in proposed for selector in dict.fromkeys(page))
    common = {selector for selector, count in counts.most_common(_MAX_TRIED) if count >= least}
    return [selector for selector in counts if selector in common]


def _windows(targets: Targets) -> list[str]:
    """Choose the XPath that finds just the window on most pages, and others for the pages where it finds nothing."""
    found = {one: [sample.select(one) for sample, _ in targets] for one in _common(_proposed(*t) for t in targets)}
    right = {one: {i for i, (_, window) in enumerate(targets) if hits[i] == [window]} for one, hits in found.items()}
    wrong = {one: sum(map(bool, hits)) - len(right[one]) for one, hits in found.items()}
    if not found:
        return ["//body"]
    chosen = [max(found, key=lambda one: len(right[one]) - wrong[one])]
    while len(chosen) < _MAX_ALTERNATIVES:
        done = {index for one in chosen for index in right[one]}
        if not (more := [one for one in found if not wrong[one] and right[one] - done]):
            break
        chosen.append(max(more, key=lambda one: len(right[one] - done)))
    return list(map(propose.as_xpath, chosen))


def _title(samples: Sequence[WeighedPage], window: str) -> str:
    """Choose the XPath whose first match gives the most different titles, since a site's name is one on every page."""
    targets = [(sample, element) for sample in samples if (element := _headline(sample))]
    headings = dict.fromkeys(element.tag for _, element in targets if element.tag in tags.HEADINGS)
    inside = dict.fromkeys(f"({window}//{e.tag})[1]" for s, e in targets if s.window.contains(e) and e.tag.isalnum())

    def merit(selector: str) -> tuple[int, int]:
        right = [sample.judged.title for sample, element in targets if sample.select(selector)[:1] == [element]]
        return len(set(right)), len(right)

    proposed = _common(_proposed(*target) for target in targets)
    proposed = sorted([*proposed, *headings], key=lambda one: propose.is_xpath(one) or " " in one)
    merits = {selector: merit(selector) for selector in (*proposed, *inside)}
    best = max(merits, key=merits.__getitem__, default=None)
    return propose.as_xpath(best) if best and merits[best][1] >= _TITLE_PAGES * len(samples) else "//title"


def _headline(sample: WeighedPage) -> Element | None:
    """Find the element that holds the headline and nothing else."""
    if sample.judged.headline is None:
        return None
    block = sample.document.blocks[sample.judged.headline]
    if block.element.end_block - block.element.first_block == 1:
        return block.element
    return None if (holder := holder_of(block.texts)) is block.element else holder


def _strays(sample: WeighedPage) -> Iterator[Element]:
    """Yield the outermost elements beside the window that have content and no chrome, such as a banner's subtitle."""
    elements, index, headline = sample.document.elements, 0, _headline(sample)
    while index < len(elements):
        element = elements[index]
        content, chrome = sample.within(element)
        if element is sample.window or element is headline or not content:
            index = element.end
        elif chrome or element.contains(sample.window) or element.tag in ("table", "tbody", "tr"):
            index += 1
        else:
            yield element
            index = element.end


def _with_chrome(sample: WeighedPage) -> Iterator[Element]:
    inside = sample.document.elements[sample.window.index + 1 : sample.window.end]
    return (element for element in inside if sample.within(element)[CHROME])


def _named_chrome(sample: WeighedPage) -> Iterator[str]:
    for element in _with_chrome(sample):
        content, chrome = sample.within(element)
        yield from propose.by_name(element) if chrome > content else ()


def _chrome_at_edges(sample: WeighedPage, window: str) -> Iterator[str]:
    """The same words within a sentence would be the author's, so each rule starts at ``window``, which is an XPath."""
    outer = sample.window
    for element in _with_chrome(sample):
        is_child, is_block = element.parent is outer, element.tag in tags.BLOCK
        if not sample.within(element)[CONTENT] and sample.is_at_edge(element.first_text, element.end_text):
            worded = propose.by_words(sample.tree.node_of(element)) if is_child or is_block else ()
            yield from (window + (selector[1:] if is_child else selector) for selector in worded)
            yield from (window + step for step in propose.by_ends(element) if is_child and is_block)
    for index in range(outer.first_text, outer.end_text):
        text = sample.document.texts[index]
        if text.parent is outer and sample.kinds[index] == CHROME and sample.is_at_edge(index, index + 1):
            yield from (window + step for step in propose.by_loose_words(text.data))


def _pictures(sample: WeighedPage, drops: Sequence[str]) -> Iterator[str]:
    """Propose the pictures that stand before or after the content, and are not dropped yet."""
    dropped = [element for xpath in drops for element in sample.tree.matches(xpath)[0]]
    for picture in sample.document.descendants(sample.window, "img"):
        if sample.is_at_edge(picture.first_text, picture.end_text) and not any(e.contains(picture) for e in dropped):
            yield from propose.by_picture(picture)
