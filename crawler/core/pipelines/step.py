"""The base class of the pipelines that run in worker processes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from time import process_time
from typing import ClassVar, Protocol, runtime_checkable
from urllib.parse import urlsplit

from crawler.core.dom.collector import collector_paused
from crawler.core.errors import PageError
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.page import Page


class Step:
    """An item pipeline that needs nothing but the page, and so can run on any core.

    Its options are the arguments of its constructor, most simply the fields of a dataclass. It must pickle.
    """

    #: The steps that must come before this one.
    needs: ClassVar[tuple[str, ...]] = ()
    #: The steps that must come before this one if the profile has them at all.
    follows: ClassVar[tuple[str, ...]] = ()

    def process_item(self, page: Page) -> Page:
        """Add to the page and return it, or raise Scrapy's ``DropItem``."""
        raise NotImplementedError


@runtime_checkable
class ReadsSiblings(Protocol):
    """A shipped step that takes evidence of its own from the page's siblings."""

    def _describe_sibling(self, page: Page, known: Fingerprint) -> Fingerprint:
        """Add to a sibling's fingerprint. The steps before this one have done so, and have not run otherwise."""


@dataclass(frozen=True, slots=True)
class Stage:
    """A step as a profile sets it up: its name, and its variants for the sites that have options of their own."""

    name: str
    step: Step
    sites: Mapping[str, Step]

    def step_for(self, url: str | None) -> Step:
        """Choose the variant for the URL's host and port, its host, or the nearest domain above that."""
        if not self.sites or not url:
            return self.step
        return next((self.sites[name] for name in table_names(url) if name in self.sites), self.step)


def table_names(url: str) -> list[str]:
    """List the names under which a profile may have options for a URL's site, the nearest first."""
    parts = urlsplit(url)
    labels = (parts.hostname or "").split(".")
    return [parts.netloc.lower().removeprefix("www."), *(".".join(labels[i:]) for i in range(len(labels)))]


@collector_paused()
def run_stages(stages: Iterable[Stage], page: Page) -> Page:
    """Run the steps in order, and time each."""
    started = process_time()
    # Built here so that parsing is not billed to the first step. With siblings, the walk waits for their template.
    _ = page.parsed if page.siblings else page.document
    started = _bill(page, "parse", started)
    for stage in stages:
        if stage.step_for(page.url).process_item(page) is not page:
            raise PageError("step-failed", f"{stage.name} must return the page that it was given")
        started = _bill(page, stage.name, started)
    return page


def _bill(page: Page, name: str, started: float) -> float:
    """Give the time too, since each look at this clock is a system call."""
    now = process_time()
    page.timings[name] = page.timings.get(name, 0.0) + now - started
    return now
