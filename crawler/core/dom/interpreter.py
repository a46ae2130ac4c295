"""Says how each element of a page is read, by handing it to the rule that knows its kind.

What must be known before the walk gets there is settled at the start. All else is asked by the walk, and only for
the few elements whose tag, class or style gives a cue.
"""

import re

from crawler.core.dom import assembly, code_blocks, formulas, notes, raised, roles, signs, tables, tabs, tags, tree
from crawler.core.dom.cues import cue_of
from crawler.core.dom.parser import ElementNode, with_tag
from crawler.core.dom.readings import APART, OWN_LINE, VERSE, Reading, Readings
from crawler.core.dom.sheet import Sheet

_ICON_TAGS = frozenset({"mat-icon", "md-icon"})
#: The tags that are always worth a look.
WATCHED = (
    _ICON_TAGS | formulas.TAGS | {"code", "img", "mjx-container", "q", "script", "small", "sub", "sup", "table", "td"}
)

# Each search costs a pass over the tree, so there is one, and it asks little. The rules sort out what it finds.
_CANDIDATES = (
    "d-footnote,[aria-describedby],[class]:is([class*=tab],[class*=note],[class*=tip],[class*=popover]),"
    f"[role]:is([role^=t],[role*=note],[role=img][aria-label],{','.join(f'[role={r}]' for r in sorted(roles.ROLES))}),"
    '[style]:is([style*="white-space" i],[style*="vertical-align" i],[style*=Material],[style*=relative][style*=top],'
    "[style*=monospace],[style*=Courier],[style*=mso-list],[style*=Symbol],[style*=dings],"
    f"[style*=block]:not([style*=inline]):is({','.join(sorted(tags.PHRASES))})),"
    + ",".join(f"[{name}]" for name in formulas.ATTRIBUTES)
)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(super|sub)|position\s*:\s*relative.*(top)\s*:\s*-0?\.[3-7]\d*em")
_ICON_FONT = re.compile(r"font-family\s*:[^;]*material (?:icons|symbols)")
_OWN_LINE = re.compile(r"display\s*:\s*block")
_KEEPS_LINES = re.compile(r"white-?space(?:\s*:\s*|-)(?:pre|break-spaces)")
_LINE_CUES = ("listing", "own_line", "verse")
_ONLY_LAID_OUT = frozenset({"a", "div", "span"})
_SIGNS = {"sup": "^", "super": "^", "top": "^", "raised": "^", "sub": "_", "lowered": "_"}
# Rules look at no more of the text before an element than a price takes.
_CONTEXT = 24


class Interpreter:
    def __init__(self, root: ElementNode) -> None:
        self.readings: Readings = {}
        #: Whether the walk had passed an element by the time that its reading was known.
        self.is_late = False
        #: Whether shadow roots, streamed parts or a table's have taken the tree out of the order of the source.
        self.is_assembled = assembly.assemble(root, with_tag(root, "template"))
        self.sheet = Sheet(root)
        self._targets = tree.Targets(root)
        self._language = tree.attr(root, "lang")[:2].lower()
        #: The elements that are worth a look for something other than their tag or class.
        self.styled: set[ElementNode] = set()
        self._rearrange(root.select(_CANDIDATES))
        for listing in with_tag(root, "pre"):
            code_blocks.read_listing(listing, self.readings)

    def _rearrange(self, candidates: list[ElementNode]) -> None:
        """Move labels to their panels and notes out of their lines, and list the other candidates for the walk."""
        with_tabs, with_notes, tips = [], [], set()
        for node in candidates:
            attr = node.attr
            role, classes = attr("role"), attr("class") or ""
            if role in roles.ROLES and (reading := roles.read_role(node, role)):
                self.readings[node] = reading
            if role == "tab" or tabs.may_hold_tabs(classes):
                with_tabs.append(node)
            if notes.may_be_note(node, role, classes):
                with_notes.append(node)
            if (tip := notes.tip_beside(node)) is not None:
                with_notes.append(tip)
                tips.add(tip)
            if (style := attr("style")) and node.tag == "span":
                roles.read_pasted_item(node, style.lower(), self.readings)
            if (role == "img" and attr("aria-label")) or style or any(map(attr, formulas.ATTRIBUTES)):
                self.styled.add(node)
        tabs.arrange_tabs(with_tabs, self._targets, self.readings)
        notes.set_notes_apart(list(dict.fromkeys(with_notes)), tips, self.readings)

    def read(self, node: ElementNode, tag: str, classes: str, kind: str, line: list[str], gap: str) -> Reading | None:
        """``kind`` is that of the block so far, ``line`` its text in pieces, and ``gap`` the white space after that."""
        if (known := self.readings.get(node)) is not None:
            return known
        cue = cue_of(classes)
        if tag == "a":
            if (reading := self._link(node, node.attr("href") or "", cue, kind)) or not cue:
                return reading or self._by_lines(node, tag, classes, kind)
        elif tag == "img":
            alt = node.attr("alt") or ""
            is_words = alt.isascii() and ":" not in alt and ";" not in alt
            emoji = None if is_words else signs.read_emoji(node, alt.strip())
            reading = emoji or formulas.read_picture(node, alt, classes)
            return reading or (signs.read_picture(node, alt.strip(), bool(line)) if alt and kind != "code" else None)
        elif tag == "q":
            return signs.read_quotation(node) if kind != "code" else None
        elif tag == "td":
            if (reading := signs.read_cell(node)) or not (cue or node in self.styled):
                return reading
        elif tag == "table":
            if reading := code_blocks.read_table(node, kind == "code", self.readings):
                return reading
            self.is_assembled |= tables.arrange_table(node, self.readings)
            return self.readings.get(node)
        elif tag == "script":
            return formulas.read_formula(node) if (node.attr("type") or "").startswith("math/") else None
        elif tag in formulas.TAGS or tag == "mjx-container" or cue == "formula":
            formula = formulas.read_formula(node) if kind != "code" or tag == "math" else None
            if formula and tag == "math" and (picture := formulas.picture_of(node)) is not None:
                self.readings[picture] = formula
            return formula
        elif tag == "code" and (kind == "code" or ("\n" not in node.text and len(node) < 2)):
            return None
        if cue in ("", "own_line") and tag in _ONLY_LAID_OUT and kind != "heading" and node not in self.styled:
            reading = None
        elif cue == "maybe-icon" and node not in self.styled:
            reading = signs.read_icon(node, tag in _ICON_TAGS) if kind != "code" else None
        else:
            reading = self._by_look(node, tag, cue, kind, "" if gap else "".join(line[-4:])[-_CONTEXT:])
        return reading or self._by_lines(node, tag, classes, kind)

    def _by_lines(self, node: ElementNode, tag: str, classes: str, kind: str) -> Reading | None:
        cue, style = cue_of(classes), self.sheet.layout_of(node, classes)
        if node in self.styled:
            style += f";{tree.attr(node, 'style').lower()}"
        if not (style or cue in _LINE_CUES) or kind == "code" or tag in tags.PREFORMATTED:
            return None
        if (cue == "verse" or _KEEPS_LINES.search(f"{style} {classes}")) and "\n" in node.text.strip():
            return VERSE
        if tag not in tags.PHRASES or not (cue == "own_line" or _OWN_LINE.search(style)):
            return None
        # On a wide screen it may be in line after all. A floating letter starts a word.
        is_in_line = "inline" in classes or "inline" in style or "float" in style or len(node.text.strip()) < 2
        return None if is_in_line else OWN_LINE

    def _link(self, node: ElementNode, href: str, cue: str, kind: str) -> Reading | None:
        if kind == "code" or (href == "#" and kind != "heading"):
            return None
        if reading := signs.read_link(node, href, kind == "heading", cue == "permalink"):
            return reading
        if "#" not in href or not notes.is_mark(text := tree.words(node)):
            return None
        call = notes.read_call(node, self._targets, self.readings)
        return call or (Reading("text", f"[{text}]") if text.isdigit() and notes.is_named_mark(node) else None)

    def _by_look(self, node: ElementNode, tag: str, cue: str, kind: str, before: str) -> Reading | None:
        style = tree.attr(node, "style").lower() if node in self.styled else ""
        shifted = _SHIFTED.search(style) if style else None
        if tag not in tags.BLOCK and (
            sign := _SIGNS.get(tag) or _SIGNS.get(shifted[shifted.lastindex or 0] if shifted else cue)
        ):
            return self._raised(node, sign, before)
        if cue == "edit":
            return signs.EDIT_LINK
        if cue == "permalink" and tag != "a":
            return signs.read_link(node, "", kind == "heading", True)
        if cue == "icon" or tag in _ICON_TAGS or (style and _ICON_FONT.search(style)):
            return signs.read_icon(node, True)
        if cue == "mark" and tag != "a":
            return notes.read_mark(node, self._targets, self.readings)
        if cue == "cents" or (tag == "small" and raised.is_price(before)):
            return raised.read_cents(node, before, self._language)
        if cue == "fraction":
            return raised.read_fraction(node, before)
        if kind == "heading" and tag in ("button", "small", "span"):
            if tag == "button":
                tabs.open_accordion(node, self._targets, self.readings)
            return signs.read_in_heading(node)
        if kind != "code" and cue == "line" and (holder := tree.parent(node)) is not None:
            if tree.beside(node, forwards=False) is None:
                self._add_listing(code_blocks.holder_of(holder), is_passed=True)
        elif kind != "code" and (cue == "listing" or tag == "code" or code_blocks.is_styled_as_code(style)):
            self._add_listing(code_blocks.find_listing(node))
            return self.readings.get(node)
        if node not in self.styled:
            return None
        if any(map(node.attr, formulas.ATTRIBUTES)):
            return formulas.read_formula(node)
        if not (label := tree.attr(node, "aria-label").strip()) or (tag != "svg" and node.text.strip()):
            return None
        return (None if tag == "svg" else signs.read_emoji(node, label)) or signs.read_word(node, label)

    def _raised(self, node: ElementNode, sign: str, before: str) -> Reading | None:
        if call := notes.read_call(node, self._targets, self.readings):
            self.readings[node] = call
            return call
        if cue_of(tree.classes(node)) == "mark" and (mark := notes.read_mark(node, self._targets, self.readings)):
            return mark
        last = tree.beside(node, forwards=False)
        if node.text.strip() == "," and type(last) is ElementNode and self.readings.get(last, APART).role == "call":
            return Reading("call")
        # The mark of a note that is elsewhere stays a link, and must not be taken for an exponent.
        for link in node.select("a[href]"):
            if (text := tree.words(link)).isalnum() and notes.is_mark(text) and "[" not in node.text:
                self.readings.setdefault(link, Reading("text", f"[{text}]"))
        return raised.read_raised(node, sign, before, self._language, self.readings)

    def _add_listing(self, listing: ElementNode | None, is_passed: bool = False) -> None:
        if listing is not None and listing not in self.readings:
            count = len(self.readings)
            code_blocks.read_listing(listing, self.readings)
            self.is_late |= is_passed or len(self.readings) > count + 1
