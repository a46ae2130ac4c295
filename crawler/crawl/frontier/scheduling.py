"""Hands out the ledger's pending tasks: many hosts at once, each at its own pace."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Protocol

from scrapy.crawler import Crawler

from crawler.crawl.frontier.hosts import Pacing
from crawler.crawl.frontier.ordering import ReorderBuffer
from crawler.crawl.frontier.settler import Outcome, Settler
from crawler.crawl.shutdown import Shutdown
from crawler.store.folder import Store
from crawler.store.ledger.queue import LEVEL, PAGE_KINDS, State, Task

# At one request a second each, these keep a large machine busy. The cap bounds the templates and rules in memory.
MAX_LANES = 500
# After this many failures in a row, the next URL is picked at random: a broken section is not a broken host.
_SHUFFLE_AFTER = 2
# An answer that is this many seconds late no longer holds back those behind it.
_PATIENCE = 15
# The bytes of all answers that wait for an earlier one while their hosts go on. The workers make up for that in a few
# seconds. With its request and its links, no answer is small.
_MAX_EARLY, _LEAST_SIZE = 16 << 20, 16 << 10
# Not everything that frees a place says so.
_POLL, _SITE_POLL = 0.05, 0.25
_POLLS_UNTIL_LOST = 40
_LOST = Outcome("dropped", "dropped", "a middleware took its request or its item away")


class WorkLoad(Protocol):
    """How many workers there are, and how many jobs they have."""

    size: int
    backlog: int


@dataclass(slots=True)
class _Lane:
    host: str
    site: str
    #: The tasks that were handed out and have not ended, and the keys of those among them that are being fetched.
    busy: dict[str, Task] = field(default_factory=dict)
    fetching: set[str] = field(default_factory=set)
    #: The busy tasks whose links and layout have not been taken in yet. That is done in the order of handing out.
    unread: ReorderBuffer = field(default_factory=ReorderBuffer)
    #: How many of them wait for their turn, and have left their places to others meanwhile.
    early: int = 0
    #: The tasks that have waited for siblings and need no longer.
    released: list[Task] = field(default_factory=list)
    #: Whether it has only held pages left.
    is_drained: bool = False
    #: When the last task was handed out.
    last: float = 0.0
    #: Its key, if the host was failing then.
    probe: str | None = None
    timer: asyncio.TimerHandle | None = None


class Frontier:
    """Only the tasks in flight are in memory.

    A host's tasks come in an order that depends on the site alone: none is handed out while an answer is unread that
    could name one to come before it.
    """

    def __init__(
        self,
        crawler: Crawler,
        store: Store,
        settler: Settler,
        shutdown: Shutdown,
        pacing: Pacing,
        workers: WorkLoad,
        max_pages: int,
    ) -> None:
        self._crawler, self._settler, self._shutdown, self._pacing = crawler, settler, shutdown, pacing
        self._queue, self._pools, self._outage_guard = store.queue, store.pools, store.outage_guard
        self._workers, self._max_pages = workers, max_pages
        self._max_fetching = crawler.settings.getint("CONCURRENT_REQUESTS") or MAX_LANES
        self._per_host = max(1, crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        self._max_backlog = 4 * max(1, workers.size)
        # Under a limit, one depth is finished before the next, so that each run takes the same pages.
        self._limited = bool(max_pages or crawler.settings.getint("DEPTH_LIMIT"))
        self._lanes: dict[str, _Lane] = {}
        self._ready: dict[str, _Lane] = {}
        self._waiting: dict[str, str] = {}
        #: By site, the pages that are done and those that are in flight.
        self._done = Counter(self._queue.pages_done())
        self._promised = Counter[str]()
        self._fetching = 0
        # A limit on items cannot count the answers that wait, and all of them would be written.
        self._early_room = 0 if crawler.settings.getint("CLOSESPIDER_ITEMCOUNT") else _MAX_EARLY
        self._news = asyncio.Event()
        self._polling: asyncio.TimerHandle | None = None
        settler.listeners.append(self._ended)

    def wake(self, host: str, site: str) -> None:
        """Hear that a host may have work."""
        if host in self._lanes:
            self._ready[host] = self._lanes[host]
        else:
            self._waiting[host] = site
        self._news.set()

    def fetched(self, task: Task) -> None:
        lane = self._lanes.get(task.host)
        if lane and task.key in lane.fetching:
            lane.fetching.remove(task.key)
            self._fetching -= 1
            self.wake(lane.host, lane.site)

    async def turn(self, task: Task, size: int | None = None) -> None:
        """Wait until all that was handed out before this task has been read.

        Given the ``size`` of its answer, the host goes on meanwhile, as far as there is room.
        """
        if (lane := self._lanes.get(task.host)) is None:
            return
        if size is None or (size := max(size, _LEAST_SIZE)) > self._early_room:
            await lane.unread.wait(task.key)
            return
        lane.early += 1
        self._early_room -= size
        self.wake(lane.host, lane.site)
        try:
            await lane.unread.wait(task.key)
        finally:
            lane.early -= 1
            self._early_room += size

    def read(self, task: Task, released: list[Task]) -> None:
        """Hear that a page's links and layout have been taken in, and which tasks need wait no longer."""
        if lane := self._lanes.get(task.host):
            lane.unread.leave(task.key)
            lane.released += released
            self.wake(lane.host, lane.site)

    def _ended(self, task: Task, state: State) -> None:
        lane = self._lanes.get(task.host)
        if lane is None or (taken := lane.busy.pop(task.key, None)) is None:
            return
        self.fetched(task)
        self._promised[lane.site] -= taken.kind in PAGE_KINDS
        self._done[lane.site] += task.kind in PAGE_KINDS and state in ("done", "waiting", "held")
        self.read(task, [])

    async def tasks(self) -> AsyncIterator[tuple[Task, bool]]:
        """Yield each task, and whether it has waited or was held, so that it need not be fetched."""
        idle_polls = 0
        while (self._lanes or self._waiting) and not self._shutdown.has_begun:
            if self._shutdown.limit:
                self._wind_down()
            # Only as many hosts as keep the machine busy, so that their connections and trees last until their use.
            if self._waiting and not self._ready and len(self._lanes) < MAX_LANES:
                host = next(iter(self._waiting))
                self._lanes[host] = self._ready[host] = lane = _Lane(host, self._waiting.pop(host))
                lane.unread = ReorderBuffer(_PATIENCE, partial(self.wake, host, lane.site))
            if self._ready and self._fetching < self._max_fetching and self._workers.backlog < self._max_backlog:
                lane = self._ready.pop(next(iter(self._ready)))
                if waited := bool(lane.released):
                    self._done[lane.site] -= 1
                if task := lane.released.pop(0) if waited else self._next(lane):
                    self._hand_out(lane, task, waited=waited)
                    idle_polls = 0
                    yield task, waited
                continue
            self._news.clear()
            self._polling = self._polling or asyncio.get_running_loop().call_later(_POLL, self._poll)
            await self._news.wait()
            if not self._polling:
                idle_polls = idle_polls + 1 if self._engine_idle() else 0
            if idle_polls >= _POLLS_UNTIL_LOST:
                for task in [task for lane in self._lanes.values() for task in lane.busy.values()]:
                    self._settler.settle(task, _LOST)

    def _poll(self) -> None:
        self._polling = None
        self._news.set()

    def _wind_down(self) -> None:
        """Open no more lanes, and wake those that sleep until their next request."""
        self._waiting.clear()
        self._ready |= {host: lane for host, lane in self._lanes.items() if not lane.busy}

    def _next(self, lane: _Lane) -> Task | None:
        """Give the lane's next task if it is due. If none is, see to it that the lane is woken, or close it."""
        if self._shutdown.limit:
            self._drain(lane)
            return None
        host_state = self._pacing.state_of(lane.host)
        if host_state.given_up and not lane.busy:
            self._settler.give_up(lane.host, host_state.given_up)
        elif host_state.given_up or self._full(lane):
            return None
        shuffle = host_state.failures >= _SHUFFLE_AFTER and not host_state.given_up
        # Picking at random reads all of the host's queue, so it is put off until the pause is over.
        if shuffle and monotonic() < host_state.not_before and self._queue.next_tasks(lane.host, 1):
            self._sleep(lane, host_state.not_before - monotonic())
            return None
        task = self._queue.next_task(lane.host, lane.busy, shuffle=shuffle)
        limited = task and self._max_pages and task.kind != "asset"
        if task is None or (limited and self._done[lane.site] >= self._max_pages):
            self._drain(lane)
            return None
        if any(self._must_precede(lane, other, task) for other in lane.busy.values()):
            return None
        if limited and self._done[lane.site] + self._promised[lane.site] >= self._max_pages:
            self._sleep(lane, _POLL)
            return None
        # The last request may not have reached the manners middleware yet, which is what moves not_before.
        due = max(host_state.not_before, lane.last + self._pacing.delay(lane.host) if lane.fetching else 0)
        # A failing host gets one request at a time. Those from before its failure say nothing about it any more.
        if host_state.failures and lane.probe in lane.fetching:
            due = max(due, lane.last + _PATIENCE)
        if due > monotonic():
            self._sleep(lane, due - monotonic())
            return None
        lane.probe = task.key if host_state.failures else None
        return task

    def _must_precede(self, lane: _Lane, busy: Task, task: Task) -> bool:
        if busy.key in lane.unread and (busy.kind not in PAGE_KINDS or busy.rank < task.rank):
            return True
        return self._limited and busy.rank // LEVEL < task.rank // LEVEL

    def _drain(self, lane: _Lane) -> None:
        """The host has no more to give. Let the waiting pages go, then the held ones, and then close the lane."""
        if lane.busy:
            return
        guard, lane.released = self._outage_guard, self._pools.waiting(lane.host)
        lane.is_drained = not lane.released
        if lane.is_drained and guard.has_held(lane.host):
            # They are judged by their whole site.
            if any(other.site == lane.site and not other.is_drained for other in self._lanes.values()):
                self._sleep(lane, _SITE_POLL)
                return
            lane.released = guard.due(lane.host, is_cut_short=bool(self._shutdown.limit))
        self._sleep(lane, 0 if lane.released else None)
        if not lane.released:
            del self._lanes[lane.host]

    def _hand_out(self, lane: _Lane, task: Task, *, waited: bool) -> None:
        if not waited:
            lane.last, lane.is_drained = monotonic(), False
        if not waited and task.kind != "asset":
            lane.unread.join(task.key)
        lane.busy[task.key] = task
        lane.fetching.add(task.key)
        self._fetching += 1
        self._promised[lane.site] += task.kind in PAGE_KINDS
        self._ready[lane.host] = lane

    def _full(self, lane: _Lane) -> bool:
        return len(lane.fetching) >= self._per_host or len(lane.busy) - lane.early >= self._per_host + self._max_backlog

    def _sleep(self, lane: _Lane, seconds: float | None) -> None:
        if lane.timer:
            lane.timer.cancel()
        loop = asyncio.get_running_loop()
        lane.timer = None if seconds is None else loop.call_later(seconds, self.wake, lane.host, lane.site)

    def _engine_idle(self) -> bool:
        engine = self._crawler.engine
        scheduled = engine.scheduler is not None and engine.scheduler.has_pending_requests()
        scraping = engine.scraper.slot is not None and not engine.scraper.slot.is_idle()
        return not (engine.downloader.active or scraping or scheduled or engine.paused)
