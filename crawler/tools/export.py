"""Writes the latest version of each page to a file, in the format that its name asks for."""

import sys
from pathlib import Path

from crawler.core.errors import SitemillError
from crawler.store.ledger import Ledger
from crawler.store.parts import replace_file
from crawler.store.reading import lines


def export(out: Path, path: Path | None) -> None:
    """With no ``path``, JSON lines go to standard output."""
    Ledger(out).close()
    if path is None:
        sys.stdout.buffer.writelines(lines(out))
        return
    if path.exists():
        raise SitemillError(f"{path} exists already")
    try:
        if path.suffix.lower() == ".parquet":
            from crawler.tools.parquet import write_parquet

            write_parquet(out, path)
        else:
            replace_file(path, lines(out))
    except OSError as error:
        raise SitemillError(f"cannot write {path}: {error.strerror or error}") from None
