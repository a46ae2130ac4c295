"""Counts what a round got from each site, and so tells a site that is failing from one that has removed pages."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from crawler.core.reasons import DELIBERATE, FAILURES
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.queue import PAGE_KINDS

#: The detail of a file that is skipped for want of the option.
UNREAD_DOCUMENT = "a document, which documents=true would read"

# Fewer failures than these are single broken pages, however small the site: of pages with a record, and of any.
_FEW_KNOWN, _FEW = 3, 5
_ROWS = f"""
    SELECT site, kind = 'seed', state, iif(detail = '{UNREAD_DOCUMENT}', NULL, reason),
        queue.gone, linked, pages.key NOT NULL AND pages.gone IS NULL,
        iif(reason = 'redirect', substr(detail, 1, instr(detail || '?', '?') - 1), NULL), count(*)
    FROM queue LEFT JOIN pages USING (key) WHERE kind IN {PAGE_KINDS} GROUP BY 1, 2, 3, 4, 5, 6, 7, 8"""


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


def tally_round(ledger: Ledger, *, accept_losses: bool) -> dict[str, Tally]:
    tallies = defaultdict[str, Tally](Tally)
    for site, is_seed, state, reason, gone, linked, known, target, count in ledger.run(_ROWS):
        tally = tallies[site]
        if state == "done" or (state == "dropped" and not known and reason not in FAILURES) or reason == "dropped":
            tally.good += count
            tally.has_good_inner_page |= not is_seed
        elif reason in FAILURES or (known and reason not in (None, *DELIBERATE) and not (gone and accept_losses)):
            tally.has_failed_seed |= bool(is_seed and not target)
            gone_ones = tally.missing if linked and reason != "http-410" else tally.removed
            # One page that redirects to another has moved. It is many to one that loses pages.
            (gone_ones if gone else tally.known if known else tally.new)[reason] += (
                0 if target and count == 1 else count
            )
    return tallies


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
