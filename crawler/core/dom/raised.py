"""Reads raised and lowered text, so that an exponent, an index, cents and a fraction keep their value."""

import re

from crawler.core.dom import tree
from crawler.core.dom.cues import WORDS
from crawler.core.dom.parser import ElementNode, TextNode
from crawler.core.dom.readings import APART, INLINE, Reading, Readings

_PLAIN = "0123456789+-−–=()"
_FORMS = {"^": str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"), "_": str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")}
_SIGNS = {"sup": "^", "sub": "_"}
_CURRENCY = r"(?:[$€£¥₹₽₺₪]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|kr|zł|Kč|lei)\b)"
_PRICE = re.compile(rf"{_CURRENCY} ?\d[\d.,' ]*$")
_PRICE_END = re.compile(rf"\s*{_CURRENCY}")
_CENTS = re.compile(rf"\d\d(?: ?{_CURRENCY})?")
_POINT_FOR_THOUSANDS = re.compile(r"\d\.\d{3}$")
_COMMA_FOR_THOUSANDS = re.compile(r"\d,\d{3}$")
_NUMBERS = re.compile(r"\d+(?:[,–-] ?\d+)+")
_PROSE = re.compile(r"[^\W\d]{3,} | [^\W\d]{3,}")
_SLASHES = ("/", "⁄", "∕")
# An exponent or an index is a short expression. Anything longer is small print.
_MAX_LENGTH = 24


def read_raised(node: ElementNode, sign: str, before: str, language: str, readings: Readings) -> Reading | None:
    """``sign`` is ``^`` or ``_``, and ``before`` is the text that the element touches on its left."""
    text = tree.words(node)
    if not text or node.select_one("a[href],img,math,br,p,div") is not None:
        return None
    reading = _read(node, text, sign, before, language, readings)
    return Reading("text", f"{reading.text} ") if reading and reading.text and node.text[-1].isspace() else reading


def is_price(before: str) -> bool:
    return _PRICE.search(before) is not None


def _read(node: ElementNode, text: str, sign: str, before: str, language: str, readings: Readings) -> Reading | None:
    if sign == "^" and (denominator := _denominator(node)) is not None:
        readings[denominator] = INLINE
        return APART if before[-1:].isdigit() else INLINE
    if sign == "^" and _CENTS.fullmatch(text) and _is_price(node, text, before):
        return read_cents(node, before, language)
    if not before and _CENTS.fullmatch(text) and not _runs_on(node):
        return None  # Cents that a space sets apart already.
    if len(text) > _MAX_LENGTH or _PROSE.search(text):
        return APART if text[0].isalnum() else None
    if not text.strip(_PLAIN) and (before or text.strip("+-−–=()")):
        return Reading("text", text.translate(_FORMS[sign]))
    if sign == "^" and _NUMBERS.fullmatch(text) and not before[-1:].isdigit():
        return Reading("text", text.translate(_FORMS[sign]))
    if not any(map(str.isalnum, text)) or text[0] in "[.," or not (before[-1:].isalnum() or before[-1:] in (")", "]")):
        return None
    if sign == "^" and _is_ending(text, before, language):
        return None
    return Reading("text", _spelled(node, sign))


def read_cents(node: ElementNode, before: str, language: str) -> Reading | None:
    """Write the decimal sign that small type stands for."""
    text = tree.words(node)
    if not before[-1:].isdigit() or not _CENTS.fullmatch(text):
        return None
    has_point = not language or language in WORDS["decimal_point"] or "$" in before
    has_point = (has_point or bool(_COMMA_FOR_THOUSANDS.search(before))) and not _POINT_FOR_THOUSANDS.search(before)
    return Reading("text", ("." if has_point else ",") + text)


def read_fraction(node: ElementNode, before: str) -> Reading | None:
    """Read a fraction that a style sheet stacks, whose slash is hidden or missing."""
    parts = [part.strip() for part in node.strings if part.strip(" \n\xa0\u200b\u2060+/⁄∕")]
    is_stacked = node.select_one("sub,[class*=den],[class*=bottom]") is not None or len(tree.children(node)) > 1
    if not is_stacked or len(parts) not in (2, 3) or len("".join(parts)) > _MAX_LENGTH:
        return None
    *whole, top, bottom = (part if part.isalnum() else f"({part})" for part in parts)
    if not all(map(str.isdigit, whole)) or (whole and not (top + bottom).isdigit()):
        return None
    return Reading("text", " " * before[-1:].isdigit() + " ".join([*whole, f"{top}/{bottom}"]))


def _denominator(node: ElementNode) -> ElementNode | None:
    slash = tree.beside(node)
    below = tree.beside(slash) if slash is not None and slash.text.strip() in _SLASHES else None
    return below if type(below) is ElementNode and below.tag == "sub" else None


def _is_price(node: ElementNode, text: str, before: str) -> bool:
    if _PRICE.search(before) or not text.isdigit():
        return True
    if not before.rstrip(".,")[-1:].isdigit():
        return False
    after, around = tree.beside(node), tree.parent(node)
    names = tree.classes(node) + (tree.classes(around) if around is not None else "")
    return (after is not None and _PRICE_END.match(after.text) is not None) or "price" in names or "cents" in names


def _is_ending(text: str, before: str, language: str) -> bool:
    if text.lower().rstrip(".") in WORDS["endings"] or text in "ºª":
        return True
    follows_number = before[-1].isdigit() or before[-1].isupper() or before[-1] == "n"
    is_number_sign = before[-1] in "Nn" and text == "o"
    return is_number_sign or (follows_number and text in WORDS["letter_endings"] and language != "en")


def _spelled(node: ElementNode, sign: str) -> str:
    inner = " ".join(_inside(node).split())
    return sign + inner if len(inner) == 1 and not _runs_on(node) else f"{sign}{{{inner}}}"


def _runs_on(node: ElementNode) -> bool:
    following = node.next_sibling
    return type(following) is TextNode and following.data[:1].isalnum()


def _inside(node: ElementNode, depth: int = _MAX_LENGTH) -> str:
    parts = []
    for child in node:
        if type(child) is TextNode:
            parts.append(child.data)
        elif type(child) is ElementNode:
            inner, sign = _inside(child, depth - 1) if depth else child.text, _SIGNS.get(child.tag, "")
            parts.append(f"{sign}{{{inner}}}" if sign and len(inner) > 1 else sign + inner)
    return "".join(parts)
