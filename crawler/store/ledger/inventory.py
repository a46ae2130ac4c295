"""Checks that a folder's ledger and its files still belong together, before a run adds to them."""

import re
from pathlib import Path

from crawler.store.ledger.database import NAME, Ledger, damaged

_PART = re.compile(r"archive-\d+-\w+\.warc\.gz|pages-\d+-\w+\.jsonl(?:\.gz)?")


def parts_in(out: Path) -> list[str]:
    return sorted(path.name for path in out.iterdir() if _PART.fullmatch(path.name))


def check_ledger(out: Path) -> None:
    """A new ledger beside old parts would have every page written again."""
    path = out / NAME
    if (not path.exists() or not path.stat().st_size) and (parts := parts_in(out)):
        raise damaged(out, f"{out} has {parts[-1]}, but its {NAME} is {'empty' if path.exists() else 'missing'}")


def check_files(ledger: Ledger) -> None:
    """With a part gone, its pages would still count as written."""
    out, lengths = ledger.out, dict(ledger.run("SELECT name, length FROM files"))
    for name, length in lengths.items():
        if length and not (out / name).is_file():
            raise damaged(out, f"{out / name} is missing")
        if length and (size := (out / name).stat().st_size) < length:
            raise damaged(out, f"{out / name} has {size} of its {length} bytes")
    if stray := next((name for name in parts_in(out) if name not in lengths), None):
        raise damaged(out, f"{out / NAME} does not know {stray}, so it is an older one or another folder's")
