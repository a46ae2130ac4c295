"""Proposes selectors that a person could have written: by an element's name, its path, its words or its position.

Those by name and path are CSS, and the others XPath. Whether one holds on other pages is for the trial to say.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

from crawler.core.dom.nodes import Element

#: An element of lxml's tree, from which words and positions are taken, since selectors run on that.
Node = Any

_TAG = re.compile(r"[a-z][a-z0-9-]*")
# A name that needs no escapes. One with three digits in a row belongs to this page or this build of the site alone.
_NAME = re.compile(r"(?!.*\d{3})[^\W\d][\w-]{0,59}")
_NUMBERED = re.compile(r"([A-Za-z_][A-Za-z_-]{2,})\d+")
_CLASS = re.compile(r"[^ \t\r\n]+")
# Without a name, these still say what they are.
_TELLING = frozenset({"article", "aside", "button", "details", "figure", "footer", "form", "header", "main", "nav"})
# Browsers and parsel do not agree on whether these are there.
_IMPLIED = frozenset({"html", "tbody", "thead"})
# Utility frameworks give an element dozens of classes. The first few say what it is.
_NAMES = 4
_STEP = re.compile(r"( > | |^)([a-z0-9-]+)(?:([#.])([\w-]+)|\[(\w+)(\^?)=([\w-]+)\])?")

# So many characters tell a text from all others, and so many are what a line with a changing end starts with.
_OPENING, _LEAD = 60, 24
#: A text that is known by its start is known by at least so many characters.
LEAST_WORDS = 8
#: Gives as much of a node's text as any proposal has, and one character more.
opening_of = etree.XPath(f"substring(normalize-space(), 1, {_OPENING + 1})", smart_strings=False)
# "This page was last modified on" is the same line whatever date follows.
_BEFORE_NUMBER = re.compile(r"(\D{16,}) \d")
_LEADING = re.compile(rf"\D{{{LEAST_WORDS},{_LEAD}}}(?!\w)")
# XPath has no escapes, and lxml takes no control characters.
_QUOTABLE = re.compile(r"[^'\0-\x1f\ufffe\uffff]*"), re.compile(r'[^"\0-\x1f\ufffe\uffff]*')
_WORDED = re.compile(r"""//([a-z0-9-]+)\[(?:starts-with\()?normalize-space\(\)(?:,| =) (['"])(.*?)\2""")
# One of these never holds another.
_FLAT = frozenset({"a", "h1", "h2", "h3", "h4", "h5", "h6", "p", "pre"})


def by_class(element: Element) -> tuple[str, ...]:
    """Give a selector for an element's id, and one for each of its classes."""
    return _by_class(element.tag, element.get("id"), element.classes)


@lru_cache(maxsize=4096)
def _by_class(tag: str, id_: str, classes: str) -> tuple[str, ...]:
    marked = dict.fromkeys([("#", id_), *((".", name) for name in _CLASS.findall(classes))])
    return tuple(f"{tag}{mark}{name}" for mark, name in marked if _NAME.fullmatch(name) and _TAG.fullmatch(tag))


def by_name(element: Element) -> list[str]:
    """List the selectors of one step that match an element."""
    tag, names = element.tag, list(by_class(element))
    if _TAG.fullmatch(tag):
        if numbered := _NUMBERED.fullmatch(element.get("id")):
            names.append(f"{tag}[id^={numbered[1]}]")
        names += [f"{tag}[{key}={value}]" for key in ("role", "itemprop") if _NAME.fullmatch(value := element.get(key))]
    return [*names, tag] if tag in _TELLING else names


def by_path(element: Element, reach: int, is_steady: Callable[[str], object] = bool) -> Iterator[str]:
    """Yield an element's first steady names, and then the ways to it from the ``reach`` named elements around it."""

    def names_of(one: Element) -> list[str]:
        return ["body"] if one.tag == "body" else list(filter(is_steady, by_name(one)))[:_NAMES]

    def is_passed(one: Element) -> bool:
        return one.tag in _IMPLIED or not _TAG.fullmatch(one.tag)

    def below(outer: str, path: str) -> str:
        return outer + path if path.startswith(" ") else f"{outer} > {path}"

    if is_passed(element):
        return
    yield from (own := names_of(element))
    paths = [*own[:1], element.tag]
    for above in element.ancestors():
        if is_passed(above):
            paths = [f" {path.lstrip()}" for path in paths]
            continue
        for name in (names := names_of(above))[:2]:
            yield from (below(name, path) for path in paths)
            yield from (f"{name} {one}" for one in own[:1] if name != "body")
        if not (reach := reach - bool(names)):
            return
        paths = [below(names[0] if names else above.tag, path) for path in paths]


def by_words(node: Node) -> Iterator[str]:
    """Yield a selector for this very text, and then one for all that start like it."""
    if node is None or not _TAG.fullmatch(tag := node.tag):
        return
    opening = opening_of(node)
    words = max((match[0] for form in _QUOTABLE if (match := form.match(opening[:_OPENING]))), key=len)
    if lead := _BEFORE_NUMBER.match(words):
        words = lead[1]
    elif words != opening and " " in words[_OPENING // 2 :]:
        words = words.rpartition(" ")[0]
    # An element around it may open with the same words.
    innermost = f"[not(.//{tag})]" if tag not in _FLAT and next(node.iterdescendants(tag), None) is None else ""
    for start in dict.fromkeys([words, *([lead[0].rstrip()] if (lead := _LEADING.match(words)) else [])]):
        if start and start == opening:
            yield f"//{tag}[normalize-space() = {_literal(start)}]{innermost}"
        elif len(start) >= LEAST_WORDS:
            yield f"//{tag}[starts-with(normalize-space(), {_literal(start)})]{innermost}"


def words_in(selector: str) -> tuple[str, str] | None:
    """Give the tag and the words of a selector that ``by_words`` made."""
    return (match[1], match[3]) if (match := _WORDED.match(selector)) else None


def by_loose_words(text: str) -> Iterator[str]:
    """Yield a step for a text node that has no element of its own."""
    if any(form.fullmatch(words := text.strip(" \t\r\n")) for form in _QUOTABLE):
        yield f"/text()[normalize-space() = {_literal(words)}]"


def by_picture(picture: Element) -> Iterator[str]:
    """Yield a selector for an ``<img>``, or for the link that holds nothing else."""
    # The way up to the site's root differs from folder to folder.
    path, link = picture.get("src").lstrip("./"), picture.parent
    is_own = path and not path.startswith("data:") and not picture.get("data-src")
    if is_own and any(form.fullmatch(path) for form in _QUOTABLE):
        step = f"img[contains(concat('/', @src), {_literal(f'/{path}')})]"
        yield f"//a[{step}]" if link and link.tag == "a" and not link.raw_text.strip() else f"//{step}"


def by_position(node: Node) -> Iterator[str]:
    """Yield selectors that count elements: among a page's tables, from the nearest id, and from the root."""
    if node is None:
        return
    if node.tag in ("table", "td", "th"):
        # This holds whether or not an editor wrote <tbody>, or put <font> or <center> around a table.
        peers = f"//{node.tag}[count(ancestor::table)={len(node.xpath('ancestor::table'))}]"
        found = node.xpath(peers)
        behind = len(found) - found.index(node) - 1
        yield from (f"({peers})[{len(found) - behind}]", f"({peers})[last(){f' - {behind}' if behind else ''}]")
    path, is_anchored = "", False
    while (parent := node.getparent()) is not None:
        tag = node.tag if _TAG.fullmatch(node.tag) else "*"
        if path and not is_anchored and (is_anchored := bool(_NAME.fullmatch(node.get("id", "")))):
            yield f"//{tag}[@id='{node.get('id')}']{path}"
        path = f"/{tag}{path}" if tag == "body" else f"/{tag}[{parent.xpath(tag).index(node) + 1}]{path}"
        node = parent
    yield f"/html{path}"


def by_ends(element: Element) -> Iterator[str]:
    """Yield steps for the first and the last of an element's like."""
    if _TAG.fullmatch(element.tag):
        yield from (f"/{element.tag}[1]", f"/{element.tag}[last()]")


def is_xpath(proposal: str) -> bool:
    return proposal.startswith(("/", "("))


def as_xpath(proposal: str) -> str:
    """Spell a proposal as a person would in XPath. What cssselect makes of it is not for reading."""

    def step(match: re.Match[str]) -> str:
        joint, tag, mark, name, key, is_prefix, value = match.groups()
        test = f"has-class('{name}')" if mark == "." else f"@id='{name}'" if mark else key and f"@{key}='{value}'"
        test = f"starts-with(@{key}, '{value}')" if is_prefix else test
        return f"{'/' if joint == ' > ' else '//'}{tag}" + (f"[{test}]" if test else "")

    return proposal if is_xpath(proposal) else _STEP.sub(step, proposal)


def _literal(text: str) -> str:
    return f'"{text}"' if "'" in text else f"'{text}'"
