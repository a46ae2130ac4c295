"""Ends a round of the site spider: which pages are gone, and whether the round has failed."""

import logging

from scrapy.statscollectors import StatsCollector

from crawler.store.folder import Store
from crawler.store.outages.doubts import Doubts
from crawler.store.outages.tally import UNREAD_DOCUMENT, has_mostly_failed, pages_of_other_sites, tally_round

logger = logging.getLogger(__name__)


def conclude_round(store: Store, stats: StatsCollector, *, accept_losses: bool) -> str | None:
    """Say why the round has failed, if it has. No page of a site that has mostly failed is taken for gone."""
    doubts = Doubts(store.ledger, store.round)
    withheld = doubts.withheld_again(unless=UNREAD_DOCUMENT)
    doubts.ask_again_for_possible_notices()
    # Until the tally says that their site is well, they are failures.
    store.queue.seem_gone(withheld if accept_losses else [])
    tallies = tally_round(store.ledger, accept_losses=accept_losses)
    stats.set_value("sitemill/errors", sum(tally.failures.total() for tally in tallies.values()))
    stats.set_value("sitemill/pages_of_other_sites", pages_of_other_sites(store.ledger))
    failed = {site: tally for site, tally in tallies.items() if tally.has_failed}
    store.queue.seem_gone(withheld)
    for key, site in store.queue.seemingly_gone():
        if accept_losses or site not in failed:
            store.records.gone(key)
    for site, tally in failed.items():
        advice = "; if the site has truly changed so, run once with -s SITEMILL_ACCEPT_LOSSES=1" * bool(tally.losses)
        logger.warning("%s: %s%s", site, tally, advice)
    has_losses = any(tally.losses for tally in failed.values())
    kept = "; the pages keep their last good records" if has_losses else ""
    if not store.queue.counts().keys() & {"done", "dropped"}:
        return f"no seed could be crawled: {store.queue.first_failure('seed') or 'they lead to no page'}{kept}"
    if has_mostly_failed(list(tallies.values())):
        site, worst = max(failed.items(), key=lambda item: item[1].failures.total())
        others = f", and so did {len(failed) - 1:,} more of the sites" if len(failed) > 1 else ""
        return f"round {store.round} has mostly failed: on {site}, {worst}{others}{kept}; see skipped-*.jsonl"
    return None
