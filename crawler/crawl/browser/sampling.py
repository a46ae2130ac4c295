"""Decides which pages ``auto`` renders, from what rendering has brought on the others of their layout."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from crawler.core.dom.skeleton import Skeleton
from crawler.core.layout.template.choice import same_layout
from crawler.crawl.browser.signs import Signs

# A layout has credit for so many renderings that bring nothing, and each that brings something earns it more.
_SAMPLES, _BARE_SAMPLES, _EARNED, _MAX_CREDIT = 2, 6, 3, 12
# A layout with no credit is checked after this many pages, and then ever more rarely.
_FIRST_INTERVAL, _LAST_INTERVAL = 20, 160
# A rendering costs about as much as five plain pages. So a host gets this many in vain, and then one in sixty.
_IN_VAIN, _IN_VAIN_PER_PAGE = 10, 1 / 60
# Of those, the last are kept for new layouts.
_RESERVE = 4
# A few words that appear are a greeting or a date.
_GAIN = 40
_MAX_LAYOUTS = 100
_REMEMBERED = 20_000


@dataclass(slots=True)
class _Layout:
    skeleton: Skeleton
    is_bare: bool
    credit: int
    has_gained: bool = False
    #: How many of its pages are being rendered.
    open: int = 0
    skipped: int = 0
    interval: int = _FIRST_INTERVAL
    marks: set[int] = field(default_factory=set)


@dataclass(slots=True)
class Trial:
    """What rendering has added to a page, by hash or key: the length of each text, and ``LINK`` for a link."""

    added: dict[int | str, int] = field(default_factory=dict)


#: What a link weighs. One that only a script makes is worth rendering for.
LINK = _GAIN


class Sampler:
    """One host's."""

    def __init__(self) -> None:
        self._layouts: list[_Layout] = []
        self._allowance = float(_IN_VAIN)
        #: What a script adds to every page, such as a menu, is a gain only once.
        self._added: set[int | str] = set()
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def trial(self, skeleton: Skeleton, signs: Signs) -> AsyncIterator[Trial | None]:
        """Give a trial to fill in if the page is to be rendered. It may have to wait for the verdict on others."""
        layout = self._layout_of(skeleton, signs)
        async with self._changed:
            await self._changed.wait_for(lambda: not layout.open or layout.open < layout.credit)
        self._allowance = min(self._allowance + _IN_VAIN_PER_PAGE, _IN_VAIN)
        if not self._is_wanted(layout, signs):
            layout.skipped += 1
            yield None
            return
        if layout.skipped >= layout.interval:
            layout.interval, layout.skipped = min(2 * layout.interval, _LAST_INTERVAL), 0
        layout.marks = layout.marks | signs.marks if len(layout.marks) < _REMEMBERED else set(signs.marks)
        layout.open += 1
        try:
            yield (trial := Trial())
        finally:
            layout.open -= 1
            self._judge(layout, trial)
            async with self._changed:
                self._changed.notify_all()

    def _layout_of(self, skeleton: Skeleton, signs: Signs) -> _Layout:
        alike = [layout for layout in self._layouts if layout.is_bare == signs.is_bare]
        if positions := same_layout(skeleton, (layout.skeleton for layout in alike)):
            return alike[positions[0]]
        if len(self._layouts) >= _MAX_LAYOUTS:
            self._layouts.remove(min(self._layouts, key=lambda layout: layout.has_gained))
        self._layouts.append(_Layout(skeleton, signs.is_bare, _BARE_SAMPLES if signs.is_bare else _SAMPLES))
        return self._layouts[-1]

    def _is_wanted(self, layout: _Layout, signs: Signs) -> bool:
        if layout.credit:
            return layout.has_gained or layout.is_bare or self._allowance >= 1
        return self._allowance > _RESERVE and (layout.skipped >= layout.interval or not signs.marks <= layout.marks)

    def _judge(self, layout: _Layout, trial: Trial) -> None:
        if sum(weight for key, weight in trial.added.items() if key not in self._added) >= _GAIN:
            layout.credit, layout.has_gained = min(layout.credit + _EARNED, _MAX_CREDIT), True
            layout.interval = _FIRST_INTERVAL
        else:
            layout.credit = max(layout.credit - 1, 0)
            self._allowance = max(self._allowance - (not layout.has_gained or not layout.credit), -_RESERVE)
        if len(self._added) > _REMEMBERED:
            self._added.clear()
        self._added.update(trial.added)
