"""The ``prev-next`` algorithm: scores each link that calls itself the next or the previous one."""

import re
from collections.abc import Iterator
from functools import lru_cache

from crawler.core.declared.annotated import NEIGHBOURS, annotated
from crawler.core.dom.nodes import Element
from crawler.core.lexicon import lexicon, terms
from crawler.core.metadata.pagination.addresses import SeriesUrl, address, turn
from crawler.core.metadata.pagination.links import Candidate, Links, Way, names, setting

# A longer label is the title of another piece.
_MAX_LABEL = 40
# What the link says of itself never reaches 1, which is enough: its URL or its setting must agree.
_WEIGHTS = {
    "rel": 0.6,
    "text": 0.6,
    "arrow": 0.4,
    "class or id": 0.4,
    "hints at it": 0.35,
    "says page": 0.8,
    "in a pager": 0.3,
    "URL of the page beside": 0.7,
    "URL of this series": 0.6,
    "URL with the same path": 0.4,
    "URL with the next small number": 0.4,
    "URL with another number": 0.2,
    "label is a title": -0.3,
    "double arrow": -0.15,
    "unrelated URL": -0.4,
    "URL leads the other way": -1.5,
    "names another piece": -1.5,
    "in another widget": -1.0,
}
_MAX_CLAIM = 0.9
# Articles have fewer pages than this. A larger number that is not called a page's is as likely an id.
_SMALL_NUMBER = 12
#: Which clue has the say on the way that a link leads.
_SAY = {"rel": 3, "arrow": 2, "class or id": 2, "text": 1, "hints at it": 0.5}

_WAYS: tuple[Way, Way] = ("next", "prev")
_WORD = re.compile(r"[^\W\d_]+")
_NAMED = {"next": re.compile(r"next|forward"), "prev": re.compile(r"prev(?!iew|ent)")}
_POINTING = {
    way: re.compile(rf"(?:arrow|angle|chevron|caret)\w{{0,12}}[-_]{side}")
    for way, side in zip(_WAYS, ("right", "left"), strict=True)
}
_HINT = re.compile("next|prev|forward|right|left|fwd|back|arrow")
_PICTURED = {"next": re.compile(r"fwd|arrow[-_]?r\b"), "prev": re.compile(r"\bback\b|arrow[-_]?l\b")}
_MORE = terms("pagination", "more")
_SO_MANY = re.compile(r"[^\W\d]+ \d+0\b")
_END = re.compile(r"(?<![a-z])(?:first|last)(?![a-z])")
_ARROWS = {way: frozenset(lexicon("pagination")[f"{way}_arrows"]) for way in _WAYS}
_CLUES = terms("pagination", "next") | terms("pagination", "prev")
_ALL_TERMS = [term for key in (*_WAYS, "page", "other") for term in terms("pagination", key)]
#: The terms that splitting a label into words does not find: phrases, and those of scripts without spaces.
_PHRASE = re.compile("|".join(sorted((t for t in _ALL_TERMS if t > "\u0900" or " " in t), key=len, reverse=True)))
_PUNCTUATION = bytes.maketrans(b"<>[]():.-", b" " * 9)
_ASCII_CLUES = frozenset(clue.split()[-1].encode() for clue in _CLUES)
_CLASSED = re.compile("[nN](?:ext|EXT)|[pP](?:rev|REV)")
_NUMBERED = re.compile(r"\d(?<!\d{5})\W{0,2}(?:html?|php|$|&)")


def prev_next(links: Links) -> Iterator[Candidate]:
    for link in suspects(links):
        label, named = _describe(links, link)
        way, clues = _way_of(label, named, link.get("rel"), link.end_text > link.first_text)
        if clues and (url := links.target(link)) and address(url) != links.here:
            yield _candidate(links.here, link, url, label, way, list(clues))


@lru_cache(maxsize=1024)
def _way_of(label: str, named: str, rel: str, has_text: bool) -> tuple[Way, tuple[str, ...]]:
    """Give the way that a link says it leads, and the clues to that."""
    if not (_may_point(label[: 4 * _MAX_LABEL]) or _HINT.search(named) or rel):
        return "next", ()
    claims = {way: _claims(label, named, rel, has_text, way) for way in _WAYS}
    # Blogs disagree on whether older posts come next. The page's own markup decides, and then its words.
    way = max(_WAYS, key=lambda way: sum(_SAY.get(clue, 0) for clue in claims[way]))
    return way, tuple(claims[way])


def suspects(links: Links) -> Iterator[Element]:
    """Yield the few links that deserve a closer look: by their names, by their label, or for having none."""
    document = links.document
    texts, related = document.texts, set(annotated(document, NEIGHBOURS))
    is_first = not _NUMBERED.search(links.url)
    found = document.find("a", "link")
    classed = set(filter(_CLASSED.search, {link.classes for link in found}))
    for link in found:
        if link.classes in classed or link in related:
            yield link
        elif (count := link.end_text - link.first_text) == 0:
            if link.tag == "a" and (not is_first or _NUMBERED.search(link.get("href"))):
                yield link
        elif count <= 3:
            label = (
                texts[link.first_text].data
                if count == 1
                else " ".join([t.data for t in texts[link.first_text : link.end_text]])
            )
            if len(label := label.strip()) <= _MAX_LABEL and _may_point(label.lower()):
                yield link


# Every page of a site has the same menus.
@lru_cache(maxsize=4096)
def _may_point(label: str) -> bool:
    if label in _MORE:
        return True
    if len(label) <= 2:
        return not label.isalnum() or label in _CLUES
    if label.isascii():
        return (
            label[0] == "<"
            or label[-1] == ">"
            or not _ASCII_CLUES.isdisjoint(label.encode().translate(_PUNCTUATION).split())
        )
    return label[0] in _ARROWS["prev"] or label[-1] in _ARROWS["next"] or not _CLUES.isdisjoint(_words(label))


def _words(label: str) -> set[str]:
    return {*_WORD.findall(label), *_PHRASE.findall(label)}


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


def _claims(label: str, named: str, rel: str, has_text: bool, way: Way) -> list[str]:
    words = _words(label) if len(label) <= _MAX_LABEL else set()
    bare = label.replace(" ", "").strip("-[]()")
    is_arrow = bool(bare) and _ARROWS[way].issuperset(bare)
    says = not words.isdisjoint(_CLUES)
    clues = {
        "rel": not {way, "previous" if way == "prev" else way}.isdisjoint(rel.lower().split()),
        "text": not words.isdisjoint(terms("pagination", way)),
        "arrow": (not _ARROWS[way].isdisjoint(bare[-1:] if way == "next" else bare[:1]) and (is_arrow or says))
        or (not words and _POINTING[way].search(named) is not None),
        "class or id": _NAMED[way].search(named) is not None,
    }
    if not any(clues.values()):
        # An arrow beside a word of any language, a picture's name or "more" will do if the URL is the next page's.
        points = len(words) <= 2 and not says and not _ARROWS[way].isdisjoint(bare[-1:] if way == "next" else bare[:1])
        hints = points or (not words and _PICTURED[way].search(named)) or (way == "next" and label in _MORE)
        return ["hints at it"] if hints and words.isdisjoint(terms("pagination", "other")) else []
    clues |= {
        "says page": has_text
        and len(words) <= 4
        and not (words.isdisjoint(terms("pagination", "page")) and not _SO_MANY.match(label)),
        "label is a title": label.count(" ") > (3 if says else 1) and words.isdisjoint(terms("pagination", "page")),
        "double arrow": is_arrow and (len(bare) > 1 or bare in "«»≪≫"),
        "names another piece": not words.isdisjoint(terms("pagination", "other"))
        or (not clues["text"] and not clues["class or id"] and not clues["rel"] and _END.search(named) is not None),
    }
    return [clue for clue, holds in clues.items() if holds]


def _candidate(here: SeriesUrl, link: Element, url: str, label: str, way: Way, clues: list[str]) -> Candidate:
    there = address(url)
    step = turn(here, there)
    if step is None:
        if here.path == there.path and "p" not in dict(there.query):
            clues.append("URL with the same path")
        elif here.host:
            clues.append("unrelated URL")
    elif step.forwards != (way == "next") and not step.named:
        clues.append("URL leads the other way")
    elif "label is a title" in clues and "p" in dict(there.query):
        clues.append("URL with another number")  # WordPress numbers its posts in this way.
    elif step.named or step.here is None or step.there is None:
        clues.append("URL of the page beside" if step.adjacent else "URL of this series")
    else:
        is_small = step.adjacent and step.here <= _SMALL_NUMBER
        clues.append("URL with the next small number" if is_small else "URL with another number")
    if place := setting(link):
        clues.append("in a pager" if place == "pager" else "in another widget")
    evidence = {clue: _WEIGHTS[clue] for clue in clues}
    claimed = sum(evidence.get(clue, 0.0) for clue in _SAY)
    if claimed > _MAX_CLAIM:
        evidence["says the same twice"] = round(_MAX_CLAIM - claimed, 2)
    return Candidate(way, url, label, evidence)
