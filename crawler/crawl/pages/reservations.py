"""Gathers what a site says of the rights to a page, and refuses the pages that ``obey`` rules out."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from crawler.core.declared.meta_tags import meta_tags
from crawler.core.documents.media import media_of
from crawler.core.documents.reservations import tdm_tags
from crawler.core.dom.encoding import decode
from crawler.core.errors import PageError
from crawler.core.metadata.rights import (
    ROBOTS_TXT,
    RSL_FILE,
    TDMREP,
    Statement,
    header_statements,
    meta_statements,
    verdicts,
)
from crawler.core.page import Page
from crawler.core.reasons import RESERVED
from crawler.core.urls.keys import address
from crawler.core.urls.resolving import join
from crawler.crawl.frontier.robots_txt import read_robots_txt
from crawler.crawl.pages.rights_files import RobotsRights, TdmRules
from crawler.crawl.pages.rsl import Licence, in_html
from crawler.store.folder import Store
from crawler.store.records.reader import last_answer
from crawler.store.warc.captures import Capture, Ticket, read_archived

_Rules = RobotsRights | TdmRules | Licence

_MAX_REDIRECTS = 5
# Each costs a request.
_MAX_LICENCES = 5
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
        files = (self._rules(f"{scheme}//{host}{name}", name, date) for name in (ROBOTS_TXT, TDMREP))
        said = [statement for rules in files if rules for statement in rules.statements(f"/{path}")]
        return self._with_licences(said, url, date)

    def of_answer(self, page: Page) -> list[Statement]:
        """Give what a page's headers say, and the RSL that they or its HTML name."""
        url, robots = page.url or "", [("x-robots-tag", page.robots_header)]
        own = [*page.rights_statements, *header_statements(robots, url, self._robot), *in_html(page.body, url)]
        return self._with_licences(own, url, page.get("fetched_at"))

    def objection(self, statements: Iterable[Statement]) -> str | None:
        """Say what reserves one of the uses in ``obey``, if anything does."""
        found = verdicts(statements)
        return next((f"{use}, by {found[use][1]}" for use in self.obey if use in found and not found[use][0]), None)

    def objection_to(self, page: Page) -> str | None:
        """The same for all that is said of a page or a file, and in it."""
        return self.objection([*self._outside(page), *meta_statements(self._tags(page), self._robot)])

    def check(self, page: Page, key: str) -> None:
        """Refuse a page whose use is reserved. If it has a record from before, it is gone from now on."""
        if self.obey and (objection := self.objection_to(page)):
            self._store.records.gone(key)
            raise PageError(RESERVED, objection)

    def annotate(self, page: Page) -> None:
        if self.are_read:
            page.rights_statements = self._outside(page)

    def have_changed(self, ticket: Ticket) -> bool:
        """Tell whether the site's files now say something else than the page's record does."""
        if not self.are_read:
            return False
        then, url, date = self._recorded(ticket.key), ticket.capture.url, ticket.capture.fetched_at
        return set(then) != {*self.of_site(url, date), *self._with_licences(_of_its_own(then), url, date)}

    def retire_reserved(self, pages: Iterable[tuple[str, str]]) -> None:
        """Take their records from those of these pages, by key and URL, that are reserved as far as is known."""
        for key, url in pages if self.obey else ():
            if self.objection([*self.of_site(url), *self._with_licences(_of_its_own(self._recorded(key)), url, None)]):
                self._store.records.gone(key)

    def _recorded(self, key: str) -> list[Statement]:
        rights = (self._store.records.latest(key) or {}).get("rights")
        return [Statement(**one) for one in (rights.get("evidence") or () if isinstance(rights, dict) else ())]

    def _outside(self, page: Page) -> list[Statement]:
        return [*self.of_site(page.url or "", page.get("fetched_at")), *self.of_answer(page)]

    def _tags(self, page: Page) -> Iterable[tuple[str, str]]:
        body, content_type = page.body, page.get("content_type")
        if isinstance(body, bytes) and (tags := tdm_tags(body)):
            return tags
        if isinstance(body, bytes) and media_of(content_type or "text/html", body) != "page":
            return ()
        # A copy, so that the page does not carry its decoded text to a worker.
        page = Page(body, content_type=content_type, max_elements=page.max_elements)
        # Few pages have either word, and only those are parsed here.
        if "noai" in (source := page.source.lower()) or "tdm-reservation" in source:
            with suppress(PageError):
                return meta_tags(page.document).pairs
        return ()

    def _with_licences(self, said: list[Statement], url: str, date: str | None) -> list[Statement]:
        licences = (self._rules(file, RSL_FILE, date) for file in licence_files(said))
        return [*said, *(statement for rules in licences if rules for statement in rules.statements(url))]

    def _rules(self, url: str, kind: str, date: str | None) -> _Rules | None:
        for _ in range(1 + _MAX_REDIRECTS):
            capture = last_answer(self._store.ledger, url, date)
            if not isinstance(found := self._read(capture, kind) if capture else None, str):
                return found
            url = found
        return None

    def _read_file(self, capture: Capture, kind: str) -> _Rules | str | None:
        """Give a file's rules, or the URL that it has moved to."""
        with suppress(PageError):
            head = (archived := read_archived(self._store.out, capture)).head
            if 300 <= (status := head.status or 200) < 400:
                link = address(join(capture.url, head.get("location") or ""), clean=False)
                return link.url if link else None
            if status < 300:
                text = decode(archived.payload(), "text/plain; charset=utf-8").text
                if kind == ROBOTS_TXT:
                    return RobotsRights(read_robots_txt(text[:_MAX_LENGTH], self._robot), capture.url)
                return TdmRules.read(text) if kind == TDMREP else Licence.read(text)
        return None


def licence_files(statements: Iterable[Statement]) -> list[str]:
    """List the URLs of the RSL files that are named."""
    links = (address(statement.value) for statement in statements if statement.name == RSL_FILE)
    return list(dict.fromkeys(link.url for link in links if link))[:_MAX_LICENCES]


def _of_its_own(statements: list[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.source in ("header", "html")]
