"""Chooses the original among pages with one text: by ``rel=canonical``, and then by their URLs."""

from collections.abc import Iterator

from crawler.store.duplicates.sketches import Text, Texts
from crawler.store.ledger.database import Ledger

# Texts that share a long notice share bands without being alike. The cap keeps the cost of a page constant.
_PER_BAND = 8
_WRITTEN = """original IS NULL AND key NOT IN (SELECT key FROM withheld)
    AND EXISTS (SELECT 1 FROM pages WHERE pages.key = texts.key AND gone IS NULL)"""
# Most pages share nothing with any other, and are their own originals.
_CONTESTED = """SELECT text FROM bands WHERE band IN (SELECT band FROM bands GROUP BY 1 HAVING count(*) > 1)
    UNION SELECT rowid FROM texts
    WHERE original NOT NULL OR place IN (SELECT place FROM texts GROUP BY 1 HAVING count(*) > 1)"""
_TABLES = {
    "contested": "(text INTEGER PRIMARY KEY)",
    "named": "(key TEXT PRIMARY KEY)",
    "rivals": "(key TEXT, named TEXT, defers, is_silent, age, length, is_plain, url)",
    "indexes": "(key TEXT, folder TEXT)",
    "leaders": "(band INTEGER, rank INTEGER, key TEXT, PRIMARY KEY (band, rank)) WITHOUT ROWID",
    "verdicts": "(key TEXT UNIQUE, original TEXT, is_dropped INTEGER)",
}

#: The URL of a page's original, if it has one, and whether the page is to have no record for that.
Verdict = tuple[str | None, bool]


class Originals:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._texts = ledger, Texts(ledger)

    def guess(self, text: Text) -> Verdict:
        """Judge a page by those that are written so far. A better one may come, so ``decide`` has the last word."""
        texts = self._texts
        if folder := self._folder_of(text):
            return folder.url, True
        if not text.action:
            return None, False
        former = texts.get(text.key)
        standing = former.original if former and former.canonical == text.canonical else None
        met = "SELECT coalesce(original, url) FROM bands JOIN texts ON texts.rowid = text WHERE band = ? LIMIT ?"
        urls = {url for band in texts.taken(text.bands) for (url,) in self._ledger.run(met, band, _PER_BAND)}
        urls.add(standing)
        rivals = (rival for url in urls - {None, text.url} for rival in texts.where(f"url = ? AND {_WRITTEN}", url))
        better = [
            rival
            for rival in rivals
            if rival.key != text.key and text.resembles(rival) and (rival.url == standing or _precedes(rival, text))
        ]
        best = min(
            better, key=lambda rival: (not text.names(rival), rival.url != standing, rival.preference), default=None
        )
        return (best.url, text.action == "drop") if best else (None, False)

    def decide(self) -> Iterator[tuple[str, str | None, bool]]:
        """Yield the key and the verdict of each page that is dropped, or not as it is written. No order counts."""
        ledger = self._ledger
        for name, definition in _TABLES.items():
            ledger.run(f"CREATE TEMP TABLE {name} {definition}")
        ledger.run(f"INSERT INTO contested {_CONTESTED}")
        for text in self._texts.walk("+rowid IN contested"):
            self._enter(text)
        order = "key NOT IN named, defers, is_silent, age, length, is_plain, url"
        for rank, (key, named) in enumerate(ledger.run(f"SELECT key, named FROM rivals ORDER BY {order}")):
            self._judge(self._texts.where("key = ?", key)[0], named, rank)
        ledger.run(
            "INSERT INTO verdicts SELECT indexes.key, iif(is_dropped, verdicts.original, url), 1 "
            "FROM indexes JOIN texts ON texts.key = folder LEFT JOIN verdicts ON verdicts.key = folder"
        )
        return ledger.walk("key, original, is_dropped", "verdicts")

    def _folder_of(self, text: Text) -> Text | None:
        """``/index.html`` is ``/`` if it has its text. On some servers it is another page, or the only one."""
        others = self._texts.where("place = ? AND key != ?", text.place, text.key) if text.is_index else ()
        same = (other for other in others if not other.is_index and text.resembles(other))
        return min(same, key=lambda other: other.preference, default=None)

    def _enter(self, text: Text) -> None:
        if folder := self._folder_of(text):
            self._ledger.run("INSERT INTO indexes VALUES (?, ?)", text.key, folder.key)
            return
        named = self._texts.named_by(text)
        is_own = named is not None and named.key == text.key
        other = named.key if named and not is_own and text.resembles(named) else None
        if other:
            self._ledger.run("INSERT OR IGNORE INTO named VALUES (?)", other)
        self._ledger.run(
            "INSERT INTO rivals VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            text.key,
            other,
            bool(other),
            not is_own,
            *text.preference,
        )

    def _judge(self, text: Text, named: str | None, rank: int) -> None:
        """The pages come best first. One that resembles no original before it is an original."""
        ledger, bands = self._ledger, text.bands
        sql = f"SELECT rank, key FROM leaders WHERE band = ? ORDER BY rank LIMIT {_PER_BAND}"
        met = sorted({(key != named, place, key) for band in bands for place, key in ledger.run(sql, band)})
        leaders = (leader for *_, key in met for leader in self._texts.where("key = ?", key))
        original = next((leader.url for leader in leaders if text.resembles(leader)), None)
        if original is None:
            ledger.run_many(
                "INSERT OR IGNORE INTO leaders VALUES (?, ?, ?)", ((band, rank, text.key) for band in bands)
            )
        is_dropped = bool(original) and text.action == "drop"
        if original != text.original or is_dropped or ledger.value("SELECT 1 FROM withheld WHERE key = ?", text.key):
            ledger.run("INSERT INTO verdicts VALUES (?, ?, ?)", text.key, original, is_dropped)


def _precedes(one: Text, other: Text) -> bool:
    def rank(text: Text, rival: Text) -> tuple[object, ...]:
        return not (rival.names(text) and rival.place != text.place), not text.names(text), text.preference

    return rank(one, other) < rank(other, one)
