"""Makes a folder's ledger agree with the files that are left, so that the next run writes what was lost."""

import json
import os
import secrets
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import orjson

from crawler.core.errors import SitemillError
from crawler.core.urls.routes import routed_address
from crawler.store.folder import lock
from crawler.store.ledger.database import NAME, Ledger, check_format
from crawler.store.ledger.inventory import parts_in
from crawler.store.ledger.parts import cut_back
from crawler.store.records.history import break_history
from crawler.store.records.indexes import write_indexes
from crawler.store.records.versions import content_digest
from crawler.store.warc.archive import list_record
from crawler.store.warc.captures import HEAD_SIZE
from crawler.store.warc.scanning import Record, scan

_ONLINE = ("site", "add-on")
_CHUNK = 16 * 1024


def rebuild(out: Path) -> Counter[str]:
    """Count the pages that are ``kept``, and among them those that are ``unarchived``."""
    if not out.is_dir() or not (parts_in(out) or (out / NAME).exists()):
        raise SitemillError(f"{out} is not an output folder: it has no records, no archives and no {NAME}")
    with ExitStack() as stack:
        stack.callback(os.close, lock(out))
        check_format(out)
        if is_new := not _is_sound(out):
            _set_aside(out)
        ledger = stack.enter_context(closing(Ledger(out, write=True)))
        if is_new:
            _recall_facts(ledger)
        lost = _forget_lost_files(ledger)
        cut_back(ledger)
        known = {name for (name,) in ledger.run("SELECT name FROM files")}
        for name in (name for name in parts_in(out) if name not in known):
            _adopt(ledger, name)
        _recall_changes(ledger)
        counts = _mend_pages(ledger, lost)
        break_history(ledger, "rebuilt")
        # New parts get names that no pointer into a lost one has.
        ledger.set_fact("id", secrets.token_hex(4))
        ledger.set_fact("finished", True)
        write_indexes(ledger, "pending", only_index=True)
        ledger.commit()
    return counts


def _is_sound(out: Path) -> bool:
    with suppress(SitemillError), closing(Ledger(out)) as ledger:
        return ledger.value("PRAGMA integrity_check") == "ok" and ledger.fact("round") is not None
    return False


def _set_aside(out: Path) -> None:
    for suffix in "", "-wal", "-shm", "-journal":
        if (path := out / f"{NAME}{suffix}").exists() and path.stat().st_size:
            path.replace(out / f"{NAME}.damaged{suffix}")
        path.unlink(missing_ok=True)


def _recall_facts(ledger: Ledger) -> None:
    """With no ``run.json`` either, the next run's spider and profile are taken for the folder's."""
    ledger.set_fact("round", 1)
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        report = json.loads((ledger.out / "run.json").read_bytes())
        ledger.set_fact("spider", report["spider"] if report["spider"] in ("site", "warc", "files") else "add-on")
        ledger.set_fact("profile", {key: value for key, value in report["profile"].items() if key != "name"})
        ledger.set_fact("round", int(report["round"]))


def _forget_lost_files(ledger: Ledger) -> set[str]:
    """One that was cut short is forgotten too, and then adopted as far as it goes."""
    lost = set(ledger.fact("lost") or ())
    for name, length in ledger.run("SELECT name, length FROM files WHERE length").fetchall():
        if not (path := ledger.out / name).is_file() or path.stat().st_size < length:
            lost.add(name)
            ledger.run("DELETE FROM files WHERE name = ?", name)
            ledger.run("DELETE FROM pages WHERE key IN (SELECT key FROM records WHERE latest AND file = ?)", name)
            for table in "records", "captures", "pool", "sources":
                ledger.run(f"DELETE FROM {table} WHERE file = ?", name)
    ledger.run("DELETE FROM extracted")
    return lost


def _adopt(ledger: Ledger, name: str) -> None:
    """Take in a file up to the end of its last whole record."""
    path, end = ledger.out / name, 0
    if name.startswith("archive-"):
        for found in scan(path, keep=HEAD_SIZE):
            if isinstance(found, Record):
                list_record(ledger, name, found)
                end = found.offset + found.length
    else:
        for data, line in _lines(path):
            with suppress(ValueError, KeyError, TypeError):
                _adopt_record(ledger, name, end, data, orjson.loads(line))
            end += len(data)
    if not end:
        path.unlink()
    else:
        os.truncate(path, end)
        ledger.run("INSERT INTO files VALUES (?, ?, 1)", name, end)


def _lines(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """Yield each whole line as it is stored, and as JSON."""
    with path.open("rb") as file, suppress(zlib.error):
        if path.suffix != ".gz":
            yield from ((line, line) for line in file if line.endswith(b"\n"))
        while path.suffix == ".gz":
            stream, data, line = zlib.decompressobj(31), b"", b""
            while not stream.eof:
                if not (chunk := file.read(_CHUNK)):
                    return
                data, line = data + chunk, line + stream.decompress(chunk)
            file.seek(-len(stream.unused_data), os.SEEK_CUR)
            yield data[: len(data) - len(stream.unused_data)], line


def _adopt_record(ledger: Ledger, name: str, offset: int, data: bytes, record: dict[str, Any]) -> None:
    url, pointer = record["url"], record.get("warc") or {}
    link, is_own = routed_address(url), not Path((record.get("origin") or pointer).get("file", "")).is_absolute()
    spider = ledger.fact("spider")
    key = link.key if link and (spider in _ONLINE or (spider is None and is_own and record.get("status"))) else url
    is_latest = not ledger.value("SELECT 1 FROM records WHERE key = ? AND file > ?", key, name)
    change = "changed" if ledger.value("SELECT 1 FROM records WHERE key = ?", key) else "new"
    if is_latest:
        ledger.run("UPDATE records SET latest = 0 WHERE key = ?", key)
        for table in "texts", "withheld":
            ledger.run(f"DELETE FROM {table} WHERE key = ?", key)
        page = key, url, link.host if link else "localhost", 1, content_digest(record, b""), pointer.get("record_id")
        ledger.run("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)", *page)
    row = key, url, name, offset, len(data), zlib.crc32(data), ledger.fact("round"), change, is_latest
    ledger.run("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)


def _recall_changes(ledger: Ledger) -> None:
    """The lists of changes tell how many rounds there were, and which pages are gone."""
    gone: dict[str, int | None] = {}
    for path in sorted(ledger.out.glob("changes-[0-9][0-9][0-9][0-9][0-9].jsonl")):
        ledger.set_fact("round", max(round_ := int(path.stem[-5:]), ledger.fact("round")))
        with suppress(ValueError, KeyError, TypeError):
            for row in map(orjson.loads, path.read_bytes().splitlines()):
                gone[row["url"]] = round_ if row["change"] == "gone" else None
    for key, url in ledger.run("SELECT key, url FROM pages WHERE gone IS NULL").fetchall():
        if gone.get(url):
            ledger.run("UPDATE pages SET gone = ? WHERE key = ?", gone[url], key)
            ledger.run("UPDATE records SET latest = 0 WHERE key = ?", key)


def _mend_pages(ledger: Ledger, lost: set[str]) -> Counter[str]:
    """A record whose response is lost keeps its text, and counts as changed when the page is next seen."""
    ledger.run("UPDATE captures SET original = NULL WHERE original NOT IN (SELECT record_id FROM captures)")
    counts = Counter[str]()

    def is_lost(pointer: dict[str, Any]) -> bool:
        if pointer.get("file", "").startswith("archive-"):
            return not ledger.value("SELECT 1 FROM captures WHERE record_id = ?", pointer["record_id"])
        return pointer.get("file") in lost

    for key, name, offset, length, is_latest in ledger.walk("key, file, offset, length, latest", "records"):
        counts["kept"] += is_latest
        with suppress(ValueError, zlib.error), (ledger.out / name).open("rb") as file:
            data = os.pread(file.fileno(), length, offset)
            record = orjson.loads(zlib.decompress(data, 31) if name.endswith(".gz") else data)
            broken = [
                pointer["file"] for pointer in (record.get("warc"), record.get("origin")) if is_lost(pointer or {})
            ]
            lost.update(broken)
            if broken and is_latest:
                counts["unarchived"] += 1
                ledger.run("UPDATE pages SET content = x'', response = NULL WHERE key = ?", key)
    ledger.set_fact("lost", sorted(lost))
    return counts
