"""``crawler.read``. It imports the rest only when it is called, so that ``import crawler`` needs no Scrapy."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any


def read(out: str | PathLike[str], form: str = "pages", **filters: Any) -> Iterator[dict[str, Any]]:
    """Yield the rows that ``sitemill export OUT --as FORM`` writes.

    Each option is a keyword: ``read("corpus", "chunks", language="en,de", min_words=50, no_duplicates=True)``.
    With ``sync``, the file is brought up to date once the last row has been taken.
    """
    from crawler.tools.export.exporting import read_rows

    return read_rows(Path(out).expanduser(), form, filters)
