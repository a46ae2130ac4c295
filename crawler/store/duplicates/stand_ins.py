"""Chooses originals among some of a folder's pages, where the real ones are not among them."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from crawler.core.structure.products.identity import product_identity
from crawler.store.duplicates.sketches import Text, duplicates_stage, recall
from crawler.store.ledger.database import Ledger
from crawler.store.scratch import Scratch


def stand_ins(ledger: Ledger, records: Iterable[Mapping[str, Any]]) -> Scratch[None]:
    """Give the URLs of the marked pages that must stay, since no other of these records has their text."""
    stage, originals, copies = duplicates_stage(ledger), Scratch[None](), Scratch[Text]()
    for record in records:
        url, original = str(record.get("url")), record.get("duplicate_of")
        # An older folder has also marked products that only share a description.
        group = f"{original or url}\n{product_identity(record)}"
        if not original:
            originals.add(group, None)
        elif group not in originals:
            copies.add(group, recall(url, url, record, stage))
    chosen = Scratch[None]()
    for group, rows in groupby(copies.sorted(), itemgetter(0)):
        # Two texts that resemble a third need not resemble each other.
        kept = list[Text]()
        for text in () if group in originals else sorted((text for _, text in rows), key=_rank):
            if not any(map(text.resembles, kept)):
                kept.append(text)
                chosen.add(text.url, None)
    return chosen


def _rank(text: Text) -> tuple[object, ...]:
    return not text.names(text), text.preference
