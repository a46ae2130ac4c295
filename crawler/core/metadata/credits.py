"""Reads the names in a page's byline."""

import re
from functools import cached_property

from crawler.core.content.marks.markup import around
from crawler.core.content.marks.names import LEVELS, marks_author
from crawler.core.content.marks.times import DIGIT, PUBLISHED
from crawler.core.dom import tags
from crawler.core.dom.nodes import Block, Element
from crawler.core.lexicon import any_of, terms
from crawler.core.lexicon.unspaced import HAN, HANGUL, KANA
from crawler.core.metadata.byline import AROUND_TEXT, BARE_LINES, BY_PROGRAM, LABEL_REACH, MAX_BESIDE_DATE, Byline
from crawler.core.values.authors import LEAD, is_personal, is_phrase, may_be_person, shown_names
from crawler.core.values.dates import find_dates, is_weekday, next_date

# After a name, a byline has no more words than this, unless they say where, when or as what.
_MAX_AFTER_NAME = 6

# These stand in an author's box, or credit a picture.
_NO_NAME = re.compile(r"descr|(?<![a-z])(?:bio|job|role|img|photo)(?![a-z])|licen[sc]e|share|social")
_ANY_LEAD = re.compile(r"(?:by|von|par|por|door)\s|[:：]")
_INNER_LEAD = re.compile(
    rf"(?:^|(?<!\w)(\w*+)(\W*\s))(?:(?:by|von|par|por|door)\s+|({any_of(terms('bylines', 'labels'))}) ?[:：]\s*)", re.I
)
_BETWEEN = re.compile(r"[|•·\n]| [-–—/] | in ")
_VERSION = re.compile(r" v?\d+\.\d+(?:\.\d{1,3})?(?![\d.]*\d)")
_IS_CJK, _HAS_KANA = re.compile(f"[{HAN}々{KANA}ー{HANGUL}]"), re.compile(f"[{KANA}]")
_PERSON = re.compile(r"(?:[^\W\d_][\w'’.-]* ){1,2}[^\W\d_][\w'’-]+")


class Credits(Byline):
    def authors(self) -> list[str]:
        """Names after "By" are the surest, then those that the markup calls an author's, then a name by the date."""
        nearest = self.lines[:BARE_LINES]
        for read, lines in (
            (self.announced, self.lines),
            (self.marked, self.lines),
            (self.bare, nearest),
            (self.personal, nearest if self._headline is not None else []),
        ):
            for block in lines:
                if (names := read(block)) and self.may_credit(block, names[0]) and not self.is_foreign(block):
                    return names
        return []

    def may_credit(self, block: Block, name: str) -> bool:
        """Rule out a program, and a name below a line such as "Reviewed by"."""
        above = (
            self._document.blocks[block.index - 1].text[-LABEL_REACH:].lower().rstrip(":").split()
            if block.index
            else []
        )
        if len(above) > 1 and above[-2] in terms("bylines", "other_roles") and LEAD.match(above[-1]):
            return False
        return not _is_program(block.text, name)

    def announced(self, block: Block) -> list[str]:
        """Read the names after "By", which may also be a block of its own."""
        text, blocks = block.text, self._document.blocks
        if not text.isascii() and _IS_CJK.search(text):
            from crawler.core.values.cjk_names import cjk_names  # Its patterns take long to compile.

            if names := cjk_names(text, self._is_japanese):
                return names
        lead = LEAD.match(text)
        if lead is None:
            lead = _INNER_LEAD.search(text) if _ANY_LEAD.search(text.lower()) else None
            if lead is None or not self._opens_byline(lead, block):
                return []
        if lead.end() == len(text):
            return shown_names(blocks[block.index + 1].text) if block.index + 1 < len(blocks) else []
        # An element that starts right after the lead tells where the name ends.
        own = next((piece for piece in block.texts if piece.start == lead.end()), None)
        names = shown_names(text[lead.end() :])
        if own and len(names) <= 1 and (marked := shown_names(text[own.start : own.end])):
            return marked
        if names and _goes_on(text[lead.end() :], names):
            return []
        # With nothing but "By" to say so, "By Appointment Only" names nobody.
        is_bare = lead[0].strip().isalpha() and not DIGIT.search(text) and not self.marked(block)
        return [] if names and is_bare and is_phrase(names[0]) else names

    @cached_property
    def _is_japanese(self) -> bool:
        return any(_HAS_KANA.search(block.text) for block in (*self._kept[:BARE_LINES], *self.lines))

    @staticmethod
    def _opens_byline(lead: re.Match[str], block: Block) -> bool:
        before = block.text[: lead.end()].lower()
        if (lead[1] or "").lower() in terms("bylines", "other_roles") or block.kind == "heading":
            return False
        # A label is one of several fields if another label, or a rule, comes before it.
        if lead[3] and (":" in block.text[: lead.start()] or _BETWEEN.search(lead[2] or "")):
            return True
        return not lead[1] or bool(PUBLISHED.search(before) or next_date(block.text, 0, len(block.text)))

    def marked(self, block: Block) -> list[str]:
        """Read the names in elements that are classed, or linked, as an author's."""
        names = list[str]()
        for piece in block.texts:
            if (holder := self._author_box(piece.parent)) and (not names or holder.tag == "a"):
                if piece.parent.tag in tags.CODE or _NO_NAME.search(holder.classes.lower()):
                    continue
                found = shown_names(block.text[piece.start : piece.end])
                names += [name for name in found if name not in names and not is_phrase(name)]
        return names if names and terms("bylines", "other_roles").isdisjoint(block.text.lower().split()[:2]) else []

    def _author_box(self, element: Element) -> Element | None:
        """Find the nearest small element around a piece of text that is marked as an author's."""
        known = self._marks_author
        for box in around(element, LEVELS):
            if box.end_block - box.first_block > AROUND_TEXT:
                break
            if box not in known:
                known[box] = marks_author(box)
            if known[box]:
                return box
        return None

    @cached_property
    def _marks_author(self) -> dict[Element, bool]:
        return {}

    def bare(self, block: Block) -> list[str]:
        """Read a line that has the shape of a person's name, if a portrait with that name or a date is beside it."""
        if not _PERSON.fullmatch(block.text) or not (block.text.istitle() or may_be_person(block.text)):
            return []
        elements, blocks = self._document.elements, self._document.blocks
        before = elements[max(0, block.element.index - 2 * LEVELS) : block.element.end]
        has_portrait = any(e.tag == "img" and block.text in e.get("alt") for e in before)
        beside = [other for other in blocks[block.index + 1 : block.index + 3] if len(other.text) <= LABEL_REACH]
        is_dated = any(next(self._dates_in(other), None) for other in beside)
        is_name = has_portrait or not block.link_length or is_personal(block.text)
        return shown_names(block.text) if is_dated and is_name else []

    def personal(self, block: Block) -> list[str]:
        """Read a known given name and a family name, if they are a line or a part of one."""
        if block.kind not in ("paragraph", "item") or len(text := block.text) > MAX_BESIDE_DATE:
            return []
        # Beside a date, any name will do, save the town of a dateline.
        if (dated := next(find_dates(text, lambda: True), None)) and text[: dated.start].rstrip().endswith(","):
            dated = None
        if dated:
            text = f"{text[: dated.start]}|{text[dated.end :]}"
        parts = (part.strip(" ,").partition(", ")[0] for part in _BETWEEN.split(text))
        people = (part for part in parts if may_be_person(part) and (dated or is_personal(part)) and not part.isupper())
        return next(([part] for part in people if _PERSON.fullmatch(part) and part not in self._document.title), [])


def _is_program(line: str, name: str) -> bool:
    """A program has a version. "Ada Marsh 12.05.24" has a date."""
    before, _, after = line.partition(name)
    return bool(BY_PROGRAM.search(before) or (" " not in name and _VERSION.match(after) and not any(find_dates(after))))


def _goes_on(text: str, names: list[str]) -> bool:
    """Tell whether what looks like a name opens a sentence, as in "By Easter Monday the ice had gone"."""
    if any(is_weekday(word) and len(word) > 3 for word in names[0].split()):
        return True
    rest = text.rpartition(names[-1])[2].strip(" ,").split()
    small = terms("bylines", "stops") | terms("bylines", "jobs") | {"for", "with", "from"}
    is_sentence = text[-1] in ".!?,;:" or len(rest) > _MAX_AFTER_NAME
    plain = [word for word in rest[:_MAX_AFTER_NAME] if word.islower()]
    return (
        is_sentence and len(plain) > 1 and rest[0].islower() and small.isdisjoint(word.strip(",.") for word in rest[:3])
    )
