"""Makes one output folder of several. Each has files of its own names, so every pointer stays as it is."""

import json
import os
import secrets
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crawler.core.errors import SitemillError
from crawler.core.version import VERSION
from crawler.store.duplicates.corrections import Corrections
from crawler.store.duplicates.sketches import Texts
from crawler.store.folder import has_profile, lock
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.migrations import FORMAT
from crawler.store.ledger.parts import Parts, sync_folder
from crawler.store.records.history import break_history
from crawler.store.records.indexes import write_indexes
from crawler.store.warc.building import timestamp

_LAST_SEEN = "SELECT coalesce(max(fetched_at), '') FROM captures WHERE url = ?"


def merge(folders: Sequence[Path], to: Path) -> dict[str, Any]:
    """Write ``to`` whole or not at all, and give its ``run.json``. The folders are only read."""
    if to.exists() and (not to.is_dir() or any(to.iterdir())):
        raise SitemillError(f"{to} exists already: merge into a new folder")
    with ExitStack() as stack:
        shards = []
        for folder in {folder.resolve(): folder for folder in folders}.values():
            shards.append(stack.enter_context(closing(Ledger(folder))))
            stack.callback(os.close, lock(folder))
        _check_alike(shards)
        try:
            to.absolute().parent.mkdir(parents=True, exist_ok=True)
            draft = Path(stack.enter_context(TemporaryDirectory(prefix=".merge-", dir=to.absolute().parent)), "out")
            draft.mkdir()
            with closing(Ledger(draft, write=True)) as ledger:
                report = _fill(ledger, shards)
            (draft / "run.json").write_text(json.dumps(report, indent=2) + "\n")
            sync_folder(draft)
            draft.rename(to)
        except OSError as error:
            raise SitemillError(f"cannot merge into {to}: {error.filename or to}: {error.strerror}") from None
    return report


def _check_alike(shards: Sequence[Ledger]) -> None:
    owners: dict[str, Path] = {}
    for shard in shards:
        if shard.fact("spider") != shards[0].fact("spider"):
            raise SitemillError(f"{shard.out} was written with another spider than {shards[0].out}")
        if not (has_profile(shard, shards[0].fact("profile")) or has_profile(shards[0], shard.fact("profile"))):
            raise SitemillError(f"{shard.out} was written with another profile than {shards[0].out}")
        for (name,) in shard.run("SELECT name FROM files WHERE length").fetchall():
            if owners.setdefault(name, shard.out) != shard.out:
                raise SitemillError(f"{shard.out} and {owners[name]} both have {name}: one is a copy of the other")


def _fill(ledger: Ledger, shards: Sequence[Ledger]) -> dict[str, Any]:
    facts = {name: shards[0].fact(name) for name in ("spider", "profile")}
    ledger.set_fact("shipped", shards[0].fact("shipped"))
    round_ = max(shard.fact("round") or 1 for shard in shards)
    for name, value in (facts | {"id": secrets.token_hex(4), "round": round_, "finished": True}).items():
        ledger.set_fact(name, value)
    for shard in shards:
        # The shards' last rounds become one round, so that their changes are listed together.
        later = round_ - (shard.fact("round") or 1)
        _take_files(ledger, shard)
        _take_texts(ledger, shard, _take_pages(ledger, shard, later), later)
        _take_queue(ledger, shard)
        _copy(ledger, shard, "captures", round=f"round + {later}")
        for table in ("aliases", "sources", "choices", "extracted"):
            _copy(ledger, shard, table)
    ledger.set_fact("lost", [name for shard in shards for name in shard.fact("lost") or ()])
    # An earlier merge may have had its shards at other rounds, or other shards.
    break_history(ledger, "merged")
    _correct_duplicates(ledger)
    skipped, changes = write_indexes(ledger, "pending")
    ledger.commit()
    merged = [{"out": str(shard.out), "finished": bool(shard.fact("finished"))} for shard in shards]
    finished = all(shard["finished"] for shard in merged)
    counts = {"records": ledger.value("SELECT count(*) FROM records"), "skipped": skipped.total()}
    return {
        "format": FORMAT,
        "version": VERSION,
        **facts,
        "round": round_,
        "outcome": "finished" if finished else "stopped",
        "ok": finished,
        "updated_at": timestamp(),
        "merged": merged,
        "counts": counts | {change: changes[change] for change in ("new", "changed", "gone")},
        "skipped": dict(skipped.most_common()),
    }


def _take_files(ledger: Ledger, shard: Ledger) -> None:
    for name, length, sealed in shard.run("SELECT name, length, sealed FROM files WHERE length").fetchall():
        source, target = shard.out / name, ledger.out / name
        if (size := source.stat().st_size) < length:
            raise SitemillError(f"{source} has {size} of its {length} bytes: copy it again")
        # A sealed file never changes, so it need not take up room twice.
        with suppress(OSError):
            if sealed and size == length:
                os.link(source, target)
        if not target.exists():
            shutil.copyfile(source, target)
            with target.open("r+b") as file:
                file.truncate(length)
                os.fsync(file.fileno())
        ledger.run("INSERT INTO files VALUES (?, ?, 1)", name, length)


def _take_pages(ledger: Ledger, shard: Ledger, later: int) -> set[str]:
    """A site that has moved is in two shards. The one that saw a page last has its latest version: give those lost."""
    outdated = set()
    for key, url, *rest in shard.walk(f"key, url, host, depth, content, response, lastmod, gone + {later}", "pages"):
        if known := ledger.value("SELECT url FROM pages WHERE key = ?", key):
            if shard.value(_LAST_SEEN, url) < ledger.value(_LAST_SEEN, known):
                outdated.add(key)
                continue
            ledger.run("UPDATE records SET latest = 0 WHERE key = ?", key)
        for table in "texts", "withheld":
            ledger.run(f"DELETE FROM {table} WHERE key = ?", key)
        ledger.run("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?)", key, url, *rest)
    first = ledger.value("SELECT coalesce(max(rowid), 0) + 1 FROM records")
    _copy(ledger, shard, "records", round=f"round + {later}")
    ledger.run_many("UPDATE records SET latest = 0 WHERE key = ? AND rowid >= ?", ((key, first) for key in outdated))
    return outdated


def _take_texts(ledger: Ledger, shard: Ledger, outdated: set[str], later: int) -> None:
    """A page that another shard has a record for is not dropped. Those of format 1 are learnt from the records."""
    if shard.value("PRAGMA user_version") == 1:
        return
    texts, has_record = Texts(ledger), "SELECT 1 FROM pages WHERE key = ? AND gone IS NULL"
    columns = f"key, url, host, depth, content, response, line, round + {later}"
    for text in Texts(shard).walk("1"):
        is_elsewhere = ledger.value(has_record, text.key) and not shard.value(has_record, text.key)
        if text.key not in outdated and not is_elsewhere:
            texts.put(text)
            rows = shard.run(f"SELECT {columns} FROM withheld WHERE key = ?", text.key)
            ledger.run_many("REPLACE INTO withheld VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _correct_duplicates(ledger: Ledger) -> None:
    def commit() -> None:
        parts.sync()
        ledger.commit()

    is_compressed = ledger.value("SELECT 1 FROM files WHERE name GLOB 'pages-*.gz'")
    parts = Parts(ledger, "pages", ".jsonl.gz" if is_compressed else ".jsonl", sys.maxsize, commit)
    with closing(parts):
        Corrections(ledger, parts).apply()


def _take_queue(ledger: Ledger, shard: Ledger) -> None:
    """Only the list of skipped URLs needs it. The keys of a spider that reads archives count from 1 in each shard."""
    key = "key" if shard.fact("spider") == "site" else f"key || ' {secrets.token_hex(4)}'"
    left = "max-pages" if shard.fact("finished") else "pending"
    _copy(ledger, shard, "queue", key=key, reason=f"coalesce(reason, '{left}')")


def _copy(ledger: Ledger, shard: Ledger, table: str, **changed: str) -> None:
    """Copy the rows that the ledger lacks, with some columns given by an expression."""
    names = [name for _, name, *_ in shard.run(f"PRAGMA table_info({table})")]
    rows = shard.run(f"SELECT {', '.join(changed.get(name, name) for name in names)} FROM {table}")
    ledger.run_many(f"INSERT OR IGNORE INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})", rows)
