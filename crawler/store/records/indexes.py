"""The files that are made anew from the ledger whenever a run ends: the index, the skipped URLs and the changes."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from crawler.core.reasons import NOT_REACHED
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.parts import replace_file
from crawler.store.ledger.queue import PAGE_KINDS
from crawler.store.records.writer import to_line

INDEX = "index.cdxj"
SKIPPED = "skipped-00001.jsonl"

# Sitemaps and feeds are listed only when they fail and are no page too, and a guess never. A page with a record is
# listed if this round has asked for it in vain, but not for each other response that an archive has for its URL.
_UNRECORDED = f"""
    SELECT url, coalesce(reason, ?), detail,
        EXISTS (SELECT 1 FROM pages WHERE pages.key IN (queue.key, queue.url) AND pages.gone IS NULL) AS kept
    FROM queue WHERE state != 'done' AND CASE
        WHEN kind NOT IN {PAGE_KINDS} THEN kind != 'guess' AND state != 'pending' AND NOT EXISTS (
            SELECT 1 FROM queue AS page
            WHERE page.key = substr(queue.key, instr(queue.key, ' ') + 1) AND page.kind IN {PAGE_KINDS})
        WHEN coalesce(reason, 'pending') IN {NOT_REACHED} THEN NOT kept
        WHEN reason = 'duplicate' AND NOT kept THEN 1
        ELSE state = 'deferred'
            OR NOT EXISTS (SELECT 1 FROM pages WHERE pages.key = queue.url AND pages.gone IS NULL) END
    ORDER BY rowid"""
_CHANGES = """
    SELECT url, change FROM records WHERE round = ?1 UNION ALL SELECT url, 'gone' FROM pages WHERE gone = ?1"""


def write_indexes(
    ledger: Ledger, pending_reason: str, *, only_index: bool = False
) -> tuple[Counter[str], Counter[str]]:
    """Write the three files, and count the skipped URLs by reason and the changes by kind."""
    reasons, changes, round_ = Counter[str](), Counter[str](), ledger.fact("round")

    def skipped() -> Iterator[bytes]:
        for url, reason, detail, kept in ledger.run(_UNRECORDED, pending_reason):
            reasons[reason] += 1
            yield to_line({"url": url, "reason": reason, "detail": detail} | ({"kept": True} if kept else {}))

    def changed() -> Iterator[bytes]:
        for url, change in ledger.run(_CHANGES, round_):
            changes[change] += 1
            yield to_line({"url": url, "change": change})

    files = {INDEX: index_lines(ledger), SKIPPED: skipped(), f"changes-{round_:05}.jsonl": changed()}
    for name, lines in list(files.items())[: 1 if only_index else None]:
        try:
            replace_file(ledger.out / name, lines)
        except OSError as error:
            raise ledger.fail(name, error) from error
    ledger.set_fact("listed", True)
    return reasons, changes


def index_lines(ledger: Ledger) -> Iterator[bytes]:
    """Yield CDXJ in the order of its bytes, which is what a replay tool's binary search needs."""
    ledger.define("cdxj", index_line)
    columns = "surt, fetched_at, url, mime, status, digest, length, offset, file"
    # Revisits of format 1 have the head of a 304, which a replay would send to the browser in place of the page.
    replayable = "status IS NOT 304 OR mime != 'warc/revisit'" if ledger.value("PRAGMA user_version") > 1 else "1"
    sql = f"SELECT cdxj({columns}) FROM captures WHERE {replayable} ORDER BY 1"
    return (line.encode() for (line,) in ledger.run(sql))


def index_line(key: str, date: str, *values: object) -> str:
    names = "url", "mime", "status", "digest", "length", "offset", "filename"
    fields = {name: str(value) for name, value in zip(names, values, strict=True) if value is not None}
    return f"{key} {re.sub(r'[^0-9]', '', date)} {json.dumps(fields)}\n"
