"""Writes what a person needs to check a migration: the index of pages, and the redirect map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from crawler.tools.migration.links import as_url
from crawler.tools.migration.markup import legible
from crawler.tools.migration.paths import REPORT
from crawler.tools.migration.target import Target
from crawler.tools.migration.templates import environment_for, shipped_text

VERSION = 1


@dataclass(slots=True)
class MigratedPage:
    """What became of one page. ``new`` is its file, or ``None`` if it could not be read."""

    old: str
    new: str | None = None
    title: str = ""
    group: str | None = None
    #: ``rules`` or ``content-step``.
    method: str | None = None
    #: The words that the content step found, and the share of them that the new page has.
    words: int = 0
    share: float = 0.0
    #: Why a person should look at it, each a reason and a detail.
    review: list[tuple[str, str]] = field(default_factory=list)
    #: References into the site that lead to no page or file.
    missing: list[str] = field(default_factory=list)


def write_index(target: Target, entries: Sequence[MigratedPage], redirects: Mapping[str, str]) -> None:
    environment = environment_for(None)
    environment.filters["as_url"] = as_url
    ordered = sorted(entries, key=lambda entry: (not entry.review, entry.new or ""))
    for form in ("xml", "html"):
        template = environment.from_string(shipped_text(f"index.{form}.jinja"))
        target.write(f"{REPORT}/index.{form}", legible(template.render(entries=ordered, version=VERSION)))
    target.write(f"{REPORT}/redirects.txt", "".join(f"{old} {new}\n" for old, new in redirects.items()))
