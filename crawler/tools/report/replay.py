"""Extracts an archived page again, since a record says what was kept but not why."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from crawler.core.errors import PageError, ProfileError
from crawler.core.extract.template.fingerprint import Fingerprint, fingerprint
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage, run_stages
from crawler.core.profiles.profile import load_profile
from crawler.store.archived import Capture, read_page
from crawler.store.ledger import Ledger
from crawler.store.reading import Responses, archived_page
from crawler.tools.report.inspector import inspect

# No other step bears on a verdict. So a user's own steps are never imported, and need not be there.
_STEPS = ("template", "content")
# The siblings of a few dozen sites.
_FINGERPRINTS = 256


class Replay:
    """``profile_name`` is what the crawl was given, and so says where a model beside the profile is."""

    def __init__(self, ledger: Ledger, responses: Responses, profile_name: str) -> None:
        self._ledger, self._responses = ledger, responses
        self._notices: list[str] = []
        self._stages = self._load(ledger.fact("profile") or {}, Path(profile_name).parent)
        self._fingerprint = lru_cache(_FINGERPRINTS)(self._read_fingerprint)

    def inspect(self, record: Mapping[str, Any], overview: str) -> str:
        notices = list(self._notices)
        content = next((stage for stage in self._stages if stage.name == "content"), None)
        try:
            page = read_archived_page(self._ledger.out, record)
            page.siblings = self._siblings(record, notices)
            run_stages(self._stages, page)
        except PageError as error:
            page, notices = Page("", record["url"]), [f"The archived page cannot be shown ({error})."]
        return inspect(page, record, content, notices, overview)

    def _load(self, profile: dict[str, Any], folder: Path) -> list[Stage]:
        if not (steps := [name for name in _STEPS if name in profile.get("pipelines", ())]):
            return []

        def chosen(tables: dict[str, Any]) -> dict[str, Any]:
            return {name: self._with_model(tables[name], folder) for name in steps if name in tables}

        sites = {site: chosen(tables) for site, tables in profile["sites"].items()}
        try:
            return load_profile(json.dumps({"pipelines": steps, "sites": sites, **chosen(profile["options"])})).stages
        except ProfileError as error:
            self._notices.append(f"The reasons are those of the default options ({error}).")
            return load_profile(json.dumps({"pipelines": steps})).stages

    def _with_model(self, options: dict[str, Any], folder: Path) -> dict[str, Any]:
        if "model" not in options:
            return options
        model = Path(options["model"]).expanduser()
        if path := next((path for path in (folder / model, model) if path.is_file()), None):
            return options | {"model": str(path)}
        self._notices.append(f"The model {model} was not found, so the reasons are those of the shipped model.")
        return {name: value for name, value in options.items() if name != "model"}

    def _siblings(self, record: Mapping[str, Any], notices: list[str]) -> list[Fingerprint]:
        """Take each sibling as it was in the round that wrote the record."""
        round_ = self._ledger.value("SELECT round FROM records WHERE latest AND url = ?", record["url"])
        siblings = []
        for url in (record.get("template") or {}).get("siblings") or ():
            then = self._ledger.value("SELECT max(fetched_at) FROM captures WHERE url = ? AND round <= ?", url, round_)
            capture = self._responses.capture(url, then)
            if sibling := capture and self._fingerprint(capture):
                siblings.append(sibling)
            else:
                notices.append(f"The sibling {url} cannot be read, so the reasons may differ from the crawl's.")
        return siblings

    def _read_fingerprint(self, capture: Capture) -> Fingerprint | None:
        try:
            return fingerprint(read_page(self._ledger.out, capture, max_size=0).document, capture.url)
        except PageError:
            return None


def read_archived_page(out: Path, record: Mapping[str, Any]) -> Page:
    if not record.get("warc"):
        raise PageError("not-archived")
    return archived_page(out, {"fetched_at": None, "ip": None, **record})
