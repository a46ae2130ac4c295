"""Lists the records that differ between two commits, the largest change first.

python -m bench.changes DATA OLD [NEW] [--profile PROFILE] [--every N] [--only NAME,…]

DATA is a set of pages or of documents, a site, or a folder of sites. Pages are distilled alone, and sites are crawled.
Without NEW, the working tree is compared. The exit status is 1 if a record differs, and 2 if the comparison failed.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from bench.snapshot import Record, Snapshot, Source

_WIDTH = 150
_ABSENT = object()


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    keys: list[str]
    #: The characters lost and gained: in the text, and in all keys.
    size: tuple[int, int]
    report: str


def sources(data: Path, only: Collection[str]) -> list[Source]:
    """List what lies in the folder. ``only`` has names or kinds of sites, or parts of the names of pages."""
    if sites := [*data.glob("site.json"), *sorted(data.glob("*/site.json"))]:
        facts = {path.parent: json.loads(path.read_bytes()) for path in sites}
        return [
            Source(folder.name, folder, site["start"])
            for folder, site in facts.items()
            if not only or folder.name in only or site.get("kind") in only
        ]
    rows = [json.loads(line) for gold in data.glob("gold.jsonl") for line in gold.read_bytes().splitlines()]
    found = [Source(row["file"], data / row["file"], row.get("url")) for row in rows if "file" in row]
    files = (path for path in sorted(data.rglob("*")) if path.is_file() and path.name != "gold.jsonl")
    found = found or [Source(str(path.relative_to(data)), path) for path in files]
    return [source for source in found if not only or any(part in source.name for part in only)]


def compare(name: str, old: Record, new: Record, ignored: Collection[str], shown: int) -> Change | None:
    keys = [key for key in old | new if key not in ignored and old.get(key, _ABSENT) != new.get(key, _ABSENT)]
    if not keys:
        return None
    lines = {key: [Counter(_lines(side[key]) if key in side else ()) for side in (old, new)] for key in keys}
    moved = {key: {"-": before - after, "+": after - before} for key, (before, after) in lines.items()}
    sizes = {key: [sum(map(len, side.elements())) for side in sides.values()] for key, sides in moved.items()}
    lost, gained = sizes.get("text", (0, 0))
    what = ", ".join(keys) if old and new else "only in the old" if old else "only in the new"
    report = [f"{name}  text -{lost} +{gained}  ({what})"]
    # Most other keys follow from the text, so they are shown only where it is the same.
    for key in ["text"] if "text" in keys else keys:
        for sign, side in moved[key].items():
            report += [f"  {sign} {key}: {line}"[:_WIDTH] for line in list(side)[:shown]]
            if len(side) > shown > 0:
                report.append(f"  {sign} {key}: and {len(side) - shown} more")
        if not any(moved[key].values()):
            report.append(f"  ~ {key}: the same lines, in another order or with other spacing")
    return Change(name, keys, (lost + gained, sum(map(sum, sizes.values()))), "\n".join(report))


def _lines(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, value.splitlines())
    elif isinstance(value, dict):
        yield from (f"{key} = {line}" for key, inner in value.items() for line in _lines(inner))
    else:
        yield from (json.dumps(item, ensure_ascii=False) for item in (value if isinstance(value, list) else [value]))


def _parser() -> argparse.ArgumentParser:
    def names(text: str) -> list[str]:
        return text.split(",")

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sitemill-changes")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?")
    parser.add_argument("--profile", default="default", help="a profile's name or file")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth page, or site")
    parser.add_argument("--only", type=names, default=[], metavar="NAME,…", help="sites, kinds of site, or pages")
    parser.add_argument("--ignore", type=names, default=[], metavar="KEY,…", help="keys that may differ")
    parser.add_argument("--lines", type=int, default=3, metavar="N", help="how many lost and gained lines to show")
    parser.add_argument("--cache", type=Path, default=cache, metavar="DIR", help="by default %(default)s")
    return parser


def main() -> int:
    options = (parser := _parser()).parse_args()
    if options.every < 1:
        parser.error("--every must be 1 or more")
    if not (chosen := sources(options.data.resolve(), options.only)[:: options.every]):
        parser.error(f"found nothing to compare in {options.data}")
    changes, count, failed = [], 0, 0
    try:
        old, new = (Snapshot(commit, options.profile, options.cache.resolve()) for commit in (options.old, options.new))
        with closing(old), closing(new):
            for source in chosen:
                before, after = old.records(source), new.records(source)
                failed += sum("error" in record for record in after.values())
                for name in before | after:
                    pair = before.get(name, {}), after.get(name, {})
                    if change := compare(name, *pair, options.ignore, options.lines):
                        changes.append(change)
                    count += bool(change) or "skipped" not in pair[1]
    except (subprocess.CalledProcessError, OSError) as error:
        parser.exit(2, f"{(getattr(error, 'stderr', None) or b'').decode()}{error}\n")
    for change in sorted(changes, key=lambda change: (-change.size[0], -change.size[1], change.name)):
        print(change.report, end="\n\n")
    keys = Counter(key for change in changes for key in change.keys)
    print(f"{len(changes)} of {count} records differ", *(f"{key} {n}" for key, n in keys.most_common()), sep="; ")
    if failed:
        print(f"{failed} files could not be read, and only their errors were compared")
    return 1 if changes else 0


if __name__ == "__main__":
    sys.exit(main())
