"""The ``prev-next`` algorithm: scores each link that calls itself the next or the previous one."""

import re
from collections.abc import Iterator

from crawler.dom.nodes import Element
from crawler.extract.lexicon import lexicon, terms
from crawler.extract.pagination.addresses import Address, address, turn
from crawler.extract.pagination.links import Candidate, Links, Way, names, setting

# A longer label is the title of another piece.
_MAX_LABEL = 40
# What the link says of itself never reaches 1, which is enough: its URL or its setting must agree.
_WEIGHTS = {
    "rel": 0.6,
    "text": 0.6,
    "arrow": 0.4,
    "class or id": 0.4,
    "says page": 0.45,
    "in a pager": 0.3,
    "URL of the page beside": 0.7,
    "URL of this series": 0.5,
    "URL with the same path": 0.4,
    "URL with another number": 0.2,
    "double arrow": -0.15,
    "unrelated URL": -0.4,
    "URL leads the other way": -1.5,
    "names another piece": -1.5,
    "in another widget": -1.0,
}
_MAX_CLAIM = 0.9
#: Which clue has the say on the way that a link leads.
_SAY = {"rel": 3, "arrow": 2, "class or id": 2, "text": 1}

_WAYS: tuple[Way, Way] = ("next", "prev")
_WORD = re.compile(r"[^\W\d_]+")
_NAMED = {"next": re.compile(r"next|forward"), "prev": re.compile(r"prev(?!iew|ent)")}
_POINTING = {
    way: re.compile(rf"(?:arrow|angle|chevron|caret)\w*[-_]{side}")
    for way, side in zip(_WAYS, ("right", "left"), strict=True)
}
_END = re.compile(r"(?<![a-z])(?:first|last)(?![a-z])")
_ARROWS = {way: frozenset(lexicon("pagination")[f"{way}_arrows"]) for way in _WAYS}
_CLUES = terms("pagination", "next") | terms("pagination", "prev")
_UNSPACED = re.compile(
    "|".join(
        sorted(
            (w for key in (*_WAYS, "page", "other") for w in terms("pagination", key) if w > "\u0900" or " " in w),
            key=len,
            reverse=True,
        )
    )
)


def prev_next(links: Links) -> Iterator[Candidate]:
    for link in _suspects(links):
        if (url := links.target(link)) and address(url) != links.here:
            label, named = _describe(links, link)
            claims = {way: _claims(link, label, named, way) for way in _WAYS}
            # Blogs disagree on whether older posts come next. The page's own markup decides, and then its words.
            way = max(_WAYS, key=lambda way: sum(_SAY.get(clue, 0) for clue in claims[way]))
            if claims[way]:
                yield _candidate(links.here, link, url, label, way, claims[way])


def _suspects(links: Links) -> Iterator[Element]:
    """Yield the few links that deserve a closer look: by their label, for having none, or by their names."""
    texts = links.document.texts
    for link in links.document.find("a", "link"):
        attr = link.node.attr
        if link.end_text == link.first_text:
            if link.tag == "a" or attr("rel") in ("next", "prev", "previous"):
                yield link
            continue
        label = texts[link.first_text].data.strip().lower()
        if link.end_text - link.first_text > 1:
            label = f"{label} {texts[link.end_text - 1].data.strip().lower()}"
        named = f"{attr('class')} {attr('rel')} {link.parent and link.parent.node.attr('class')}"
        if "next" in named or "prev" in named or (len(label) <= _MAX_LABEL and _may_point(label)):
            yield link


def _may_point(label: str) -> bool:
    if label.replace(" ", "").isalpha() and label.isascii():
        return label in _CLUES or not _CLUES.isdisjoint(label.split())
    return len(label) <= 2 or not _CLUES.isdisjoint(_words(label))


def _words(label: str) -> set[str]:
    return {*_WORD.findall(label), *_UNSPACED.findall(label)}


def _describe(links: Links, link: Element) -> tuple[str, str]:
    """Give what a link says to readers, and the names of the link, its wrapper and its icon."""
    document = links.document
    inside = document.elements[link.index : min(link.end, link.index + 3)]
    label = " ".join(" ".join(text.data for text in document.texts[link.first_text : link.end_text][:4]).split())
    if link.tag == "a" and not _WORD.search(label):
        spoken = (element.get(name) for element in inside for name in ("aria-label", "title", "alt"))
        label = next(filter(None, spoken), label)
    if (
        link.parent
        and link.tag == "a"
        and link.parent.end_text - link.parent.first_text <= link.end_text - link.first_text + 1
    ):
        inside.append(link.parent)
    return label.lower(), " ".join(
        f"{names(element)} {element.get('src').rpartition('/')[2][:80]}" for element in inside
    )


def _claims(link: Element, label: str, named: str, way: Way) -> list[str]:
    words = _words(label) if len(label) <= _MAX_LABEL else set()
    bare = label.replace(" ", "").strip("-[]()")
    is_arrow = bool(bare) and _ARROWS[way].issuperset(bare)
    says = not words.isdisjoint(_CLUES)
    clues = {
        "rel": not {way, "previous" if way == "prev" else way}.isdisjoint(link.get("rel").lower().split()),
        "text": not words.isdisjoint(terms("pagination", way)),
        "arrow": (not _ARROWS[way].isdisjoint(bare[-1:] if way == "next" else bare[:1])
        and (is_arrow or says))
        or (not words and _POINTING[way].search(named) is not None),
        "class or id": _NAMED[way].search(named) is not None,
    }
    if not any(clues.values()):
        return []
    clues |= {
        "says page": not words.isdisjoint(terms("pagination", "page")),
        "double arrow": is_arrow and (len(bare) > 1 or bare in "«»≪≫"),
        "names another piece": not words.isdisjoint(terms("pagination", "other"))
        or (not clues["text"] and not clues["class or id"] and not clues["rel"] and _END.search(named) is not None),
    }
    return [clue for clue, holds in clues.items() if holds]


def _candidate(here: Address, link: Element, url: str, label: str, way: Way, clues: list[str]) -> Candidate:
    there = address(url)
    step = turn(here, there)
    if step is None:
        if here.path == there.path and "p" not in dict(there.query):
            clues.append("URL with the same path")
        elif here.host:
            clues.append("unrelated URL")
    elif step.forwards != (way == "next") and not step.named:
        clues.append("URL leads the other way")
    elif step.named or step.here is None or step.there is None:
        clues.append("URL of the page beside" if step.adjacent else "URL of this series")
    else:
        clues.append("URL with another number")
    if place := setting(link):
        clues.append("in a pager" if place == "pager" else "in another widget")
    evidence = {clue: _WEIGHTS[clue] for clue in clues}
    claimed = sum(evidence.get(clue, 0.0) for clue in _SAY)
    if claimed > _MAX_CLAIM:
        evidence["says the same twice"] = round(_MAX_CLAIM - claimed, 2)
    return Candidate(way, url, label, evidence)
