"""Keeps a worse answer from replacing a page's last good version."""

import pickle
from copy import copy
from typing import NoReturn

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.reasons import FAILURES
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import Queue, Task
from crawler.store.outages.notice_digest import notice_digest
from crawler.store.records.versions import how_worse, is_rewritten
from crawler.store.records.writer import Records
from crawler.store.warc.captures import ArchivedPage, Ticket
from crawler.store.warc.origin import MADE_PREFIX

# Two pages may well be merged. This many that turn into one text are an outage.
_OUTAGE_PAGES = 3
# On a host that is failing, a new text below this share of the old one's length is taken for a notice.
_NOTICE_SHARE = 0.5
# They end with the run, since a resumed one looks at its held pages again.
_TABLES = (
    "held (task TEXT NOT NULL, key TEXT NOT NULL, host TEXT NOT NULL, page BLOB NOT NULL)",
    "rewrites (host TEXT, new BLOB, old BLOB, PRIMARY KEY (host, new, old)) WITHOUT ROWID",
)
# An archive has a task for each answer, and its pages' keys are their URLs.
_LAST_ANSWERS = """
    SELECT state, reason, tries FROM (
        SELECT state, reason, tries,
            row_number() OVER (PARTITION BY pages.key ORDER BY rank DESC, queue.rowid DESC) AS age
        FROM queue JOIN pages ON pages.key IN (queue.key, queue.url) WHERE queue.host = ?)
    WHERE age = 1"""
# Each page that has moved asks these, so neither may read all of a site.
_REDIRECTED = """
    SELECT count(*) FROM queue JOIN pages USING (key) WHERE site = ?1 AND reason = 'redirect' AND pages.gone IS NULL
        AND substr(detail, 1, instr(detail || '?', '?') - 1) = ?2"""
_KNOWN = """
    SELECT count(*) FROM (SELECT 1 FROM queue JOIN pages USING (key) WHERE site = ? AND pages.gone IS NULL LIMIT ?)"""


class WorseAnswer(PageError):
    """The server said 200, but its answer is not the page."""


class OutageGuard:
    """Some answers are worse on their face. A text that is merely new is held until the host's others are known."""

    def __init__(self, ledger: Ledger, records: Records, round_: int) -> None:
        self._ledger, self._records, self._round = ledger, records, round_
        self._failing: dict[str, bool] = {}
        #: The sites that now mostly redirect to one URL, each with that URL less its query.
        self._funnels: set[tuple[str, str]] = set()
        for table in _TABLES:
            ledger.run(f"CREATE TEMP TABLE {table}")
        for column in "task", "key", "host":
            ledger.run(f"CREATE INDEX temp.held_{column} ON held ({column})")

    def holds(self, page: Page, ticket: Ticket) -> bool:
        """Tell whether a finished page is held, and keep it if so. Raise ``WorseAnswer`` if it is to get no record."""
        # A page's versions are written in their order.
        is_behind = not ticket.was_held and self._ledger.value("SELECT 1 FROM held WHERE key = ?", ticket.key)
        if not (is_behind or self._is_doubtful(page, ticket)) or ticket.was_held:
            return False
        page = copy(page)
        page.siblings, page.overlay = (), None
        try:
            data = pickle.dumps(page)
        except Exception as error:
            raise PageError("step-failed", f"the result cannot be pickled: {error}") from None
        self._ledger.run("INSERT INTO held VALUES (?, ?, ?, ?)", ticket.task.key, ticket.key, ticket.task.host, data)
        return True

    def held(self, host: str) -> list[Task]:
        return Queue(self._ledger).tasks("key IN (SELECT task FROM held WHERE host = ?)", host)

    def release(self, task: Task | None = None) -> ArchivedPage | None:
        """Give a task's held page, or the first of all, to be judged for good."""
        where, values = ("WHERE task = ?", [task.key]) if task else ("", [])
        if not (row := self._ledger.row(f"SELECT rowid, page FROM held {where} ORDER BY rowid LIMIT 1", *values)):
            return None
        self._ledger.run("DELETE FROM held WHERE rowid = ?", row[0])
        page: ArchivedPage = pickle.loads(row[1])
        assert page.ticket is not None
        page.ticket.was_held = True
        return page

    def _is_doubtful(self, page: Page, ticket: Ticket) -> bool:
        if (old := self._records.latest(ticket.key)) is None:
            return self._round > 1 and self._is_doubtful_newcomer(page, ticket)
        if reason := how_worse(old, page):
            self._refuse(ticket, reason)
        before, text = old.get("text"), page.get("text")
        if not (isinstance(before, str) and isinstance(text, str) and is_rewritten(before, text)):
            return False
        # Each digest is held against its like: pages that differed only in numbers prove nothing by doing so again.
        olds = notice_digest(before), *[notice_digest(before, numbers=False)] * 2
        rows = ((ticket.task.host, *pair) for pair in zip(_digests(page), olds, strict=False))
        self._ledger.run_many("INSERT OR IGNORE INTO rewrites VALUES (?, ?, ?)", rows)
        self._refuse_an_outage(page, ticket)
        if ticket.was_held and len(text) < _NOTICE_SHARE * len(before) and self._is_failing(ticket.task.host):
            self._refuse(ticket, "outage", "it has lost most of its text while most of the host's pages fail")
        return True

    def _is_failing(self, host: str) -> bool:
        """The answer is kept, since a host's pages are released only when it has no more to give."""
        if host not in self._failing:
            failed = good = 0
            for state, reason, tries in self._ledger.run(_LAST_ANSWERS, host):
                failed += reason in FAILURES or (state == "pending" and tries > 0)
                good += state in ("done", "held")
            self._failing[host] = failed > good
        return self._failing[host]

    def _is_doubtful_newcomer(self, page: Page, ticket: Ticket) -> bool:
        """A notice may have a URL of its own, to which the site's pages now redirect."""
        if "block-page" in page.get("warnings", ()):
            self._refuse(ticket, "block-page")
        self._refuse_an_outage(page, ticket)
        task = ticket.task
        if ticket.was_held and task.hops and self._is_funnel(task.site, task.url.partition("?")[0]):
            self._refuse(ticket, "outage", "most of the site's pages now redirect here")
        return task.hops > 0

    def _is_funnel(self, site: str, url: str) -> bool:
        """Tell whether most of a site's pages redirect to this URL, with any query."""
        if (site, url) not in self._funnels:
            redirected = self._ledger.value(_REDIRECTED, site, url)
            if redirected < _OUTAGE_PAGES or self._ledger.value(_KNOWN, site, 2 * redirected) == 2 * redirected:
                return False
            self._funnels.add((site, url))
        return True

    def _refuse_an_outage(self, page: Page, ticket: Ticket) -> None:
        def count(rows: str, *values: object) -> int:
            sql = f"SELECT count(*) FROM (SELECT 1 FROM {rows} LIMIT {_OUTAGE_PAGES})"
            return int(self._ledger.value(sql, ticket.task.host, *values))

        alike = max(count("rewrites WHERE host = ? AND new = ?", new) for new in _digests(page))
        if alike == _OUTAGE_PAGES or (alike > 1 and alike == count("pages WHERE host = ? AND gone IS NULL")):
            self._refuse(ticket, "outage", "pages that had different texts now have this one")

    def _refuse(self, ticket: Ticket, reason: str, detail: str = "") -> NoReturn:
        """The response stays in the archive, but is no sibling, and its validators are never sent."""
        capture = ticket.capture
        sql = "UPDATE captures SET original = NULL WHERE url IN (?, ?) AND original = ?"
        self._ledger.run(sql, capture.url, MADE_PREFIX + capture.url, capture.record_id)
        self._ledger.run("DELETE FROM pool WHERE key = ? AND record_id = ?", ticket.task.key, capture.record_id)
        raise WorseAnswer(reason, detail)


def _digests(page: Page) -> list[bytes]:
    text = str(page.get("text") or "")
    shown = [] if page.shown_text is None else [notice_digest(page.shown_text, numbers=False)]
    return [notice_digest(text), notice_digest(text, numbers=False), *shown]
