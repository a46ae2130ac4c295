"""The ``page-number`` algorithm: finds runs of numbered links, their URL pattern, and this page's place in the run."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from crawler.core.dom.nodes import Element
from crawler.core.metadata.pagination.addresses import address, names_page, turn
from crawler.core.metadata.pagination.links import Candidate, Links, Way, link_around, names, setting

# Between two numbers of a run there are at most this many other texts, such as "|", "…" or a hidden "Page".
_MAX_BETWEEN = 2
# Calendars and tables have many numbers that are no links. A pager has the current page, and perhaps a total.
_MAX_UNLINKED = 2
# No pager lists more pages, and finding a pattern compares their URLs.
_MAX_RUN = 500
# "[ Página 12 ]" is as long as a label gets.
_MAX_LABEL = 13

_NUMBER = re.compile(
    r"[\s\[(|,-]*+(?:(?:page|seite|página|pagina)\s|第)?(\d{1,3}[,.]\d{3}|\d{1,5})(?: ?[-–] ?(\d{1,5})|ページ|[页頁])?"
    r"[\s\])|,.…-]*",
    re.I,
)
_DIGITS = re.compile(r"(\d{1,18})")
_CURRENT = re.compile(r"current|(?<!in)active|selected|(?<![a-z])(?:cur|on|now)(?![a-z])")


@dataclass(frozen=True, slots=True)
class _Number:
    value: int
    element: Element
    #: ``None`` if it is no link.
    url: str | None


@dataclass(frozen=True, slots=True)
class _Pattern:
    """The URL of page n is ``before + str(step * n + offset) + after``."""

    before: str
    after: str
    step: int
    offset: int

    def url(self, page: int) -> str:
        return f"{self.before}{self.step * page + self.offset}{self.after}"


def page_number(links: Links) -> Iterator[Candidate]:
    for run in number_runs(links):
        linked = {number.value: number.url for number in run if number.url}
        if not linked or len(run) - len(linked) > _MAX_UNLINKED:
            continue
        pattern = _pattern(linked)
        current, known_by = _current(links, run, linked, pattern)
        if current is None:
            continue
        evidence = {known_by: 0.5}
        if pattern:
            evidence["numbers follow a URL pattern"] = 0.3
            if len(linked) > 1 and names_page(address(pattern.url(2))):
                evidence["the pattern numbers pages"] = 0.25
        if place := setting(run[0].element):
            evidence |= {"in a pager": 0.3} if place == "pager" else {"in another widget": -1.0}
        neighbours: tuple[tuple[Way, int], ...] = ("next", current + 1), ("prev", current - 1)
        for way, page in neighbours:
            url = linked.get(page) or (pattern.url(page) if pattern and 1 <= page < run[-1].value else None)
            if url and address(url) != links.here:
                is_series = turn(links.here, address(url)) is not None or not links.here.host
                relation = {"URL of this series": 0.7} if is_series else {"unrelated URL": -0.05}
                yield Candidate(way, url, str(page), evidence | relation)


def number_runs(links: Links) -> Iterator[list[_Number]]:
    """Yield each run of rising numbers in which some are consecutive."""
    found = [
        (position, _page_of(match), text.parent)
        for position, text in enumerate(links.document.texts)
        if text.end - text.start <= _MAX_LABEL and not text.data.isalpha() and (match := _NUMBER.fullmatch(text.data))
    ]
    start = 0
    for end in range(1, len(found) + 1):
        if (
            end < len(found)
            and found[end][0] - found[end - 1][0] <= _MAX_BETWEEN + 1
            and found[end][1] > found[end - 1][1]
        ):
            continue
        run, start = found[start:end], end
        if len(run) <= _MAX_RUN and any(after[1] - before[1] in (1, 2) for before, after in pairwise(run)):
            yield [_Number(value, e, links.target(a) if (a := link_around(e)) else None) for _, value, e in run]


def _page_of(label: re.Match[str]) -> int:
    """The entries 21-30 are the third page."""
    first = int(label[1].replace(",", "").replace(".", ""))
    return first if label[2] is None else int(label[2]) // max(1, int(label[2]) - first + 1)


def _pattern(linked: dict[int, str]) -> _Pattern | None:
    """Find the number in the URLs that rises with the page's. The first page often has a URL of its own."""
    votes = Counter[_Pattern]()
    for (page, url), (later, later_url) in pairwise(linked.items()):
        parts, later_parts = _DIGITS.split(url), _DIGITS.split(later_url)
        changed = [i for i, (one, other) in enumerate(zip(parts, later_parts, strict=False)) if one != other]
        if len(parts) == len(later_parts) and len(changed) == 1 and (at := changed[0]) % 2:
            step, rest = divmod(int(later_parts[at]) - int(parts[at]), later - page)
            offset = int(parts[at]) - step * page
            if step > 0 and not rest and offset in (0, -1, -step, 1 - step):
                votes[_Pattern("".join(parts[:at]), "".join(parts[at + 1 :]), step, offset)] += 1
    return votes.most_common(1)[0][0] if votes else None


def _current(
    links: Links, run: list[_Number], linked: dict[int, str], pattern: _Pattern | None
) -> tuple[int | None, str]:
    """Give this page's number, and how it is known."""
    for page, url in linked.items():
        if address(url) == links.here:
            return page, "this page's URL is in the run"
    beside = [n for n in run if not n.url and (n.value - 1 in linked or n.value + 1 in linked)]
    marked = [number for number in run if _is_marked(number.element)]
    for numbers, known_by in ((marked, "this page's number is marked"), (beside, "this page's number is no link")):
        if len(numbers) == 1:
            return numbers[0].value, known_by
    if pattern:
        for page in {(int(digits) - pattern.offset) // pattern.step for digits in _DIGITS.findall(links.url)}:
            if address(pattern.url(page)) == links.here:
                return page, "this page's URL fits the pattern"
        if run[0].value <= 2 and (step := turn(links.here, address(pattern.url(2)))) and step.here is None:
            return 1, "this page's URL has no number"
    return None, ""


def _is_marked(element: Element) -> bool:
    around = [element, *filter(None, [element.parent])]
    return any(e.get("aria-current") in ("page", "true") or _CURRENT.search(names(e)) for e in around)
