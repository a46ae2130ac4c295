"""Counts what a round got from each site, and so tells a site that is failing from one that has removed pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from crawler.core.reasons import DELIBERATE, FAILURES, FILTERED
from crawler.core.urls.routes import routed_address
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import PAGE_KINDS

#: The detail of a file that is skipped for want of the option.
UNREAD_DOCUMENT = "a document, which documents=true would read"

# Fewer failures than these are single broken pages, however small the site: of pages with a record, and of any.
_FEW_KNOWN, _FEW = 3, 5
# A URL with no record may well need a login. And its answer is doubted only because its site has failed already.
_NEEDS_LOGIN = ("http-401", "http-403")
_NEW_FAILURES = FAILURES - {"outage", "block-page", "soft-404", "empty"}
# Two URLs of one page may well move together. This many that lead to one page have lost their own.
_FUNNEL = 3
# A way through more redirects than these is not followed again.
_HOPS = 5
# An archive has a task for each answer, of which the last one counts, and its pages' keys are their URLs.
_ANSWERS = f"""
    SELECT site, kind = 'seed', state, iif(detail = '{UNREAD_DOCUMENT}', NULL, reason), gone, linked,
        EXISTS (SELECT 1 FROM pages WHERE pages.key IN (last.key, last.url) AND pages.gone IS NULL) AS known,
        iif(reason = 'redirect', url, NULL), iif(reason = 'redirect', detail, NULL), count(*)
    FROM (SELECT *, max(rank) FROM queue WHERE kind IN {PAGE_KINDS} AND {{}} GROUP BY url) AS last
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9"""


@dataclass(slots=True)
class Tally:
    """One site's round. The counters are by reason."""

    good: int = 0
    #: The pages with no record that failed, and those with one.
    new: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    #: The pages with a record that seem gone: those that the site still names, and those that it has evidently removed.
    missing: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)
    has_failed_seed: bool = False
    has_good_inner_page: bool = False

    @property
    def losses(self) -> Counter[str]:
        """That nothing links to a page proves its removal only if the site is there to link."""
        is_up = self.has_good_inner_page and not self.has_failed_seed
        return self.known + self.missing + (Counter() if is_up else self.removed)

    @property
    def has_failed(self) -> bool:
        lost = self.losses.total()
        failed = lost + self.new.total()
        return failed > self.good and (lost >= _FEW_KNOWN or failed >= _FEW or (lost > 0 and not self.good))

    @property
    def failures(self) -> Counter[str]:
        return self.new + (self.losses if self.has_failed else self.known)

    def __str__(self) -> str:
        causes = ", ".join(f"{count:,} {reason}" for reason, count in self.failures.most_common(3))
        return f"{self.failures.total():,} of {self.failures.total() + self.good:,} pages failed ({causes})"


def tally_round(ledger: Ledger, *, accept_losses: bool = False, site: str | None = None) -> dict[str, Tally]:
    """Tally each site, or one. The round need not have ended."""
    tallies, sql = defaultdict[str, Tally](Tally), _ANSWERS.format("site = ?" if site else "? IS NULL")
    for name, is_seed, state, reason, gone, linked, known, count in _answers(ledger, sql, site or None):
        tally = tallies[name]
        # The page that a seed has come to lead to has no record, and may be a notice.
        tally.has_failed_seed |= bool(is_seed and reason in FAILURES)
        if reason in FILTERED or (state in ("done", "held") and not reason) or (reason == "noindex" and not known):
            tally.good += count
            tally.has_good_inner_page |= not is_seed
        elif known and reason not in (None, *DELIBERATE) and not (gone and accept_losses):
            tally.has_failed_seed |= bool(is_seed and reason != "redirect")
            gone_ones = tally.missing if linked and reason != "http-410" else tally.removed
            (gone_ones if gone else tally.known)[reason] += count
        elif not known and reason in _NEW_FAILURES and state != "held" and (is_seed or reason not in _NEEDS_LOGIN):
            tally.new[reason] += count
    return tallies


def has_failed(ledger: Ledger, site: str) -> bool:
    return tally_round(ledger, site=site)[site].has_failed


def _answers(ledger: Ledger, sql: str, site: str | None) -> Iterator[tuple[Any, ...]]:
    """Leave out the pages that have moved. Those that lead to a failure, or many to one page, are lost."""
    ends = defaultdict[int, list[tuple[Any, ...]]](list)
    for *row, url, target, count in ledger.run(sql, site):
        if target and row[-1] and (end := _end_of(ledger, url, target)):
            ends[hash(end)].append((*row, count))
        else:
            yield *row, count
    yield from (row for rows in ends.values() if len(rows) >= _FUNNEL for row in rows)


def _end_of(ledger: Ledger, url: str, target: str) -> str | None:
    """Name the page to which a redirect leads in the end, unless that has failed."""
    for _ in range(_HOPS):
        link = routed_address(target)
        if not (row := link and ledger.row("SELECT reason, detail FROM queue WHERE key = ?", link.key)):
            # It is not fetched. A query that the page did not have may only say where the reader came from.
            return target if target.partition("?")[2] == url.partition("?")[2] else target.partition("?")[0]
        if row[0] != "redirect":
            return None if row[0] in (*FAILURES, "http-404") else target
        target = row[1]
    return None


def unread_documents(ledger: Ledger) -> int:
    return int(ledger.value(f"SELECT count(*) FROM queue WHERE detail = ? AND kind IN {PAGE_KINDS}", UNREAD_DOCUMENT))


def pages_of_other_sites(ledger: Ledger) -> int:
    """Count the pages that the folder has from hosts which this round's seeds do not lead to."""
    return int(ledger.value("SELECT count(*) FROM pages WHERE gone IS NULL AND host NOT IN (SELECT host FROM queue)"))


def has_mostly_failed(tallies: list[Tally]) -> bool:
    """Tell whether most of the sites have failed, or most of the corpus. One new site that is down is not enough."""
    failed = [tally for tally in tallies if tally.has_failed]
    lost = sum(tally.losses.total() for tally in failed)
    return 2 * len(failed) > len(tallies) or lost > sum(tally.good for tally in tallies)
