"""Extracts a stored page again, as its crawl did. A record says what was kept, but not why, and has no tree."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from crawler.core.distiller import sibling_of
from crawler.core.errors import PageError, ProfileError
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage, run_stages
from crawler.core.profiles.profile import Profile, load_profile
from crawler.store.folder import has_profile
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import Responses, archived_page
from crawler.store.warc.captures import Capture, read_page
from crawler.store.warc.origin import MADE_PREFIX

Record = Mapping[str, Any]

# No other step bears on a verdict. So a user's own steps are never imported, and need not be there.
_STEPS = ("template", "content")
# The siblings of a few dozen sites.
_FINGERPRINTS = 512


class Replay:
    """``prepare`` may change each page's ``source`` before it is parsed, that of a sibling too.

    The shipped steps ``also`` run after the content's, with the options that the folder has for them.
    """

    def __init__(
        self, out: Path, prepare: Callable[[Page], object] = lambda page: None, also: Iterable[str] = ()
    ) -> None:
        self.out, self._prepare, self._also = out, prepare, list(also)
        self._ledger, self._responses = Ledger(out), Responses(out)
        #: Why no verdict may be quite the crawl's.
        self.notices: list[str] = []
        #: The folder's steps and options, and what its last run was given for them: a name or a file.
        self.profile: dict[str, Any] = self._ledger.fact("profile") or {}
        self.profile_name: str = self._ledger.fact("profile_file") or _name_in_report(out)
        self.stages = self._load()
        self._fingerprint = lru_cache(_FINGERPRINTS)(self._read_fingerprint)

    def page(self, record: Record) -> Page:
        """Give a record's page before any step. One that is damaged in the archive is a ``PageError``."""
        self._prepare(page := archived_page(self.out, record))
        return page

    def judge(self, page: Page, record: Record, spare: Iterable[str] = ()) -> list[str]:
        """Run the steps with the record's siblings, or if it names none those at the URLs ``spare``.

        Each is taken as it was in the round that wrote the record. Give the URLs of those that cannot be read.
        """
        round_ = self._ledger.value("SELECT round FROM records WHERE latest AND url = ?", record["url"])
        found: dict[str, Fingerprint | None] = {}
        for url in (record.get("template") or {}).get("siblings") or spare:
            sql = "SELECT max(fetched_at) FROM captures WHERE url IN (?, ?) AND round <= ?"
            then = self._ledger.value(sql, url, MADE_PREFIX + url, round_)
            found[url] = self._fingerprint(capture) if (capture := self._responses.html(url, then)) else None
        page.siblings = list(filter(None, found.values()))
        run_stages(self.stages, page).read_whole()
        return [url for url, sibling in found.items() if not sibling]

    def was_made_with(self, profile: Profile) -> bool:
        return has_profile(self._ledger, json.loads(json.dumps(profile.describe(), default=str)))

    def close(self) -> None:
        self._responses.close()
        self._ledger.close()

    def _load(self) -> list[Stage]:
        if not (steps := [name for name in _STEPS if name in self.profile.get("pipelines", ())]):
            return []
        steps += self._also

        def chosen(tables: dict[str, Any]) -> dict[str, Any]:
            return {name: self.with_model(tables[name]) for name in steps if name in tables}

        sites = {site: chosen(tables) for site, tables in self.profile["sites"].items()}
        description = {"pipelines": steps, "sites": sites, "options": chosen(self.profile["options"])}
        try:
            return load_profile(Profile.inline(description)).stages
        except ProfileError as error:
            self.notices.append(f"The reasons are those of the default options ({error}).")
            return load_profile(Profile.inline({"pipelines": steps})).stages

    def with_model(self, options: dict[str, Any]) -> dict[str, Any]:
        """Give a step's options with the whole path of their model, or with none if it is gone."""
        if "model" not in options:
            return options
        model = Path(options["model"]).expanduser()
        if path := next((path for path in (Path(self.profile_name).parent / model, model) if path.is_file()), None):
            return options | {"model": str(path.resolve())}
        self.notices.append(f"The model {model} was not found, so the reasons are those of the shipped model.")
        return {name: value for name, value in options.items() if name != "model"}

    def _read_fingerprint(self, capture: Capture) -> Fingerprint | None:
        try:
            self._prepare(page := read_page(self.out, capture, max_size=0))
            return sibling_of(self.stages, page)
        except PageError:
            return None


def _name_in_report(out: Path) -> str:
    with suppress(OSError, ValueError, TypeError, KeyError):
        return str(json.loads((out / "run.json").read_bytes())["profile"]["name"])
    return ""
