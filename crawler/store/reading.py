"""Reads an output folder."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def records(out: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(out.glob("pages-*.jsonl")):
        with path.open("rb") as lines:
            yield from map(json.loads, lines)
