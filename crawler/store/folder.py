"""An output folder that one process holds for writing."""

import fcntl
import json
import os
import secrets
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from crawler.core.errors import BusyError, PageError, SitemillError, StoreError
from crawler.core.page import Page
from crawler.core.profiles.spec import read_spec, shipped_profiles
from crawler.store.duplicates.corrections import Corrections
from crawler.store.duplicates.originals import Originals
from crawler.store.duplicates.sketches import Texts, text_of
from crawler.store.ledger.database import Ledger, check_format
from crawler.store.ledger.inventory import check_files, check_ledger
from crawler.store.ledger.parts import Parts, cut_back
from crawler.store.ledger.queue import Queue
from crawler.store.outages.guard import OutageGuard
from crawler.store.pools import Pools
from crawler.store.records.dropped import DroppedRecord, DroppedRecords
from crawler.store.records.versions import content_digest
from crawler.store.records.writer import Records, marked, to_line
from crawler.store.warc.archive import Archive
from crawler.store.warc.captures import ArchivedPage, Ticket

_PER_ROUND = ("queue", "sources", "choices", "scans", "rewrites")
# A folder notes the steps that the shipped profiles had. Those of format 1 did not.
_TEXT = ["template", "content", "export"]
_DEFAULT = [*_TEXT, "metadata", "pagination", "language", "images", "embeds", "tables", "markdown", "spans"]
_DEFAULT += ["features", "sentences", "duplicates"]
_SHIPPED_IN_FORMAT_1 = {
    "text": _TEXT,
    "default": _DEFAULT,
    "full": [*_DEFAULT, "html", "entities", "groups", "product", "fields"],
    "verbatim": ["content", "language", "spans", "sentences", "export"],
}


class Store:
    """A round is one pass over the seeds. It takes one run, or several if they are stopped.

    Whatever belongs together is written with no ``await`` in between, so a commit may come at any turn of the reactor.
    """

    def __init__(
        self,
        out: Path,
        spider: str,
        profile: dict[str, Any],
        *,
        resume: bool,
        part_size: int,
        compress: bool,
        siblings: int,
        is_limited: bool = False,
    ) -> None:
        self.out = out
        with ExitStack() as stack:
            stack.callback(os.close, lock(out))
            check_format(out)
            check_ledger(out)
            self.ledger = ledger = Ledger(out, write=True)
            stack.callback(ledger.close)
            check_files(ledger)
            self._adopt(spider, profile)
            cut_back(ledger)
            self.resumed = resume and ledger.fact("finished") is False
            if not self.resumed:
                self._start_round()
            self.round: int = ledger.fact("round")
            self._parts = (
                Parts(ledger, "archive", ".warc.gz", part_size, self.commit),
                Parts(ledger, "pages", ".jsonl.gz" if compress else ".jsonl", part_size, self.commit),
            )
            self.archive = Archive(ledger, self._parts[0], self.round)
            self.records = Records(ledger, self._parts[1], self.round)
            self.pools = Pools(ledger, self.round, siblings)
            self.outage_guard = OutageGuard(ledger, self.records, self.pools, self.round)
            self._originals, self._texts, self._dropped = Originals(ledger), Texts(ledger), DroppedRecords(ledger)
            self._texts.complete()
            self.queue = Queue(ledger)
            self.queue.revive(sparingly=is_limited)
            ledger.set_fact("listed", False)
            ledger.commit()
            self._resources = stack.pop_all()

    def _adopt(self, spider: str, profile: dict[str, Any]) -> None:
        """Make sure that this run writes the same kind of record as those before it."""
        ledger, profile = self.ledger, json.loads(json.dumps(profile, default=str))
        if not ledger.value("SELECT 1 FROM files WHERE length"):
            ledger.set_fact("id", ledger.fact("id") or secrets.token_hex(4))
            if (ledger.fact("spider"), ledger.fact("profile")) != (spider, profile):
                ledger.set_fact("finished", True)
            ledger.set_fact("spider", spider)
        elif ledger.fact("spider") is None:
            # It was rebuilt from files that do not tell.
            ledger.set_fact("spider", spider)
        elif ledger.fact("spider") != spider:
            raise SitemillError(f"{self.out} holds the output of the {ledger.fact('spider')} spider: use a new out")
        elif ledger.fact("profile") and not has_profile(ledger, profile):
            raise SitemillError(
                f"{self.out} was written with a profile that has other steps or options; to extract its pages "
                f"again, run: sitemill crawl warc -a path={self.out} -a profile=… -a out=NEW"
            )
        ledger.set_fact("profile", profile)
        ledger.set_fact("shipped", _shipped_steps())

    def _start_round(self) -> None:
        for table in _PER_ROUND:
            self.ledger.run(f"DELETE FROM {table}")
        self.ledger.run("DELETE FROM pool WHERE round < ?", self.ledger.fact("round") or 0)
        self.ledger.set_fact("round", (self.ledger.fact("round") or 0) + 1)
        self.ledger.set_fact("finished", False)

    def export(self, page: Page, ticket: Ticket) -> dict[str, Any] | None:
        """Write a page's record and give it, or give ``None`` if an earlier one holds."""
        key, task, capture = ticket.key, ticket.task, ticket.capture
        content, record, text = content_digest(page, page.body), None, text_of(page, key, capture.url)
        if (change := self.records.change(key, content, page)) != "unchanged":
            self.archive.prepare()
            self.records.prepare()
            # Nothing may fail once the page is an original, so the record must be known to be writable before.
            record = page.to_dict()
            line = (isinstance(page, ArchivedPage) and page.line) or to_line(record)
            text.original, is_dropped = self._originals.guess(text)
            if not is_dropped or self._dropped.response(key) != capture.identity:
                # All of them, used or not: which are used depends on the whole set.
                siblings = [sibling.record_id for sibling in ticket.siblings if sibling.record_id]
                self.archive.add_conversion(
                    capture,
                    (record.get("origin") or {}).get("record_id"),
                    str(record.get("text") or ""),
                    siblings if "template" in record else None,
                )
            if is_dropped:
                self._texts.put(text)
                self._dropped.add(key, DroppedRecord(task, content, capture.identity, line))
                raise PageError("duplicate", text.original or "")
            if text.original:
                line, record["duplicate_of"] = marked(line, text.original), text.original
            self.records.add(key, task, line, content, change)
        elif text.action and (original := (self.records.latest(key) or {}).get("duplicate_of")):
            text.original = str(original)
        self._texts.put(text)
        self._dropped.forget(key)
        # If it is a notice after all, the page will come back with its sitemap's date as it is.
        self.records.seen(key, replace(task, lastmod=None) if ticket.may_be_notice else task, capture.identity)
        return record

    def correct_duplicates(self) -> int:
        """Call it after ``seal``. Count the records gained. A failure undoes what is uncommitted."""
        self._dropped.expire()
        corrections = Corrections(self.ledger, self._parts[1])
        try:
            corrections.apply()
        except SitemillError as error:
            self.ledger.failure = self.ledger.failure or StoreError(str(error))
        if failure := self.seal():
            raise failure
        return corrections.gain

    def commit(self) -> None:
        """Sync the files, and then commit their lengths along with all else that has happened."""
        for parts in self._parts:
            parts.sync()
        self.ledger.commit()

    def seal(self) -> StoreError | None:
        """End the writing. If that fails, or anything has before, go back to the last commit and give the cause."""
        with suppress(StoreError):
            for parts in self._parts:
                parts.seal()
            self.ledger.commit()
        failure = self.ledger.failure
        self.ledger.rollback()
        for parts in self._parts:
            parts.close()
        with suppress(StoreError):
            cut_back(self.ledger)
        self.ledger.rollback()
        return failure

    def close(self) -> None:
        self._resources.close()


def has_profile(ledger: Ledger, profile: dict[str, Any]) -> bool:
    """Tell whether a folder was written with this profile, but for steps that a shipped one has gained since."""

    def without(steps: set[str], description: dict[str, Any]) -> dict[str, Any]:
        return description | {"pipelines": [step for step in description["pipelines"] if step not in steps]}

    now, then = _shipped_steps(), ledger.fact("shipped") or _SHIPPED_IN_FORMAT_1
    gains = (set(now[name]) - set(then[name]) for name in then)
    return any(without(gained, ledger.fact("profile")) == without(gained, profile) for gained in gains)


def _shipped_steps() -> dict[str, list[str]]:
    return {name: read_spec(name).pipelines for name in shipped_profiles()}


def lock(out: Path) -> int:
    """Make the folder and lock it. The lock ends with the descriptor, and so with the process, however that ends."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(out, os.O_RDONLY)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise SitemillError(f"cannot use {out} as the output folder: {cause}") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise BusyError(f"{out} is in use by another process") from None
    return descriptor


def in_use(out: Path) -> bool:
    try:
        os.close(lock(out))
    except BusyError:
        return True
    return False
