"""Finds the lines of a page's byline, around its headline or at an end of its text, and reads their dates."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse

from crawler.core.content.entries import in_teaser
from crawler.core.content.marks.markup import all_names_of, around
from crawler.core.content.marks.names import LEVELS
from crawler.core.content.marks.times import DIGIT, MODIFIED, PUBLISHED, UNRELATED, times_in
from crawler.core.dom import tags
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.lexicon import any_of, terms
from crawler.core.metadata.sources import same_day
from crawler.core.values.dates import DayFirst, find_dates, is_weekday

# How many blocks from the headline, and from either end of the text, a byline can be.
_AFTER_HEADLINE = 14
_BEFORE_HEADLINE = 4
AROUND_TEXT = 5
# A longer block is prose, and its names and dates are what it is about.
_MAX_LINE = 200
# Without a label, a date is the page's own only in a line with this few other characters.
MAX_BESIDE_DATE = 80
# A label stands within this many characters before its date.
LABEL_REACH = 32
# A name that nothing marks as one is believed only in the lines nearest to the headline.
BARE_LINES = 5
# A box about the author may stand so many blocks after the text.
_AFTER_TEXT = 20
# A stray date before this year is one that the page is about.
_WEB = "1995"

_ANOTHERS = re.compile(r"comment(?!ar[yi])|related|recommend|caption|testimonial|(?<!p)review(?:s|er|[-_])|teaser")
_ASIDE = re.compile(r"sidebar|credit")
_DATELINE = re.compile(r"(?:[^\n]*\n)?(?:[A-ZÄÖÜ][\w ./-]{2,30}[,(] ?(?:den )?)?")
_AFTER_DATELINE = re.compile(r"\)?\s*(?:[-–—|•·.:/\n]|$)")
BY_PROGRAM = re.compile(rf"(?<![\w-]){any_of(terms('bylines', 'programs'))}(?![\w-])", re.I)
_WORD = re.compile(r"[^\W\d_]{3,}")
_YEAR = re.compile(r"\d{4}|年")
_OTHER_DAY = re.compile(rf"(?<!\w){any_of(terms('dates', 'other_days'))}(?: on| am| le| el)?\W*(?:\w+(?:day|tag),? )?$")


class Byline:
    """``kept`` are the blocks of the text, and ``headline`` is the index of the block that shows the title."""

    def __init__(self, document: Document, kept: Sequence[Block], headline: int | None, day_first: DayFirst) -> None:
        self._document, self._kept, self._headline, self._day_first = document, kept, headline, day_first

    @cached_property
    def _under_headline(self) -> list[Block]:
        top = self._headline
        return [] if top is None else [block for block in self.lines if -2 <= block.index - top <= BARE_LINES]

    def headline_date(self) -> str | None:
        """Give the date at the headline, if it is called that of publication or has no words beside it."""
        for block in self._under_headline:
            if not (dated := next(find_dates(block.text, self._day_first), None)):
                continue
            words = _WORD.findall(f"{block.text[: dated.start]} {block.text[dated.end :]}")
            is_alone = all(map(is_weekday, words)) or PUBLISHED.search(block.text.lower())
            for kind, value in self._dates_in(block):
                if kind == "published" and is_alone and block.kind != "cell" and not self.is_foreign(block):
                    return value
        return None

    def disowns(self, day: str) -> bool:
        """Tell whether the page shows a day only as that of something else, such as a change or a deadline."""
        find = same_day(day)
        blocks = [block for block in self._document.blocks if day[2:4] in block.text and find(block.text)]
        dates = (date for block in blocks if block.kind != "code" for date in self._dates_in(block))
        return bool(blocks) and not any(kind == "published" and value[:10] == day for kind, value in dates)

    @cached_property
    def dates(self) -> dict[str, str]:
        """The nearest date of each kind: ``published``, ``modified``, and ``dateline`` if that heads the text."""
        found: dict[str, str] = {}
        for block in self.lines:
            if DIGIT.search(block.text) or len(block.text) <= LABEL_REACH:
                for kind, value in self._dates_in(block):
                    if kind not in found and not self.is_foreign(block):
                        found[kind] = value
                        if kind == "modified" and self._is_at_top(block):
                            found["dateline"] = value
        # Press releases open with their date, and some pages set it in the heading.
        tops = [] if self._headline is None else self._document.blocks[self._headline : self._headline + BARE_LINES]
        for block in [] if found else filterfalse(self.is_foreign, tops):
            for dated in find_dates(block.text[:_MAX_LINE], self._day_first):
                opens = _DATELINE.fullmatch(before := block.text[: dated.start]) and not _OTHER_DAY.search(
                    before.lower()
                )
                is_marked = block.texts[0].parent.tag == "time" and not dated.start
                if opens and (is_marked or _AFTER_DATELINE.match(block.text, dated.end)):
                    return {"published": dated.value}
        return found

    def labelled_date(self) -> str | None:
        """Give the one date around the text that is called that of publication."""
        found = {
            value
            for block in self.outskirts
            if _YEAR.search(block.text) and PUBLISHED.search(block.text.lower()) and not self.is_foreign(block)
            for kind, value in self._dates_in(block)
            if kind == "published" and value >= _WEB
        }
        return found.pop() if len(found) == 1 else None

    def stray_date(self) -> str | None:
        """Give the date of a page that has only one, wherever it is, provided that it is set apart from prose."""
        found = set[str]()
        for block in self._document.blocks:
            if len(block.text) <= MAX_BESIDE_DATE and _YEAR.search(block.text) and not block.hidden:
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
                range(edge.index - AROUND_TEXT, edge.index + AROUND_TEXT), key=lambda i: abs(i - edge.index)
            )
        near = (blocks[index] for index in dict.fromkeys(places) if 0 <= index < len(blocks) and index != top)
        return [b for b in near if len(b.text) <= _MAX_LINE and b.kind != "code"]

    @cached_property
    def outskirts(self) -> list[Block]:
        """Those lines, and the ones that follow the text."""
        after = self._document.blocks[self._kept[-1].index :][:_AFTER_TEXT] if self._kept else []
        short = (block for block in after if len(block.text) <= _MAX_LINE and block.kind != "code")
        return list(dict.fromkeys([*self.lines, *short]))

    def is_foreign(self, block: Block, *, surely: bool = False) -> bool:
        """Tell whether a block belongs to a comment, a teaser or a picture, or, less surely, stands aside."""
        if block.kind == "caption" or in_teaser(self._document, block, self._headline):
            return True
        anchor = self._headline if self._headline is not None else self._kept[len(self._kept) // 2].index
        for element in around(block.element, 2 * LEVELS):
            if element.first_block <= anchor < element.end_block:
                break
            is_anothers, is_aside = _naming(all_names_of(element))
            if is_anothers or (not surely and (is_aside or element.tag == "nav")):
                return True
        return False

    def _is_at_top(self, block: Block) -> bool:
        top = self._headline if self._headline is not None else self._kept[0].index
        return block.index < min(top + _AFTER_HEADLINE, self._kept[-1].index if self._kept else top)

    def _dates_in(self, block: Block) -> Iterator[tuple[str, str]]:
        """A date that is called that of publication comes before the others of its line."""
        times = times_in(self._document, block, self._day_first, LABEL_REACH)
        for piece, length, written, stamp, label in sorted(times, key=lambda time: not PUBLISHED.search(time.label)):
            if _OTHER_DAY.search(label) or any(element.tag in tags.CODE for element in around(piece.parent, 3)):
                continue
            is_stamped = stamp and any(e.tag in ("time", "abbr", "relative-time") for e in around(piece.parent, 2))
            if not (value := stamp if is_stamped else written) or UNRELATED.search(label):
                continue
            names = all_names_of(piece.parent)
            is_change = MODIFIED.search(label) or BY_PROGRAM.search(block.text, 0, piece.end)
            if is_change or (MODIFIED.search(names) and not PUBLISHED.search(f"{label} {names}")):
                yield "modified", value
            elif PUBLISHED.search(label) or len(block.text) - length <= MAX_BESIDE_DATE:
                yield "published", value


@lru_cache(maxsize=4096)
def _naming(names: str) -> tuple[bool, bool]:
    """Tell whether the names of an element say that it belongs to something else, and whether that it stands aside."""
    return bool(_ANOTHERS.search(names)), bool(_ASIDE.search(names))
