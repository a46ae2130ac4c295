"""Extracts one page that a user names by its URL or its file, with no output folder."""

from __future__ import annotations

import asyncio
import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.exceptions import DropItem
from scrapy.settings import Settings

from crawler.core.distiller import run_profile
from crawler.core.documents.media import media_of
from crawler.core.documents.ocr import ocr_languages
from crawler.core.documents.pages import as_html, document_format
from crawler.core.errors import SitemillError, within
from crawler.core.page import Page
from crawler.core.profiles.profile import Profile
from crawler.core.urls.credentials import anonymous
from crawler.core.urls.keys import address
from crawler.crawl.frontier.seeds import read_seed
from crawler.store.warc.captures import MAX_SIZE
from crawler.store.warc.http import decompress

if TYPE_CHECKING:
    from crawler.crawl.fetching import Fetcher

#: In place of a sibling, this has some found.
AUTO = "auto"

_URL = re.compile(r"https?://", re.I)
# A "next" link that never ends is a listing, and not an article.
_MAX_PARTS = 50


def distill_named(
    profile: Profile,
    names: list[str],
    url: str | None,
    settings: Settings,
    *,
    join: bool,
    render: str = "never",
    ocr: str = "",
) -> list[Page]:
    """``names`` are the page and then its siblings. With ``join``, the article's next pages follow it in the result."""
    if render != "never" and not _URL.match(names[0]):
        raise SitemillError(
            f"render needs a URL, since a page's scripts come from its site, and {anonymous(names[0])} is none"
        )
    named = [names[0], *(name for name in names[1:] if name != AUTO or Path(name).is_file())]
    if (searches := named != names) and not _URL.match(url or names[0]):
        raise SitemillError(f"--sibling {AUTO} follows the page's links, so {names[0]} needs its URL: -a url=URL")
    work = partial(_distill, profile, named, url, join, ocr, searches and "template" in profile)
    try:
        if join or searches or any(map(_URL.match, names)):
            from crawler.crawl.fetching import with_network

            hosts = {read_seed(name).address.host for name in (*names, url or "") if _URL.match(name)}
            return with_network(settings, work, render, hosts)
        return asyncio.run(work(None))
    except DropItem as drop:
        raise SitemillError(f"a step dropped the page: {drop}") from None


async def _distill(
    profile: Profile, names: list[str], url: str | None, join: bool, ocr: str, searches: bool, fetcher: Fetcher | None
) -> list[Page]:
    page, *siblings = [await _fetch(fetcher, name) if fetcher and _URL.match(name) else _read(name) for name in names]
    if url:
        page.url = page["url"] = anonymous(url)
    with within(anonymous(names[0])):
        page = as_html(page, ocr_languages(ocr))
    if fetcher and searches:
        from crawler.crawl.siblings.in_memory import find_siblings

        siblings += await find_siblings(fetcher, page, read_seed(url or names[0]))
    pages = [run_profile(profile, page, siblings)]
    while join and fetcher and len(pages) < _MAX_PARTS:
        following = pages[-1]["pagination"]["next"]
        if not following or not _URL.match(following) or following in [part.url for part in pages]:
            break
        pages.append(run_profile(profile, await _fetch(fetcher, following, page), siblings))
    return pages


async def _fetch(fetcher: Fetcher, url: str, referrer: Page | None = None) -> Page:
    seed = read_seed(url)
    return await fetcher.fetch(seed, ((referrer and address(referrer.url)) or seed.address).host)


def _read(name: str) -> Page:
    try:
        body = sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()
    except OSError as error:
        hint = "; a URL starts with http:// or https://" if isinstance(error, FileNotFoundError) else ""
        raise SitemillError(f"cannot read {anonymous(name)}: {error.strerror}{hint}") from None
    body = decompress(body, "gzip", max(MAX_SIZE, len(body)))
    page = Page(body, None if name == "-" else Path(name).expanduser().resolve().as_uri())
    if media_of("text/html", body) == "other" and not document_format(page):
        raise SitemillError(f"{name} is not an HTML page, nor a document of a known format")
    return page
