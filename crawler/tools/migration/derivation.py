"""Derives a group's rules from some of its pages. Each XPath is tried through parsel before it is taken."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crawler.core.dom.nodes import Element
from crawler.tools.migration.drops import find_drops
from crawler.tools.migration.evidence import CHROME, CONTENT, WeighedPage, Weight, samples_of
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.migration.xpaths import proposals

# The commonest proposals are tried. The rest are those of single pages.
_MAX_TRIED = 30
# Editors write one layout in a few ways, each of which may need its own path.
_MAX_ALTERNATIVES = 3
# A fragment outside the window must bring content on this share of the pages, and outweigh its template so much.
_FRAGMENT_PAGES = 0.25
_FRAGMENT_ODDS = 4
# A rule for the title must be right on this share of the pages.
_TITLE_PAGES = 0.5


@dataclass(frozen=True, slots=True)
class Selectors:
    title: str = ""
    content: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


def derive(pages: Sequence[tuple[JudgedPage, Element]]) -> Selectors:
    """``pages`` are of one group, each with its window."""
    samples = samples_of(pages)
    windows = _windows(samples)
    window = windows[0] if len(windows) == 1 else f"({' | '.join(windows)})"
    return Selectors(_title(samples, window), (*_fragments(samples), *windows), tuple(find_drops(samples, window)))


def _proposed(targets: Iterable[tuple[WeighedPage, Element]]) -> list[str]:
    counts = Counter(xpath for sample, element in targets for xpath in proposals(element, sample.tree.node_of(element)))
    common = {xpath for xpath, _ in counts.most_common(_MAX_TRIED)}
    return [xpath for xpath in counts if xpath in common]


def _windows(samples: Sequence[WeighedPage]) -> list[str]:
    """Choose the XPath that finds just the window on most pages, and others for the pages where it finds nothing."""
    found = {x: [s.tree.select(x) for s in samples] for x in _proposed((s, s.window) for s in samples)}
    right = {x: {i for i, s in enumerate(samples) if hits[i] == [s.window]} for x, hits in found.items()}
    wrong = {x: sum(map(bool, hits)) - len(right[x]) for x, hits in found.items()}
    if not found:
        return ["//body"]
    chosen = [max(found, key=lambda xpath: len(right[xpath]) - wrong[xpath])]
    while len(chosen) < _MAX_ALTERNATIVES:
        done = {index for xpath in chosen for index in right[xpath]}
        if not (more := [xpath for xpath in found if not wrong[xpath] and right[xpath] - done]):
            break
        chosen.append(max(more, key=lambda xpath: len(right[xpath] - done)))
    return chosen


def _title(samples: Sequence[WeighedPage], window: str) -> str:
    """Choose the XPath whose first match gives the most different titles, since a site's name is one on every page."""
    targets = [(sample, element) for sample in samples if (element := _headline(sample))]
    inside = dict.fromkeys(f"({window}//{e.tag})[1]" for s, e in targets if s.window.contains(e) and e.tag.isalnum())

    def merit(xpath: str) -> tuple[int, int]:
        firsts = [(sample, element, sample.tree.select(xpath)[:1]) for sample, element in targets]
        right = [sample.judged.title for sample, element, first in firsts if first == [element]]
        return len(set(right)), len(right)

    merits = {xpath: merit(xpath) for xpath in (*_proposed(targets), *inside)}
    best = max(merits, key=merits.__getitem__, default=None)
    return best if best and merits[best][1] >= _TITLE_PAGES * len(samples) else "//title"


def _headline(sample: WeighedPage) -> Element | None:
    """Find the element that holds the headline and nothing else."""
    if sample.judged.headline is None:
        return None
    block = sample.document.blocks[sample.judged.headline]
    if block.element.end_block - block.element.first_block == 1:
        return block.element
    first, last = block.texts[0].parent, block.texts[-1].parent
    holder = next(element for element in (first, *first.ancestors()) if element.contains(last))
    return None if holder is block.element else holder


def _fragments(samples: Sequence[WeighedPage]) -> list[str]:
    """Find the content that stands outside the window, such as a subtitle in the banner."""
    chosen, taken = list[str](), [[sample.window] for sample in samples]
    for xpath in _proposed((sample, element) for sample in samples for element in _strays(sample)):
        weight, hits = Weight(), [sample.tree.select(xpath) for sample in samples]
        for sample, elements, known in zip(samples, hits, taken, strict=True):
            if any(element.contains(sample.window) for element in elements):
                break
            new = (e for e in elements if not any(other.contains(e) for other in known))
            texts = {index for element in new for index in range(element.first_text, element.end_text)}
            weight.add(
                sample.among(i for i in texts if sample.document.texts[i].block != sample.judged.headline), CONTENT
            )
        else:
            if weight.pages >= max(2, _FRAGMENT_PAGES * len(samples)) and weight.own >= _FRAGMENT_ODDS * weight.chrome:
                chosen.append(xpath)
                taken = [known + elements for known, elements in zip(taken, hits, strict=True)]
    return chosen


def _strays(sample: WeighedPage) -> Iterator[Element]:
    """Yield the outermost elements beside the window that have content and none of the template."""
    elements, index, headline = sample.document.elements, 0, _headline(sample)
    while index < len(elements):
        element = elements[index]
        amounts = sample.within(element)
        if element is sample.window or element is headline or not amounts[CONTENT]:
            index = element.end
        elif amounts[CHROME] or element.contains(sample.window) or element.tag in ("table", "tbody", "tr"):
            index += 1
        else:
            yield element
            index = element.end
