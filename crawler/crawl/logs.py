"""Keeps secrets, whole records and follow-on errors out of the log."""

import logging
import re
from typing import Any

from scrapy import Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult

from crawler.core.errors import StoreError
from crawler.core.urls.credentials import without_credentials

#: Starts the last line of a scrapyd job's log, which says how the run ended.
ENDING = "run.json: "

_SECRET_SETTING = re.compile(r"('\w*(?:PASS|PASSWORD|SECRET|TOKEN|KEY|HTTPAUTH_USER)\w*': )(?:'[^\n]*'|\"[^\n]*\")")
# What these say at INFO is the same in every crawl, or is in the summary.
_CHATTY = ("addons", "core.engine", "crawler", "middleware", "utils.log")


class Formatter(LogFormatter):
    """A record is too long for a log, so only its URL is given."""

    def scraped(self, item: Any, response: Any, spider: Spider) -> LogFormatterResult:
        return super().scraped(_url(item), response, spider)

    def dropped(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        return super().dropped(_url(item), exception, response, spider)

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> LogFormatterResult:
        return super().item_error(_url(item), exception, response, spider)


def _url(item: Any) -> Any:
    return item.get("url", item) if isinstance(item, dict) else item


def install_filters() -> None:
    logging.getLogger("scrapy.crawler").addFilter(_mask_settings)
    for name in ("scrapy.core.scraper", "scrapy.core.engine"):
        logging.getLogger(name).addFilter(_not_a_follow_on_error)


def quieten_scrapy() -> None:
    """Filters do this, not levels, which Scrapy resets when it sets up logging."""
    for name in _CHATTY:
        logging.getLogger(f"scrapy.{name}").addFilter(_matters)


def _matters(record: logging.LogRecord) -> bool:
    return record.levelno > logging.INFO or str(record.msg).startswith("Received")


def _mask_settings(record: logging.LogRecord) -> bool:
    if isinstance(record.args, dict) and isinstance(settings := record.args.get("settings"), str):
        record.args = record.args | {"settings": without_credentials(_SECRET_SETTING.sub(r"\1'***'", settings))}
    return True


def _not_a_follow_on_error(record: logging.LogRecord) -> bool:
    """When the disk is full, each page in flight fails in the same way. The run reports that once."""
    return not (record.exc_info and isinstance(record.exc_info[1], StoreError))
