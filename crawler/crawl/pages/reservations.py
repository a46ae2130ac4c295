"""Gathers what a site says of the rights to a page, and refuses the pages that ``obey`` rules out."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from crawler.core.declared.meta_tags import meta_tags
from crawler.core.dom.encoding import decode
from crawler.core.errors import PageError
from crawler.core.metadata.rights import ROBOTS_TXT, TDMREP, Statement, meta_statements, verdicts
from crawler.core.page import Page
from crawler.core.reasons import RESERVED
from crawler.core.urls.keys import address
from crawler.core.urls.resolving import join
from crawler.crawl.frontier.robots_txt import read_robots_txt
from crawler.crawl.pages.rights_files import ContentSignals, TdmRules
from crawler.store.folder import Store
from crawler.store.records.reader import last_answer
from crawler.store.warc.captures import Capture, Ticket, read_archived

_MAX_REDIRECTS = 5
# Both files of twice as many hosts as are crawled at once.
_CACHED = 2000
# RFC 9309 asks that 500 KiB of a robots.txt be read.
_MAX_LENGTH = 512 * 1024


class Reservations:
    """A site's files are read from the archive, so a crawl and a later extraction of its WARC say the same.

    While a server fails to give one of them, the last that it gave still holds.
    """

    def __init__(self, store: Store, robot: str, obey: tuple[str, ...], *, records: bool) -> None:
        self._store, self._robot, self.obey = store, robot, obey
        #: Whether anything reads what sites say.
        self.are_read = records or bool(obey)
        self._read = lru_cache(_CACHED)(self._read_file)

    def of_site(self, url: str, date: str | None = None) -> list[Statement]:
        if not self.are_read or not (link := address(url, clean=False)):
            return []
        scheme, _, host, path = link.url.split("/", 3)
        files = (self._rules(f"{scheme}//{host}{name}", date) for name in (ROBOTS_TXT, TDMREP))
        return [statement for rules in files if rules for statement in rules.statements(f"/{path}")]

    def objection(self, statements: Iterable[Statement], page: Page | None = None) -> str | None:
        """Say what reserves one of the uses in ``obey``, if anything does. With a page, its HTML is read too."""
        statements = list(statements)
        if page is not None:
            # A copy, so that the page does not carry its decoded text to a worker.
            page = Page(page.body, content_type=page.get("content_type"), max_elements=page.max_elements)
            # Few pages have either word, and only those are parsed here.
            if "noai" in (source := page.source.lower()) or "tdm-reservation" in source:
                with suppress(PageError):
                    statements += meta_statements(meta_tags(page.document).pairs)
        found = verdicts(statements)
        return next((f"{use}, by {found[use][1]}" for use in self.obey if use in found and not found[use][0]), None)

    def check(self, page: Page, key: str) -> None:
        """Refuse a page whose use is reserved. If it has a record from before, it is gone from now on."""
        if self.obey and (objection := self.objection(self._outside(page), page)):
            self._store.records.gone(key)
            raise PageError(RESERVED, objection)

    def annotate(self, page: Page) -> None:
        page.rights_statements = self._outside(page)

    def have_changed(self, ticket: Ticket) -> bool:
        """Tell whether the site's files now say something else than the page's record does."""
        if not self.are_read:
            return False
        rights = (self._store.records.latest(ticket.key) or {}).get("rights")
        evidence = rights.get("evidence") or () if isinstance(rights, dict) else ()
        then = [Statement(**one) for one in evidence if one["source"] not in ("header", "html")]
        return then != self.of_site(ticket.capture.url, ticket.capture.fetched_at)

    def _outside(self, page: Page) -> list[Statement]:
        return [*self.of_site(page.url or "", page.get("fetched_at")), *page.rights_statements]

    def _rules(self, url: str, date: str | None) -> ContentSignals | TdmRules | None:
        is_robots_txt = url.endswith(ROBOTS_TXT)
        for _ in range(1 + _MAX_REDIRECTS):
            capture = last_answer(self._store.ledger, url, date)
            if not isinstance(found := self._read(capture, is_robots_txt) if capture else None, str):
                return found
            url = found
        return None

    def _read_file(self, capture: Capture, is_robots_txt: bool) -> ContentSignals | TdmRules | str | None:
        """Give a file's rules, or the URL that it has moved to."""
        with suppress(PageError):
            head = (archived := read_archived(self._store.out, capture)).head
            if 300 <= (status := head.status or 200) < 400:
                link = address(join(capture.url, head.get("location") or ""), clean=False)
                return link.url if link else None
            if status < 300:
                text = decode(archived.payload(), "text/plain; charset=utf-8").text
                if is_robots_txt:
                    return ContentSignals(read_robots_txt(text[:_MAX_LENGTH], self._robot).signals)
                return TdmRules.read(text)
        return None
