"""Takes in a page or a document: its links are queued, and it goes on to the steps unless it waits or is unchanged."""

from dataclasses import dataclass

from scrapy.http import Response

from crawler.core.documents.sniffing import TEXT_FORMATS, format_of
from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.crawl.browser.renderer import FAILED
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.settler import UNCHANGED, WAITING, Outcome
from crawler.crawl.middlewares.failures import Reserved
from crawler.crawl.options import Options
from crawler.crawl.pages.admission import Admission
from crawler.crawl.pages.reader import PageReader
from crawler.crawl.pages.responses import header
from crawler.crawl.spiders.answers.links import LinkFollower
from crawler.crawl.spiders.answers.redirects import Redirects
from crawler.store.ledger.queue import PAGE_KINDS, Task
from crawler.store.outages.tally import UNREAD_DOCUMENT
from crawler.store.records.writer import Records


@dataclass
class Pages:
    _options: Options
    _records: Records
    _reader: PageReader
    _admission: Admission
    _frontier: Frontier
    _links: LinkFollower
    _redirects: Redirects
    _follows_refresh: bool

    async def read(self, task: Task, response: Response, *, is_html: bool) -> Page | Outcome:
        options, content_type = self._options, header(response, "Content-Type")
        kind = format_of(response.body, content_type, task.url)
        if kind and options.documents:
            return await self._take_in(task, await self._reader.with_document(response))
        if kind or not is_html:
            # Plain text in place of a page is a server's error message, and counts as a failure.
            is_unread = kind and not (kind in TEXT_FORMATS and self._was_page(task))
            return Outcome("skipped", "not-html", UNREAD_DOCUMENT if is_unread else content_type)
        if options.documents and len(response.body) > options.max_size > 0:
            raise PageError("too-large", f"more than {options.max_size} bytes")
        return await self._take_in(task, response)

    async def pass_over(self, task: Task, reserved: Reserved) -> Outcome:
        """A page whose use is reserved loses the record that it has."""
        self._frontier.fetched(task)
        if reserved.page is not None and task.kind in PAGE_KINDS:
            await self._links.of_reserved(task, reserved.page)
        self._records.gone(task.key)
        return Outcome("skipped", reserved.reason, reserved.detail)

    async def _take_in(self, task: Task, response: Response) -> Page | Outcome:
        page, ticket, found = await self._links.of_page(task, response)
        if found.refresh and (page["origin"] or self._follows_refresh):
            return self._redirects.follow(task, found.refresh, moved=True)
        if found.noindex:
            return Outcome("dropped", "noindex", seems_gone=True)
        unchanged = self._admission.is_unchanged(ticket)
        # A page that waits is read from the archive again, which does not know that its rendering failed.
        waits, released = self._admission.admit(ticket, may_wait=not unchanged and FAILED not in page["warnings"])
        self._frontier.read(task, released)
        return UNCHANGED if unchanged else WAITING if waits else page

    def _was_page(self, task: Task) -> bool:
        record = self._records.latest(task.key) or {}
        return bool(record) and (not record.get("origin") or "html" in (record["origin"]["content_type"] or ""))
