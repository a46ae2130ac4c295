"""``sitemill layouts OUT``"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler.commands.base import Command

if TYPE_CHECKING:
    from crawler.tools.migration.discovery import Grouping
    from crawler.tools.migration.removed import RemovedText

# What fits on a screen. --json has all.
_SIGNATURES = 10
_UNMATCHED = 50
_SHORT = 30


class Layouts(Command):
    def syntax(self) -> str:
        return "OUT [--json]"

    def short_desc(self) -> str:
        return "Show each layout and its removed text, and write the rules for a migration"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="one JSON object, with every page and signature")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.migration.discovery import find_groups
        from crawler.tools.migration.rulesfile import write_rules
        from crawler.tools.migration.site import Site

        out = self.folder(args)
        with closing(Site(out)) as site:
            found, texts = find_groups(site), site.removed()
        path = write_rules(out, found)
        if opts.json:
            print(json.dumps(_as_json(found, path) | _removed_as_json(texts), ensure_ascii=False))
        else:
            lines = *_removed_as_text(texts), *_as_text(found, path)
            # A page must not be able to send control characters to the terminal.
            print(
                "".join(
                    char for char in "\n".join(lines) if char == "\n" or not "\0" <= char < "\xa0" or char.isprintable()
                )
            )


def _removed_as_json(texts: RemovedText) -> dict[str, Any]:
    layouts = [
        {"name": one.name, "host": one.host, "size": len(one.urls), "example": one.urls[0], "template": removed}
        for one, removed in texts.removed.items()
    ]
    return {"layouts": layouts, "frames": texts.frames}


def _removed_as_text(texts: RemovedText) -> Iterator[str]:
    for host, frame in texts.frames.items():
        yield from _removed(f"The frame of {host or 'the site'}, removed from most layouts:", frame)
        for layout, removed in texts.removed.items():
            if layout.host == host:
                yield f"\nLayout {layout.name}: {len(layout.urls):,} page{'s' * (len(layout.urls) > 1)}"
                yield f"  example  {layout.urls[0]}"
                yield from _removed("  removed besides the frame:", [text for text in removed if text not in frame])
        yield ""
    yield "For a migration, the pages are grouped by what surrounds their content."


def _removed(heading: str, texts: list[str]) -> list[str]:
    """A menu's entries share a line."""
    runs = groupby(texts, lambda text: len(text) <= _SHORT)
    lines = [line for is_short, run in runs for line in ([" | ".join(run)] if is_short else run)]
    return [heading, *(f"    {line}" for line in lines)] if lines else []


def _as_json(grouping: Grouping, rules: Path) -> dict[str, Any]:
    groups = [
        {
            "name": found.group.name,
            "size": len(found.urls),
            "share": round(len(found.urls) / grouping.pages, 4),
            "examples": found.examples,
            "frame": list(map(str, found.group.frame)),
            **asdict(found.group.selectors),
            "layouts": dict(found.layouts.most_common()),
            "pages": found.urls,
        }
        for found in grouping.groups
    ]
    rest = {"signatures": dict(grouping.signatures.most_common()), "unmatched": grouping.unmatched, "rules": str(rules)}
    return {"schema": 1, "pages": grouping.pages, "groups": groups, **rest}


def _as_text(grouping: Grouping, rules: Path) -> Iterator[str]:
    yield f"Pages: {grouping.pages}. Groups: {len(grouping.groups)}. Whole signatures: {len(grouping.signatures)}."
    for found in grouping.groups:
        yield f"\nGroup {found.group.name}: {len(found.urls)} pages, {len(found.urls) / grouping.pages:.1%}"
        yield f"  frame    {' > '.join(map(str, found.group.frame))}"
        yield from (f"  example  {url}" for url in found.examples)
    yield "\nWhole signatures, with their pages:"
    yield from (f"  {name} {count:6}" for name, count in grouping.signatures.most_common(_SIGNATURES))
    if (more := len(grouping.signatures) - _SIGNATURES) > 0:
        yield f"  and {more} more"
    yield f"\nPages that fit no group: {len(grouping.unmatched)}"
    yield from (f"  {url}" for url in grouping.unmatched[:_UNMATCHED])
    if (more := len(grouping.unmatched) - _UNMATCHED) > 0:
        yield f"  and {more} more, which --json lists"
    yield f"\nThe rules are in {rules}"
