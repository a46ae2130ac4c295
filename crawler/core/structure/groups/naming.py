"""Names each field from its header, its label or its markup, and drops the labels themselves."""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from crawler.core.dom import tags
from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.lexicon import terms
from crawler.core.structure.groups.model import IMAGE, Field, Group, Record, Value
from crawler.core.structure.groups.parts import CAPTION

_LONGEST_LABEL = 30
_ORNAMENTS = " |│/\\·•-–—»«›‹→←><,.:;()[]¶#"
# A class further out than this names the card, not the field.
_MAX_CLIMB = 3
# The first records may be odd ones.
_SAMPLE = 4

_BY_TAG = {
    **dict.fromkeys(tags.HEADINGS, "title"),
    "dt": "term",
    "dd": "description",
    "figcaption": "caption",
    "time": "date",
    "address": "address",
}
# Utility classes have sizes, variants or no more than initials: "w-1/2", "md:flex", "mt-auto".
_UTILITY = re.compile(r"[\d:\[/]|^[a-zA-Z]{1,2}(?:-|$)(?<!^[pue]-)(?<!^dt-)")
_CLASS_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]")


def name_fields(fields: list[Field], group: Group, visible: VisibleText) -> list[Field]:
    named, label = list[Field](), ""
    for position, field in enumerate(fields):
        if field.type == IMAGE:
            field.name = field.name or IMAGE
        elif not field.name:
            if _is_ornament(field, visible):
                continue
            if position + 1 < len(fields) and (found := _as_label(field, fields[position + 1], visible)):
                label = found
                continue
            field.name, label = label or _strip_caption(field, visible) or _from_markup(field, group, visible), ""
        # One field, reached through two kinds of wrapper.
        twins = (other for other in named[-_MAX_CLIMB:] if other.name == field.name != "" and other.type == field.type)
        if twin := next((other for other in twins if other.values.keys().isdisjoint(field.values)), None):
            twin.values = dict(sorted((twin.values | field.values).items()))
        else:
            named.append(field)
    return named


def number_names(fields: list[Field]) -> None:
    """Name the nameless after their type, and make all names differ: "price", "price 2"."""
    taken, counts = set[str](), Counter[str]()
    for field in fields:
        name = base = field.name or field.type or "text"
        while name in taken:
            counts[base] += 1
            name = f"{base} {counts[base] + 1}"
        field.name = name
        taken.add(name)


def _is_ornament(field: Field, visible: VisibleText) -> bool:
    """Tell whether a field is the same separator or arrow in every record."""
    texts = {visible.text[value.start : min(value.end, value.start + 4)] for value in field.values.values()}
    return len(texts) == 1 and not texts.pop().strip(_ORNAMENTS)


def _as_label(field: Field, following: Field, visible: VisibleText) -> str:
    """Give the text of a field that only introduces the next one, such as "Price:" or "by"."""
    first = next(iter(field.values.values()))
    if first.end - first.start > _LONGEST_LABEL or 2 * len(field.values) < len(following.values):
        return ""
    text, element = visible.text[first.start : first.end], first.element
    if any(visible.text[value.start : value.end] != text for value in field.values.values()):
        return ""
    if not text.endswith((":", "：")) and visible.text[first.end : first.end + 1] != ":":
        after = following.values.get(next(iter(field.values)))
        inline = after is not None and following.type != IMAGE and visible.text[first.end : after.start] in ("", " ")
        marked = element is not None and (element.tag in ("dt", "th", "label") or "label" in element.classes)
        marked = marked or (inline and (element is None or element.tag not in ("a", "button")))
        if not marked or len(field.values) < 2 or any(character.isdigit() for character in text):
            return ""
    return " ".join(text.rstrip(":： ").split())


def _strip_caption(field: Field, visible: VisibleText) -> str:
    """Take a caption that all values start with out of them, and give it."""
    captions = {}
    for number, value in field.values.items():
        found = CAPTION.match(visible.text, value.start, value.end)
        if not found or found.end() == value.end:
            return ""
        captions[number] = found
    names = {found[1] for found in captions.values()}
    if len(names) > 1 or names == {"Re"}:
        return ""
    for number, found in captions.items():
        field.values[number].start = found.end()
    return names.pop()


def _from_markup(field: Field, group: Group, visible: VisibleText) -> str:
    """A name counts only if two records give it, since some classes tell which item this is."""
    seen = set[str]()
    for number, value in islice(field.values.items(), _SAMPLE):
        if (name := _name_of(value, group.records[number], group, visible)) in seen or len(field.values) < 3:
            return name
        seen.add(name)
    return _BY_TAG.get(value.element.tag, "") if value.element else ""


def _name_of(value: Value, record: Record, group: Group, visible: VisibleText) -> str:
    if (element := value.element) is None:
        element = visible.node_at(value.start)[0].parent
        while element.parent and visible.span(element)[1] < value.end:
            element = element.parent
    fallback = ""
    for holder in islice((element, *islice(element.ancestors(), _MAX_CLIMB)), _MAX_CLIMB + 1):
        if holder is group.parent or (len(record.elements) == 1 and holder is record.elements[0]):
            break
        if holder is not element and visible.pieces(holder) > visible.pieces(element) + (not fallback):
            break
        if name := _own_name(holder):
            return name
        fallback = fallback or _BY_TAG.get(holder.tag, "")
    return fallback


def _own_name(element: Element) -> str:
    if name := element.get("itemprop") or element.get("data-label") or element.get("data-title"):
        return " ".join(name.split())[:_LONGEST_LABEL]
    tokens = [token for token in element.classes.split() if _is_telling(token)]
    if not tokens or element.tag == "pre":
        return ""
    # Of "views-field views-field-title", the second says more. In "card__price", the block's name says nothing.
    token = next((other for other in tokens[1:] if other.startswith(tokens[0]) and "--" not in other), tokens[0])
    return token.partition("--")[0].rpartition("__")[2] or token


@lru_cache(maxsize=4096)
def _is_telling(token: str) -> bool:
    """Tell a class that names a thing from one that styles it, and from a generated one such as "qFdLA"."""
    words = _CLASS_WORD.findall(token)
    if not words or _UTILITY.search(token) or words[0].lower() in terms("groups", "styling"):
        return False
    return token.islower() or sum(map(len, words)) > 3 * len(words)
