"""Crawls ``$SEEDS``, or else the demo site, and shows a sample of the output."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from crawler.store.records.reader import records
from demo.site import serving


def main() -> int:
    seeds = os.environ.get("SEEDS")
    out = Path(os.environ.get("OUT") or _folder(demo=not seeds))
    # Ctrl-C is for the crawl, which then stops in order.
    signal.signal(signal.SIGINT, lambda *_: None)
    with nullcontext(seeds) if seeds else serving() as start:
        arguments = ["-a", f"seeds={start}", "-a", f"out={out}"]
        arguments += [] if seeds else ["-s", "DOWNLOAD_DELAY=0"]
        status = subprocess.call([sys.executable, "-m", "crawler", "crawl", "site", *arguments, *sys.argv[1:]])
    if status == 0:
        print(f"\nThe output is in {out.resolve()}")
        show_sample(out)
    return status


def _folder(*, demo: bool) -> Path:
    """Give ``output``, unless that would mix the demo's pages with real ones."""
    out, mark = Path("output"), Path("output", ".demo")
    if demo and not out.exists():
        out.mkdir()
        mark.touch()
    return out if mark.exists() == demo else Path("output-demo" if demo else "output-seeds")


def show_sample(out: Path) -> None:
    record = max(islice(records(out), 20), key=lambda record: len(record.get("sentences", ())), default=None)
    if record is None:
        return
    sample: dict[str, object] = {key: record[key] for key in ("url", "title", "language", "warc") if key in record}
    sample["text"] = textwrap.shorten(record.get("text", ""), 240, placeholder=" …")
    sample["sentences"] = record.get("sentences", [])[:1]
    print("Part of one record:")
    for key, value in sample.items():
        print(f"  {key}: {json.dumps(value, ensure_ascii=False)}")


if __name__ == "__main__":
    sys.exit(main())
