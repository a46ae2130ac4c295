"""Reads what is drawn rather than written: permalinks and edit links go, as do icons, unless they are the message."""

import re

from crawler.core.dom import tags, tree, visibility
from crawler.core.dom.cues import WORDS
from crawler.core.dom.parser import ElementNode, TextNode
from crawler.core.dom.readings import Reading

_PERMALINK_SIGN = re.compile(r"[\s¶#§🔗⚓∞☍⛓↗\u200b\ufe0e\ufe0f\ue000-\uf8ff]+")
_ANCHOR = re.compile(r"anchor|permalink|hash|link")
_EDIT_ADDRESS = re.compile(r"action=edit|do=edit|/edit\b|[?&]section=")
_LIGATURE = re.compile(r"[a-z0-9_]+|[\ue000-\uf8ff]")
_PRIVATE_USE = re.compile(r"[\ue000-\uf8ff]")
_PICTOGRAPHS = "\u203c\u2049\u2122\u2139\u2194-\u21aa\u231a-\u23ff\u24c2\u25aa-\u27bf\u2934\u2935\u2b05-\u2b55"
_EMOJI = re.compile(
    f"(?:[{_PICTOGRAPHS}\U0001f000-\U0001faff][\ufe0f\u200d\U000e0020-\U000e007f]*|[#*0-9]\ufe0f?\u20e3)+"
)
_EMOJI_CLASS = re.compile(r"emoji|emoticon|smil(?:ey|ie)")
_SHORT_CODE = re.compile(r":[\w+-]+:|[:;]-?[()DPp]")
_ICON_NAME = re.compile(r"icon|check|tick|cross|yes|(?<![a-z])no(?![a-z])|\.svg")
_LABELLED = "[aria-label],[title],img[alt],svg title"
# An icon's label is a word or a few, and the icon is at most so many pixels wide.
_LABEL_LENGTH = 40
_ICON_SIZE = 48
# A sentence has so many words at least. An icon's label may be among so many on either side of it.
_SENTENCE, _NEAR = 4, 3
_LABEL = re.compile(r"[^\W\d_][^\W_]*(?:[ -][^\W_]+){0,2}")
_BEFORE_WORD = re.compile(r"[^\W\d]$|[(>→,]$")
_AFTER_WORD = re.compile(r"[.,;:)]|\s+[a-zß-ÿа-я>→(]")
_INITIAL = re.compile(r"[\"“‘]?[A-ZÀ-ÞА-Я]")
_QUOTES = "\"'“”„‘’«»「『"

PERMALINK, EDIT_LINK, ICON = (Reading("dropped", why) for why in ("permalink", "edit-link", "icon"))


def read_link(node: ElementNode, href: str, in_heading: bool, is_named: bool) -> Reading | None:
    """``is_named`` tells whether the class is one that permalinks have."""
    text = node.text.strip()
    if "#" in href or is_named:
        for unseen in node.select("[class]") if in_heading or is_named else ():
            if visibility.is_for_screen_readers(unseen):
                text = text.replace(unseen.text.strip(), "", 1)
        if _PERMALINK_SIGN.fullmatch(text) and (in_heading or is_named or "¶" in text or _is_beside_heading(node)):
            return PERMALINK
        says_so = tree.letters(text) in WORDS["permalink"] and (is_named or (in_heading and "perma" in text.lower()))
        if says_so and not _is_whole_line(node):
            return PERMALINK
    if in_heading and tree.letters(text) in WORDS["edit"] and not _is_whole_line(node):
        return EDIT_LINK if text[0] == "[" or _EDIT_ADDRESS.search(href) else None
    return None


def read_in_heading(node: ElementNode) -> Reading | None:
    """Read a part of a heading that is no link itself: a box of edit links, or a permalink that a script works."""
    text = node.text.strip()
    if not text or len(text) > _LABEL_LENGTH:
        return None
    if links := node.select("a[href]"):
        said = [tree.letters(link.text) for link in links]
        is_edit = WORDS["edit"].issuperset(said) and "".join(said) == tree.letters(text) and not _is_whole_line(node)
        return EDIT_LINK if is_edit and (text[0] == "[" or _EDIT_ADDRESS.search(tree.attr(links[0], "href"))) else None
    is_control = node.tag == "button" or node.attr("aria-hidden") == "true" or _ANCHOR.search(tree.classes(node))
    says_so = _PERMALINK_SIGN.fullmatch(text) or (node.tag == "button" and tree.letters(text) in WORDS["permalink"])
    return PERMALINK if is_control and says_so and not _is_whole_line(node) else None


def read_icon(node: ElementNode, is_font: bool) -> Reading | None:
    """An icon font draws a name as a picture. ``is_font`` tells whether the element is known to be set in one."""
    if len(node) != 1 or node.tag in tags.BLOCK:
        return None
    text = node.text.strip()
    if not _LIGATURE.fullmatch(text):
        return None
    is_mute = node.attr("aria-hidden") == "true" or node.attr("translate") == "no" or node.tag == "i"
    return ICON if is_font or _PRIVATE_USE.match(text) or ((is_mute or "_" in text) and text[0].isalpha()) else None


def read_emoji(image: ElementNode, alt: str) -> Reading | None:
    if _EMOJI.fullmatch(alt) or (_SHORT_CODE.fullmatch(alt) and _EMOJI_CLASS.search(tree.classes(image))):
        return Reading("text", alt)
    return None


def read_picture(image: ElementNode, alt: str, is_in_line: bool) -> Reading | None:
    """A picture may be a paragraph's first letter, or an icon that is a word of its sentence."""
    if is_in_line:
        return word if (word := read_word(image, alt)) and _is_small(image) else None
    if len(alt) > 2 or not _INITIAL.fullmatch(alt):
        return None
    # The picture may have a wrapper of its own.
    rest = image.next_sibling or (image.parent and image.parent.next_sibling)
    return Reading("text", alt) if rest is not None and rest.text[:1].isalpha() else None


def read_word(icon: ElementNode, label: str) -> Reading | None:
    """Give the label of an icon that stands between the words of a sentence, unless they say it too."""
    before, after = icon.previous_sibling, icon.next_sibling
    if type(before) is not TextNode or type(after) is not TextNode or not _LABEL.fullmatch(label):
        return None
    left, right = before.data.lower().split(), after.data.lower().split()
    if not (left and right) or not _BEFORE_WORD.search(left[-1]) or not _AFTER_WORD.match(after.data):
        return None
    is_said = not set(label.lower().split()).isdisjoint(map(tree.letters, (*left[-_NEAR:], *right[:_NEAR])))
    return None if is_said or len(left + right) < _SENTENCE else Reading("text", label)


def read_quotation(node: ElementNode) -> Reading | None:
    """Some write the marks themselves, and turn the browser's off."""
    text, before = node.text.strip(), node.previous_sibling
    if not text or text[0] in _QUOTES or (type(before) is TextNode and before.data[-1:] in tuple(_QUOTES)):
        return None
    if next(node.iter_elements(tags.BLOCK), None) is not None:
        return None
    return Reading("quotation", "‘’" if (above := tree.parent(node)) is not None and above.closest("q") else "“”")


def read_cell(cell: ElementNode) -> Reading | None:
    """A cell that shows only an icon has the icon's label as its value."""
    text = cell.text.strip()
    if len(text) > _LABEL_LENGTH or (icon := cell.select_one("svg,img,i,span,[aria-label],[title]")) is None:
        return None
    if cell.select_one("a,button,input,table") is not None:
        return None
    unseen = [
        node
        for node in cell.select("svg title,[class]")
        if node.tag == "title" or visibility.is_for_screen_readers(node)
    ]
    drawn = [
        node
        for node in cell.select("[class*=icon],[class*=symbols]")
        if read_icon(node, "material" in tree.classes(node))
    ]
    if len("".join(text.split())) > sum(len("".join(node.text.split())) for node in (*drawn, *unseen)):
        return None
    if not _is_in_data_row(cell):
        return None
    labelled = cell.select(_LABELLED)
    if icon.tag == "img" and not _is_small(icon):
        return None
    labels = [*map(tree.words, unseen), *(n.attr("aria-label") or n.attr("alt") or n.attr("title") for n in labelled)]
    label = " ".join(next(filter(None, labels), "").split())
    is_single = len(cell.select("svg,img,i")) <= 1
    return Reading("text", label) if is_single and 0 < len(label) <= _LABEL_LENGTH else None


def _is_in_data_row(cell: ElementNode) -> bool:
    row = tree.parent(cell)
    return row is not None and tree.words(row) != tree.words(cell) and row.select_one("table") is None


def _is_small(image: ElementNode) -> bool:
    width = tree.attr(image, "width").removesuffix("px")
    if width.isdecimal():
        return len(width) < 4 and int(width) <= _ICON_SIZE
    names = f"{tree.classes(image)} {tree.attr(image, 'src').lower()}"
    return _ICON_NAME.search(names) is not None or tree.letters(tree.attr(image, "alt")) in WORDS["answers"]


def _is_whole_line(node: ElementNode) -> bool:
    box = tree.box_of(node)
    return box is not None and box.tag in tags.HEADINGS and tree.words(box) == tree.words(node)


def _is_beside_heading(node: ElementNode) -> bool:
    box = tree.box_of(node)
    near = tree.beside(node), tree.beside(node, forwards=False), box
    return any(type(other) is ElementNode and (other.tag in tags.HEADINGS or other.tag == "dt") for other in near)
