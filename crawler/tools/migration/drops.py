"""Derives the XPaths of what to drop inside a group's content."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.core.layout.frames.parts import LANDMARKS
from crawler.tools.migration.evidence import CHROME, CONTENT, WeighedPage, Weight
from crawler.tools.migration.xpaths import by_name, literal, name_test

# A rule must drop this many characters of the template for each of the pages' own.
_ODDS = 4
# A name must mark the template on this share of the pages. Wording or a position says less, and needs more.
_BY_NAME = 0.1
_BY_LOOKS = 0.5
# An element is known by this many characters at its start, since a date or a name often follows.
_OPENING = 20
# Bounds the time that a group takes, and the length of what a person has to read.
_MAX_TRIED = 150
_FURNITURE = LANDMARKS | {"button", "form"}


def find_drops(samples: Sequence[WeighedPage], window: str) -> list[str]:
    """Take the proposals that drop most first, and each further one only for what it adds. ``window`` is an XPath."""
    weights, needs = defaultdict[str, Weight](Weight), dict[str, float]()
    for sample in samples:
        amounts = defaultdict[str, list[int]](lambda: [0, 0, 0])
        for xpath, need, more in _proposals(sample, window):
            needs[xpath] = max(2, need * len(samples))
            amounts[xpath] = [a + b for a, b in zip(amounts[xpath], more, strict=True)]
        for xpath, total in amounts.items():
            weights[xpath].add(total, CHROME)
    likely = [xpath for xpath, weight in weights.items() if _is_good(weight, needs[xpath])]
    likely.sort(key=lambda xpath: (needs[xpath], _ODDS * weights[xpath].own - weights[xpath].chrome))
    drops, gone = list[str](), [set[int]() for _ in samples]
    for xpath in likely[:_MAX_TRIED]:
        weight, hits = Weight(), [_texts(sample, xpath) - done for sample, done in zip(samples, gone, strict=True)]
        for sample, texts in zip(samples, hits, strict=True):
            weight.add(sample.among(texts), CHROME)
        if _is_good(weight, needs[xpath]):
            drops.append(xpath)
            gone = [done | texts for done, texts in zip(gone, hits, strict=True)]
    return drops + _pictures(samples, drops)


def _is_good(weight: Weight, pages: float) -> bool:
    return weight.pages >= pages and weight.chrome >= _ODDS * weight.own


def _proposals(sample: WeighedPage, window: str) -> Iterator[tuple[str, float, list[int]]]:
    """Yield XPaths, each with the share of pages that it needs, and what it would drop at one place."""
    document, outer = sample.document, sample.window
    for element in document.elements[outer.index + 1 : outer.end]:
        if element.end_text == element.first_text:
            continue
        amounts, tag = sample.within(element), name_test(element.tag)
        for step in (*by_name(element), *([tag] if tag in _FURNITURE else [])):
            yield f"//{step}", _BY_NAME, amounts
        if amounts[CHROME] and not amounts[CONTENT] and sample.is_at_edge(element.first_text, element.end_text):
            opening = " ".join(element.raw_text[: 50 * _OPENING].split())[:_OPENING]
            # The same words within a sentence would be the author's.
            if opening.isprintable() and (element.parent is outer or element.tag in tags.BLOCK):
                test = f"starts-with(normalize-space(), {literal(opening)})"
                test = test if len(opening) == _OPENING else f"normalize-space()={literal(opening)}"
                yield f"{window}{'/' if element.parent is outer else '//'}{tag}[{test}]", _BY_LOOKS, amounts
            if element.parent is outer and element.tag in tags.BLOCK:
                yield f"{window}/{tag}[1]", _BY_LOOKS, amounts
                yield f"{window}/{tag}[last()]", _BY_LOOKS, amounts
    for index in range(outer.first_text, outer.end_text):
        text = document.texts[index]
        is_loose = text.parent is outer and sample.kinds[index] == CHROME and sample.is_at_edge(index, index + 1)
        if is_loose and (words := text.data.strip(" \t\r\n")).isprintable():
            yield f"{window}/text()[normalize-space()={literal(words)}]", _BY_LOOKS, sample.among([index])


def _texts(sample: WeighedPage, xpath: str) -> set[int]:
    """Run a rule as a migration will, and give the texts that it takes out of the window."""
    (elements, loose), window, texts = sample.tree.matches(xpath), sample.window, sample.document.texts
    inside = (element for element in elements if element is not window and window.contains(element))
    found = {index for element in inside for index in range(element.first_text, element.end_text)}
    if loose:
        span = range(window.first_text, window.end_text)
        found |= {index for index in span if (texts[index].parent, " ".join(texts[index].data.split())) in loose}
    return found


def _pictures(samples: Sequence[WeighedPage], drops: Sequence[str]) -> list[str]:
    """Find the buttons and banners that most pages have before or after their content. They have no text to weigh."""
    counts = Counter[str]()
    for sample in samples:
        dropped = [element for xpath in drops for element in sample.tree.matches(xpath)[0]]
        inside = (e for e in sample.document.find("img") if sample.window.contains(e))
        outer = (e for e in inside if sample.is_at_edge(e.first_text, e.end_text))
        counts.update({_picture_rule(e) for e in outer if not any(element.contains(e) for element in dropped)})
    return sorted(rule for rule, count in counts.items() if rule and count >= max(2, _BY_LOOKS * len(samples)))


def _picture_rule(picture: Element) -> str:
    # The way up to the site's root differs from folder to folder.
    path = picture.get("src").lstrip("./")
    if not path or not path.isprintable() or path.startswith("data:") or picture.get("data-src"):
        return ""
    step = f"img[contains(concat('/', @src), {literal(f'/{path}')})]"
    is_button = picture.parent is not None and picture.parent.tag == "a" and not picture.parent.raw_text.strip()
    return f"//a[{step}]" if is_button else f"//{step}"
