"""Lists the names that could be an article's authors, with the evidence for each. A change here needs new trees."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache

import numpy as np

from crawler.core.arrays import Floats
from crawler.core.content.marks.markup import around, names_of
from crawler.core.content.marks.names import LEVELS, marks_author
from crawler.core.content.marks.times import DIGIT
from crawler.core.content.selection import Selection
from crawler.core.declared.site_name import letters
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.lexicon import terms
from crawler.core.lexicon.name_words import is_ordinary, sort_of
from crawler.core.metadata.credits import Credits
from crawler.core.values.authors import LEAD, is_job, is_personal, is_phrase, may_be_person, shown_names
from crawler.core.values.dates import WrittenDate, next_date

# A part of a line that has more characters, or a name that has more words, is something else.
_MAX_PART, _MAX_WORDS = 90, 4
# So many pieces of a line are tried, and so many elements before it may be a portrait.
_MAX_PIECES, _PORTRAIT_REACH = 8, 10
# A copyright line is among so many last blocks.
_FOOTER_BLOCKS = 12

_BETWEEN = re.compile(r"[|•·\n/]| [-–—] | in ")
_DETAILS = re.compile(r"meta|info|detail|credit")
#: Where a name was found. Each has the highest value that any of its places gives.
_EVIDENCE = """
trusted declared declarations announced marked bare personal loose below above start end dated by_date share linked
heading item kept details author_box portrait job other_role foreign
""".split()  # noqa: SIM905


class Candidates:
    """``declared`` has the names of each source that gives some, and ``own`` the letters of the site's names."""

    def __init__(
        self,
        document: Document,
        selection: Selection,
        byline: Credits,
        declared: list[list[str]],
        trusted: list[str],
        own: Collection[str],
    ) -> None:
        self._document, self._selection, self._byline, self._declared, self._own = (
            document,
            selection,
            byline,
            declared,
            own,
        )
        self._found: dict[str, tuple[list[str], defaultdict[str, float]]] = {}
        self._note(trusted, {"trusted": 1})
        for rank, names in enumerate(declared, 1):
            self._note(names, {"declared": 1 / rank, "declarations": declared.count(names)})
        for block in byline.outskirts:
            ways = defaultdict[tuple[str, ...], dict[str, float]](dict)
            for way, names in self._read(block):
                if names:
                    ways[tuple(names)][way] = 1
            for read, evidence in ways.items():
                if byline.may_credit(block, read[0]) and not self._is_anothers(block):
                    self._note([*read], evidence | self._place(block, read))
        self._found = {key: found for key, found in self._found.items() if _is_supported(*found)}
        self.names = [names for names, _ in self._found.values()]

    @cached_property
    def features(self) -> Floats:
        """A row for each feature, and a column for each of ``names``."""
        text, found = "\n".join([block.text for block in self._document.blocks]).lower(), self._found.values()
        notices = " ".join(b.text.lower() for b in self._document.blocks[-_FOOTER_BLOCKS:] if "©" in b.text)
        first = self._declared[0][0] if self._declared else ""
        of_page = [len(self._declared), is_personal(first), bool(first) and first.lower() in text]
        of_page += [any(seen[way] for _, seen in found) for way in ("announced", "marked")]
        credited = [
            key for key, (_, seen) in self._found.items() if seen["declared"] + seen["announced"] + seen["marked"]
        ]
        columns = []
        for key, (names, seen) in self._found.items():
            name = names[0].lower()
            elsewhere = [text.count(name), name in notices, name in self._document.title.lower()]
            elsewhere += [
                any(letters(name) in own for own in self._own),
                sum(key in other for other in credited if other != key),
            ]
            columns.append([*(seen[way] for way in _EVIDENCE), *_looks(names), *elsewhere, *of_page])
        return np.array(columns, np.float32).T

    def _note(self, names: list[str], evidence: dict[str, float]) -> None:
        if key := letters("".join(names)):
            _, seen = self._found.setdefault(key, (names, defaultdict(float)))
            seen.update({way: value for way, value in evidence.items() if value and value > seen[way]})

    def _is_anothers(self, block: Block) -> bool:
        is_comment = any(block.index in comment for comment in self._selection.comments)
        return is_comment or self._byline.is_foreign(block, surely=True)

    def _read(self, block: Block) -> Iterator[tuple[str, list[str]]]:
        byline, text = self._byline, block.text
        yield from (("announced", byline.announced(block)), ("marked", byline.marked(block)))
        yield from (("bare", byline.bare(block)), ("personal", byline.personal(block)))
        rest = f"{text[: date.start]}|{text[date.end :]}" if (date := _date_in(block)) else text
        pieces = (text[piece.start : piece.end] for piece in block.texts[:_MAX_PIECES])
        for part in dict.fromkeys([*_BETWEEN.split(rest), *pieces]):
            if 2 < len(part) < _MAX_PART and (names := _loose_names(part)) and _is_unlabelled(names[0], text):
                yield "loose", [*names]

    def _place(self, block: Block, names: tuple[str, ...]) -> dict[str, float]:
        blocks, at, kept, headline = self._document.blocks, block.index, self._selection.kept, self._selection.headline
        below = at - (kept[0] if headline is None else headline)
        before, after = blocks[max(0, at - 1) : at], blocks[at + 1 : at + 3]
        near = self._document.elements[max(0, block.element.index - _PORTRAIT_REACH) : block.element.end]
        boxes = around(block.element, LEVELS)
        opening = " ".join([*(" ".join(other.text.split()[-2:]) for other in before), *block.text.split()[:3]])
        return {
            "below": 1 / below if below > 0 else 0,
            "above": -1 / below if below < 0 else 0,
            "start": 1 / (1 + abs(at - kept[0])),
            "end": 1 / (1 + abs(at - kept[-1])),
            "dated": bool(_date_in(block)),
            "by_date": any(map(_date_in, before + after)),
            "share": len(" ".join(names)) / len(block.text),
            "linked": block.link_length / len(block.text),
            "foreign": self._byline.is_foreign(block),
            "heading": block.kind == "heading",
            "item": block.kind == "item",
            "kept": at in kept,
            "details": any(_DETAILS.search(names_of(box)) for box in boxes),
            "author_box": any(map(marks_author, boxes)),
            "portrait": any(element.tag == "img" and names[0] in element.get("alt") for element in near),
            "job": any(is_job(b.text.replace(",", " ")) for b in (block, *after[:1]) if len(b.text) < _MAX_PART),
            "other_role": not terms("bylines", "other_roles").isdisjoint(opening.lower().split()),
        }


@lru_cache(maxsize=4096)
def _loose_names(part: str) -> tuple[str, ...]:
    """Read a part of a line as names, although nothing announces them. What follows a "By" has been judged already."""
    if _is_everyday(part) or is_ordinary(part.strip()) or LEAD.match(part.strip()):
        return ()
    names = shown_names(part)
    return tuple(names) if names and len(names[0].split()) <= _MAX_WORDS and not is_phrase(names[0]) else ()


def _is_everyday(part: str) -> bool:
    """Most lines around a text are a few plain words. No name is among them, and that is quicker to tell."""
    return part.replace(" ", "").isalpha() and is_phrase(part)


def _is_supported(names: list[str], seen: defaultdict[str, float]) -> bool:
    """Capitalised words alone may be a place or a topic. It takes a given name, or something of a byline by them."""
    if any(seen[way] for way in ("trusted", "declared", "announced", "marked", "bare", "personal")):
        return True
    signs = ("by_date", "linked", "details", "author_box", "portrait", "job")
    is_name = " " not in names[0] or may_be_person(names[0])
    return is_personal(names[0]) or (is_name and any(seen[sign] for sign in signs))


def _is_unlabelled(name: str, line: str) -> bool:
    """After a label that announces no author, such as "Contact:", a name is someone else's."""
    before = line.partition(name)[0].lower()
    return not before.rstrip().endswith(":") and terms("bylines", "other_roles").isdisjoint(before.split()[-2:])


def _date_in(block: Block) -> WrittenDate | None:
    text = block.text
    return next_date(text, 0, len(text)) if len(text) < 2 * _MAX_PART and DIGIT.search(text) else None


def _looks(names: list[str]) -> list[float]:
    name = names[0]
    sorts = [sort_of(word) for word in name.replace(",", " ").split()]
    people = [is_personal(name), may_be_person(name), sum(map(may_be_person, names)) / len(names)]
    words = [sorts.count("word") / len(sorts), sorts[0] == "given", sorts[-1] == "family"]
    return [len(names), len(sorts), name.isupper(), name.islower(), *people, *words]
