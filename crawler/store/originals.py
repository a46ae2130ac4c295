"""Remembers the texts that came first, so that their duplicates can be named."""

from crawler.core.extract.resemblance import bands, resemblance
from crawler.store.ledger import Ledger

# Texts that share a long notice share bands without being alike. The cap keeps the cost of a page constant.
_PER_BAND = 8


class Originals:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def claim(self, key: str, url: str, sketch: bytes, threshold: float) -> str | None:
        """Give the URL of the earliest other page with such a text. With none, this page is its original."""
        ours = bands(sketch)
        found = set[int]()
        for band in ours:
            rows = self._ledger.run(f"SELECT original FROM bands WHERE band = ? LIMIT {_PER_BAND}", band)
            found.update(original for (original,) in rows)
        self._ledger.run("DELETE FROM originals WHERE key = ?", key)
        for original in sorted(found):
            row = self._ledger.row("SELECT url, sketch FROM originals WHERE rowid = ?", original)
            if row and resemblance(sketch, row[1]) >= threshold:
                return str(row[0])
        original = self._ledger.run("INSERT INTO originals VALUES (?, ?, ?)", key, url, sketch).lastrowid or 0
        self._ledger.run_many("INSERT OR IGNORE INTO bands VALUES (?, ?)", ((band, original) for band in ours))
        return None
