"""Finds the authors and dates that a page shows to its readers, around its headline or at the end of its text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse

from crawler.core.content.entries import in_teaser
from crawler.core.content.marks.markup import around, names_of
from crawler.core.content.marks.names import LEVELS, marks_author
from crawler.core.content.marks.times import DIGIT, MODIFIED, PUBLISHED, UNRELATED, times_in
from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.lexicon import any_of, terms
from crawler.core.values.authors import LEAD, is_personal, is_phrase, shown_names
from crawler.core.values.cjk_names import HAS_KANA, IS_CJK, cjk_names
from crawler.core.values.dates import DayFirst, find_dates, is_weekday

# How many blocks from the headline, and from either end of the text, a byline can be.
_AFTER_HEADLINE = 14
_BEFORE_HEADLINE = 4
_AROUND_TEXT = 5
# A longer block is prose, and its names and dates are what it is about.
_MAX_LINE = 200
# Without a label, a date is the page's own only in a line with this few other characters.
_MAX_BESIDE_DATE = 80
# A label stands within this many characters before its date.
_LABEL_REACH = 32
# A name that nothing marks as one is believed only in the lines nearest to the headline.
_BARE_LINES = 5
# After a name, a byline has no more words than this, unless they say where, when or as what.
_MAX_AFTER_NAME = 6
# A stray date before this year is one that the page is about.
_WEB = "1995"

_FOREIGN_NAME = re.compile(
    r"comment(?!ar[yi])|related|sidebar|recommend|caption|credit|testimonial|(?<!p)review(?:s|er|[-_])|teaser"
)
_ANY_LEAD = re.compile(r"(?:by|von|par|por|door)\s|[:：]")
_INNER_LEAD = re.compile(
    rf"(?:^|(\w*)(\W*\s))(?:(?:by|von|par|por|door)\s+|({any_of(terms('bylines', 'labels'))}) ?[:：]\s*)", re.I
)
_DATELINE = re.compile(r"(?:[^\n]*\n)?(?:[A-ZÄÖÜ][\w ./-]{2,30}[,(] ?(?:den )?)?")
_AFTER_DATELINE = re.compile(r"\)?\s*(?:[-–—|•·.:/\n]|$)")
_BETWEEN = re.compile(r"[|•·\n]| [-–—/] | in ")
_BY_PROGRAM = re.compile(rf"(?<![\w-]){any_of(terms('bylines', 'programs'))}(?![\w-])", re.I)
_VERSION = re.compile(r" v?\d+\.\d+(?:\.\d{1,3})?(?![\d.]*\d)")
_YEAR = re.compile(r"\d{4}|年")
_OTHER_DAY = re.compile(rf"(?<!\w){any_of(terms('dates', 'other_days'))}(?: on| am| le| el)?\W*(?:\w+(?:day|tag),? )?$")
_PERSON = re.compile(r"(?:[^\W\d_][\w'’.-]* ){1,2}[^\W\d_][\w'’-]+")


class Byline:
    """``kept`` are the blocks of the text, and ``headline`` is the index of the block that shows the title."""

    def __init__(self, document: Document, kept: Sequence[Block], headline: int | None, day_first: DayFirst) -> None:
        self._document, self._kept, self._headline, self._day_first = document, kept, headline, day_first

    def authors(self) -> list[str]:
        """Names after "By" are the surest, then those that the markup calls an author's, then a name by the date."""
        for read, lines in (
            (self._announced, self.lines),
            (self._marked, self.lines),
            (self._bare, self.lines[:_BARE_LINES]),
            (self._personal, self.lines[:_BARE_LINES] if self._headline is not None else []),
        ):
            for block in lines:
                if (names := read(block)) and not self.is_foreign(block) and not _is_program(block.text, names[0]):
                    return names
        return []

    @cached_property
    def dates(self) -> dict[str, str]:
        """The nearest date of each kind: ``published``, ``modified``, and ``dateline`` if that heads the text."""
        found: dict[str, str] = {}
        for block in self.lines:
            if DIGIT.search(block.text) or len(block.text) <= _LABEL_REACH:
                for kind, value in self._dates_in(block):
                    if kind not in found and not self.is_foreign(block):
                        found[kind] = value
                        if kind == "modified" and self._is_at_top(block):
                            found["dateline"] = value
        # Press releases open with their date, and some pages set it in the heading.
        tops = [] if self._headline is None else self._document.blocks[self._headline : self._headline + _BARE_LINES]
        for block in [] if found else filterfalse(self.is_foreign, tops):
            for dated in find_dates(block.text[:_MAX_LINE], self._day_first):
                opens = _DATELINE.fullmatch(before := block.text[: dated.start]) and not _OTHER_DAY.search(
                    before.lower()
                )
                if opens and _AFTER_DATELINE.match(block.text, dated.end):
                    return {"published": dated.value}
        return found

    def stray_date(self) -> str | None:
        """Give the date of a page that has only one, wherever it is, provided that it is set apart from prose."""
        found = set[str]()
        for block in self._document.blocks:
            if len(block.text) <= _MAX_BESIDE_DATE and _YEAR.search(block.text) and not block.hidden:
                if block.kind in ("cell", "code") or not self._kept or self.is_foreign(block):
                    continue
                for kind, value in self._dates_in(block):
                    is_own = value >= _WEB and (kind == "published" or self._is_at_top(block))
                    found.add(value if is_own else "")
                if len(found) > 1:
                    return None
        return (found and found.pop()) or None

    @cached_property
    def lines(self) -> list[Block]:
        """The short blocks where a byline can be, the likeliest first."""
        blocks, places = self._document.blocks, list[int]()
        if (top := self._headline) is not None:
            places += sorted(
                range(top - _BEFORE_HEADLINE, top + _AFTER_HEADLINE), key=lambda i: max(i - top, 3 * (top - i))
            )
        for edge in (*self._kept[:1], *self._kept[-1:]):
            places += sorted(
                range(edge.index - _AROUND_TEXT, edge.index + _AROUND_TEXT), key=lambda i: abs(i - edge.index)
            )
        near = (blocks[index] for index in dict.fromkeys(places) if 0 <= index < len(blocks) and index != top)
        return [b for b in near if len(b.text) <= _MAX_LINE and b.kind != "code"]

    def is_foreign(self, block: Block) -> bool:
        """Tell whether a block belongs to a comment, a teaser or a picture."""
        if block.kind == "caption" or in_teaser(self._document, block, self._headline):
            return True
        anchor = self._headline if self._headline is not None else self._kept[len(self._kept) // 2].index
        for element in around(block.element, 2 * LEVELS):
            if element.first_block <= anchor < element.end_block:
                break
            if element.tag == "nav" or _FOREIGN_NAME.search(names_of(element, "id", "data-testid")):
                return True
        return False

    def _is_at_top(self, block: Block) -> bool:
        top = self._headline if self._headline is not None else self._kept[0].index
        return block.index < min(top + _AFTER_HEADLINE, self._kept[-1].index if self._kept else top)

    def _announced(self, block: Block) -> list[str]:
        """Read the names after "By", which may also be a block of its own."""
        text, blocks = block.text, self._document.blocks
        if IS_CJK.search(text) and (names := cjk_names(text, self._is_japanese)):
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
        is_bare = lead[0].strip().isalpha() and not DIGIT.search(text) and not self._marked(block)
        return [] if names and is_bare and is_phrase(names[0]) else names

    @cached_property
    def _is_japanese(self) -> bool:
        return any(HAS_KANA.search(block.text) for block in (*self._kept[:_BARE_LINES], *self.lines))

    @staticmethod
    def _opens_byline(lead: re.Match[str], block: Block) -> bool:
        before = block.text[: lead.end()].lower()
        if (lead[1] or "").lower() in terms("bylines", "other_roles") or block.kind == "heading":
            return False
        # A label is one of several fields if another label, or a rule, comes before it.
        if lead[3] and (":" in block.text[: lead.start()] or _BETWEEN.search(lead[2] or "")):
            return True
        return not lead[1] or bool(PUBLISHED.search(before) or next(find_dates(block.text), None))

    def _marked(self, block: Block) -> list[str]:
        """Read the names in elements that are classed, or linked, as an author's."""
        if not terms("bylines", "other_roles").isdisjoint(block.text.lower().split()[:2]):
            return []
        names = list[str]()
        for piece in block.texts:
            near = (e for e in around(piece.parent, LEVELS) if e.end_block - e.first_block <= _AROUND_TEXT)
            if (holder := next(filter(marks_author, near), None)) and (not names or holder.tag == "a"):
                names += [name for name in shown_names(block.text[piece.start : piece.end]) if name not in names]
        return names

    def _bare(self, block: Block) -> list[str]:
        """Read a line that has the shape of a person's name, if a portrait with that name or a date is beside it."""
        if not block.text.istitle() or not _PERSON.fullmatch(block.text):
            return []
        elements, blocks = self._document.elements, self._document.blocks
        before = elements[max(0, block.element.index - 2 * LEVELS) : block.element.end]
        has_portrait = any(e.tag == "img" and block.text in e.get("alt") for e in before)
        beside = [other for other in blocks[block.index + 1 : block.index + 3] if len(other.text) <= _LABEL_REACH]
        is_dated = any(next(self._dates_in(other), None) for other in beside)
        return shown_names(block.text) if is_dated and (has_portrait or not block.link_length) else []

    def _personal(self, block: Block) -> list[str]:
        """Read a known given name and a family name, if they are a line or a part of one."""
        if block.kind not in ("paragraph", "item") or len(block.text) > _MAX_BESIDE_DATE:
            return []
        parts = (part.strip() for part in _BETWEEN.split(block.text) if part.istitle())
        return next(([part] for part in parts if is_personal(part) and part not in self._document.title), [])

    def _dates_in(self, block: Block) -> Iterator[tuple[str, str]]:
        """A date that is called that of publication comes before the others of its line."""
        times = times_in(self._document, block, self._day_first, _LABEL_REACH)
        for piece, length, written, stamp, label in sorted(times, key=lambda time: not PUBLISHED.search(time.label)):
            if _OTHER_DAY.search(label) or any(element.tag in tags.CODE for element in around(piece.parent, 3)):
                continue
            is_stamped = stamp and any(e.tag in ("time", "abbr", "relative-time") for e in around(piece.parent, 2))
            if not (value := stamp if is_stamped else written) or UNRELATED.search(label):
                continue
            names = names_of(piece.parent, "id", "data-testid")
            is_change = MODIFIED.search(label) or _BY_PROGRAM.search(block.text, 0, piece.end)
            if is_change or (MODIFIED.search(names) and not PUBLISHED.search(f"{label} {names}")):
                yield "modified", value
            elif PUBLISHED.search(label) or len(block.text) - length <= _MAX_BESIDE_DATE:
                yield "published", value


def _is_program(line: str, name: str) -> bool:
    """A program has a version. "Ada Marsh 12.05.24" has a date."""
    before, _, after = line.partition(name)
    return bool(
        _BY_PROGRAM.search(before) or (" " not in name and _VERSION.match(after) and not any(find_dates(after)))
    )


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
