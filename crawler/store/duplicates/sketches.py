"""What the ledger knows of each page's text, to find its duplicates."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any

import orjson

from crawler.core.errors import SitemillError
from crawler.core.page import Page
from crawler.core.pipelines.duplicates import Duplicates
from crawler.core.pipelines.step import Stage
from crawler.core.structure.products.identity import product_identity
from crawler.core.text.minhash import Sketch, bands, resemblance, sketch_of
from crawler.core.urls.routes import routed_address
from crawler.store.duplicates.preference import Preference, preference
from crawler.store.ledger.database import Ledger
from crawler.store.records.dropped import DroppedRecords
from crawler.store.records.reader import read_line

_INDEX = re.compile(r"^([^?#]*/)(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp)(?=$|[?#])", re.I)
# A page's are needed to look it up, and then to enter it.
_bands = lru_cache(maxsize=8)(bands)


@dataclass(slots=True)
class Text:
    key: str
    url: str
    #: The same for the spellings of a URL, and for a folder and its index file.
    place: str
    #: ``None`` for a page that is compared with no other.
    sketch: bytes | None = None
    threshold: float = Duplicates.threshold
    #: ``mark`` or ``drop``. With ``None`` it is only compared with the pages in its place.
    action: str | None = None
    canonical: str | None = None
    #: The URL of its original, as its record says or as the reason why it is dropped.
    original: str | None = None

    @property
    def is_index(self) -> bool:
        return bool(_INDEX.match(self.url))

    @property
    def bands(self) -> list[int]:
        return _bands(self.sketch) if self.sketch and self.action else []

    @property
    def preference(self) -> Preference:
        return preference(self.url)

    def names(self, other: "Text") -> bool:
        return self.canonical is not None and _place(self.canonical) == other.place

    def resembles(self, other: "Text") -> bool:
        return bool(self.sketch and other.sketch and resemblance(self.sketch, other.sketch) >= self.threshold)


_NAMES = [field.name for field in fields(Text)]
COLUMNS = ", ".join(_NAMES)


def text_of(page: Page, key: str, url: str) -> Text:
    return _text(key, url, page, page.sketch, page.canonical)


def _text(key: str, url: str, record: Mapping[str, Any], sketch: Sketch | None, named: str | None) -> Text:
    text, words = Text(key, url, _place(url)), record.get("text")
    if sketch:
        text.threshold, text.action, text.canonical = sketch.threshold, "drop" if sketch.drop else "mark", named
    if isinstance(words, str) and (sketch or _path(text.place).endswith("/")):
        text.sketch = (sketch and sketch.bins) or sketch_of(words, product_identity(record))
    return text


def _place(url: str) -> str:
    return _INDEX.sub(r"\1", link.key if (link := routed_address(url)) else url)


def _path(place: str) -> str:
    return re.split(r"[?#]", place, maxsplit=1)[0]


class Texts:
    """Has a row for each page that has a record, or whose record is dropped as a duplicate's."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def where(self, condition: str, *values: object) -> list[Text]:
        return [Text(*row) for row in self._ledger.run(f"SELECT {COLUMNS} FROM texts WHERE {condition}", *values)]

    def walk(self, condition: str) -> Iterator[Text]:
        return (Text(*row) for row in self._ledger.walk(COLUMNS, "texts", condition))

    def get(self, key: str) -> Text | None:
        return next(iter(self.where("key = ?", key)), None)

    def taken(self, keys: list[int]) -> list[int]:
        """Give those of the bands that some text has. Most pages share none, and one query then says so."""
        sql = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM bands WHERE band = value)"
        return [band for (band,) in self._ledger.run(sql, str(keys))]

    def put(self, text: Text) -> None:
        ledger, values = self._ledger, [getattr(text, name) for name in _NAMES]
        own, *row = ledger.row(f"SELECT rowid, {COLUMNS} FROM texts WHERE key = ?", text.key) or [None]
        former = Text(*row) if row else None
        own = ledger.run(
            f"REPLACE INTO texts (rowid, {COLUMNS}) VALUES (?{', ?' * len(values)})", own, *values
        ).lastrowid
        if not former or (former.sketch, former.action) != (text.sketch, text.action):
            if former:
                ledger.run_many("DELETE FROM bands WHERE band = ? AND text = ?", ((band, own) for band in former.bands))
            ledger.run("INSERT OR IGNORE INTO bands SELECT value, ? FROM json_each(?)", own, str(text.bands))

    def named_by(self, text: Text) -> Text | None:
        """Find the page that a canonical link means. It may differ by a last slash, which a server would redirect."""
        if not text.canonical:
            return None
        path = _path(place := _place(text.canonical))
        other = (path[:-1] if path.endswith("/") else f"{path}/") + place[len(path) :]
        found = self.where("place IN (?, ?)", place, other)
        return min(
            found,
            key=lambda t: (t.place != place, not text.resembles(t), t.is_index, t.url != text.canonical, t.preference),
            default=None,
        )

    def complete(self) -> None:
        """Forget the pages that are gone, and learn those from their records that an older or a lost ledger had."""
        ledger = self._ledger
        ledger.run(
            "DELETE FROM texts WHERE key NOT IN (SELECT key FROM withheld) "
            "AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.key = texts.key AND gone IS NULL)"
        )
        stage = duplicates_stage(ledger)
        unknown = "latest AND key NOT IN (SELECT key FROM texts)"
        for key, url, *place in ledger.walk("key, url, file, offset, length, crc", "records", unknown):
            # ``verify`` names a damaged record.
            with suppress(SitemillError):
                self.put(recall(key, url, orjson.loads(read_line(ledger.out, *place)), stage))
        if not ledger.fact("products_apart"):
            self._set_products_apart()
            ledger.set_fact("products_apart", True)

    def _set_products_apart(self) -> None:
        """An older ledger has sketched a product by its text alone, and an unchanged page is not sketched again."""
        ledger, latest = self._ledger, "SELECT file, offset, length, crc FROM records WHERE key = ? AND latest"
        for text in self.walk("sketch NOT NULL"):
            with suppress(SitemillError):
                dropped, place = DroppedRecords(ledger).get(text.key), ledger.row(latest, text.key)
                record = orjson.loads(dropped.line if dropped else read_line(ledger.out, *place) if place else b"{}")
                if record.get("text") and (identity := product_identity(record)):
                    self.put(replace(text, sketch=sketch_of(record["text"], identity)))


def duplicates_stage(ledger: Ledger) -> Stage:
    profile = ledger.fact("profile") or {}
    options = profile.get("options", {}).get("duplicates", {})
    sites = {site: options | steps.get("duplicates", {}) for site, steps in profile.get("sites", {}).items()}
    return Stage("duplicates", Duplicates(**options), {site: Duplicates(**own) for site, own in sites.items()})


def recall(key: str, url: str, record: Mapping[str, Any], stage: Stage) -> Text:
    """Learn a page's text from its record."""
    step = stage.step_for(url) if "duplicate_of" in record and record.get("text") else None
    assert step is None or isinstance(step, Duplicates)
    metadata = record.get("metadata")
    named = metadata.get("canonical") if isinstance(metadata, dict) else None
    text = _text(key, url, record, Sketch(step.threshold, step.drop) if step else None, named)
    text.original = str(original) if step and (original := record.get("duplicate_of")) else None
    return text
