"""The forms in which ``scrapy distill --as`` prints a page."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

from crawler.dom.outline import outline
from crawler.page import Page
from crawler.store.records import to_line


@dataclass(frozen=True, slots=True)
class View:
    #: The steps that are turned on if the profile lacks them.
    steps: tuple[str, ...]
    show: Callable[[Page], str]


def _groups(page: Page) -> str:
    from crawler.extract.groups.display import display

    return display(page["groups"])


def _report(page: Page) -> str:
    from crawler.report.inspector import inspect

    return inspect(page)


VIEWS = {
    "text": View(("content",), itemgetter("text")),
    "markdown": View(("markdown",), itemgetter("markdown")),
    "html": View(("html",), itemgetter("html")),
    "json": View((), lambda page: to_line(page.to_dict()).decode().rstrip()),
    "tree": View((), lambda page: outline(page.document)),
    "groups": View(("entities", "groups"), _groups),
    "report": View(("content", "sentences", "entities", "groups"), _report),
}
