"""Delays a doubtful answer by a round, so that an outage replaces no good record and a true change still arrives."""

import pickle
from copy import copy
from typing import NoReturn

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.store.inputs.sources import is_latest
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Queue, Task
from crawler.store.outages.comparison import Rewrite, compare, traces_of_newcomer
from crawler.store.outages.doubts import Doubts
from crawler.store.outages.tally import has_failed
from crawler.store.pools import Pools
from crawler.store.records.versions import is_hollow
from crawler.store.records.writer import Records
from crawler.store.warc.captures import ArchivedPage, Ticket

# Two pages may well be merged. Three that turn into one text are an outage, and so are two that shrink to one.
_ALIKE, _ALIKE_IF_SHRUNK = 3, 2
# A run that a limit ends leaves these last answers of a host to the next run, which will see what follows them.
_WITNESSES = 10
_ALIKE_PAGES = f"SELECT count(DISTINCT key) FROM (SELECT key FROM rewrites WHERE host = ? AND new = ? LIMIT {_ALIKE})"
_KNOWN_PAGES = f"SELECT count(*) FROM (SELECT 1 FROM pages WHERE host = ? AND gone IS NULL LIMIT {_ALIKE})"


class WorseAnswer(PageError):
    """The server said 200, but its answer is not the page."""


class OutageGuard:
    """An outage shows only across pages. So an answer that is more than an edit is held until the others are known.

    It is doubtful if it is worse on its face, if other pages have come to have it too, or if it has shrunk while its
    site fails. It is believed when it comes again in a later round, and its site has not failed.
    """

    def __init__(self, ledger: Ledger, records: Records, pools: Pools, round_: int) -> None:
        self._ledger, self._records, self._pools, self._round = ledger, records, pools, round_
        self._queue, self._doubts = Queue(ledger), Doubts(ledger, round_)
        self._reads_archives = ledger.fact("spider") == "warc"
        self._failing: dict[str, bool] = {}
        # It ends with the run, since a resumed one extracts its held pages again.
        ledger.run("CREATE TEMP TABLE held (task TEXT, key TEXT, host TEXT, rewrite BLOB, page BLOB)")
        for column in "task", "key", "host":
            ledger.run(f"CREATE INDEX temp.held_{column} ON held ({column})")

    def holds(self, page: Page, ticket: Ticket) -> bool:
        """Tell whether a finished page is held, and keep it if so. Raise ``WorseAnswer`` if it is to get no record."""
        task, old = ticket.task, self._records.latest(ticket.key)
        rewrite = compare(old, page) if old else self._compare_newcomer(page, task)
        if rewrite:
            rows = ((task.host, new, like, ticket.key) for new, like in rewrite.traces if like)
            self._ledger.run_many("INSERT OR IGNORE INTO rewrites VALUES (?, ?, ?, ?)", rows)
            if old and task.tries and self._doubts.came_in_this_round(ticket.key, rewrite.answer):
                self._refuse(ticket, rewrite, rewrite.reason or "outage", "asking again has not helped")
            if ticket.was_held:
                self._judge(ticket, rewrite, is_new=not old)
        # A page's versions are written in their order.
        if ticket.was_held or not (rewrite or self._ledger.value("SELECT 1 FROM held WHERE key = ?", ticket.key)):
            return False
        page = copy(page)
        page.siblings, page.template = (), None
        try:
            data = pickle.dumps(rewrite), pickle.dumps(page)
        except Exception as error:
            raise PageError("step-failed", f"the result cannot be pickled: {error}") from None
        self._ledger.run("INSERT INTO held VALUES (?, ?, ?, ?, ?)", task.key, ticket.key, task.host, *data)
        return True

    def hosts(self) -> list[str]:
        """List the hosts that have held pages."""
        return [host for (host,) in self._ledger.run("SELECT host FROM held GROUP BY host ORDER BY min(rowid)")]

    def has_held(self, host: str) -> bool:
        return bool(self._ledger.value("SELECT 1 FROM held WHERE host = ?", host))

    def due(self, host: str, *, is_cut_short: bool) -> list[Task]:
        """List the held tasks that can be judged, now that a host gives no more. The doubtful ones count as failed."""
        tasks = self._queue.tasks("key IN (SELECT task FROM held WHERE host = ?)", host)
        if not tasks:
            return []
        self._failing.clear()
        sql = "SELECT task, held.host, rewrite FROM held JOIN queue ON queue.key = task WHERE site = ?"
        for key, its_host, data in self._ledger.run(sql, tasks[0].site).fetchall():
            if (rewrite := pickle.loads(data)) and (reason := self._reason(its_host, rewrite)):
                self._queue.suspect(key, reason)
        if is_cut_short and self._queue.next_tasks(host, 1):
            recent = self._queue.last_answered(host, _WITNESSES)
            return [task for task in tasks if task.key not in recent]
        return tasks

    def release(self, task: Task) -> ArchivedPage | None:
        """Give a task's held page, to be judged for good."""
        if not (row := self._ledger.row("SELECT rowid, page FROM held WHERE task = ? ORDER BY rowid", task.key)):
            return None
        self._ledger.run("DELETE FROM held WHERE rowid = ?", row[0])
        page: ArchivedPage = pickle.loads(row[1])
        assert page.ticket is not None
        page.ticket.was_held = True
        return page

    def _compare_newcomer(self, page: Page, task: Task) -> Rewrite | None:
        """A notice may have a URL of its own. What a page with a record now redirects to is that page's answer."""
        if self._round == 1:
            return None
        sources = list(self._queue.leading_to(task))
        if old := next(filter(None, map(self._records.latest, sources)), None):
            return compare(old, page)
        traces = traces_of_newcomer(page)
        if "block-page" in page.get("warnings", ()) or any(self._alike(task.host, trace) for trace in traces):
            return Rewrite("block-page" if is_hollow(page) else "outage", False, [(traces[0], b"")])
        # A new URL may be the first to be sent to a notice. Only the site's later answers can show that.
        return Rewrite(None, False, [(traces[0], b"")]) if sources or task.hops else None

    def _judge(self, ticket: Ticket, rewrite: Rewrite, *, is_new: bool) -> None:
        task, reason = ticket.task, self._reason(ticket.task.host, rewrite)
        if reason and not is_new and not self._comes_again(ticket, rewrite):
            self._refuse(ticket, rewrite, reason, "other pages now have the same text" * (not rewrite.reason))
        if (reason or rewrite.has_shrunk or is_new) and self._is_failing(task.site):
            self._refuse(ticket, rewrite, reason or "outage", "most of the site's pages fail")
        ticket.may_be_notice = rewrite.has_shrunk or is_new or bool(reason)

    def _reason(self, host: str, rewrite: Rewrite) -> str | None:
        """Say why an answer is doubtful, whatever the state of its site."""
        if rewrite.reason:
            return rewrite.reason
        alike = max(self._alike(host, new) for new, _ in rewrite.traces)
        is_all = alike > 1 and alike == self._ledger.value(_KNOWN_PAGES, host)
        return "outage" if is_all or alike >= (_ALIKE_IF_SHRUNK if rewrite.has_shrunk else _ALIKE) else None

    def _alike(self, host: str, trace: bytes) -> int:
        """Count the pages that had different texts, and now have this one."""
        return int(self._ledger.value(_ALIKE_PAGES, host, trace))

    def _comes_again(self, ticket: Ticket, rewrite: Rewrite) -> bool:
        """An archive says how its site is only at its end, and so only its last version of a page can be believed."""
        is_last = not self._reads_archives or is_latest(self._ledger, ticket.task)
        return is_last and self._doubts.came_before(ticket.key, rewrite.answer, self._occasion(ticket))

    def _occasion(self, ticket: Ticket) -> str | None:
        """In archives, another file or another day is another crawl."""
        return f"{ticket.capture.file} {(ticket.capture.fetched_at or '')[:10]}" if self._reads_archives else None

    def _is_failing(self, site: str) -> bool:
        if site not in self._failing:
            self._failing[site] = has_failed(self._ledger, site)
        return self._failing[site]

    def _refuse(self, ticket: Ticket, rewrite: Rewrite, reason: str, detail: str) -> NoReturn:
        self._doubts.note(ticket.key, rewrite.answer, self._occasion(ticket))
        self._doubts.discard(ticket)
        self._pools.discard(ticket)
        self._queue.suspect(ticket.task.key, reason)
        raise WorseAnswer(reason, detail)
