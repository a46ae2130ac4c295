"""``scrapy layouts OUT``"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler.commands.base import Command

if TYPE_CHECKING:
    from crawler.tools.migration.discovery import SiteLayouts

# What fits on a screen. --json has all.
_SIGNATURES = 10
_UNMATCHED = 50


class Layouts(Command):
    def syntax(self) -> str:
        return "OUT [--json]"

    def short_desc(self) -> str:
        return "Group the pages by layout, and write each group's rules"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--json", action="store_true", help="one JSON object, with every page and signature")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.migration.discovery import find_layouts
        from crawler.tools.migration.rulesfile import write_rules
        from crawler.tools.migration.site import Site

        out = self.folder(args)
        with closing(Site(out)) as site:
            found = find_layouts(site)
        path = write_rules(out, found)
        print(json.dumps(_as_json(found, path), ensure_ascii=False) if opts.json else "\n".join(_as_text(found, path)))


def _as_json(layouts: SiteLayouts, rules: Path) -> dict[str, Any]:
    groups = [
        {
            "name": found.group.name,
            "size": len(found.urls),
            "share": round(len(found.urls) / layouts.pages, 4),
            "examples": found.examples,
            "frame": list(map(str, found.group.frame)),
            **asdict(found.group.selectors),
            "layouts": dict(found.layouts.most_common()),
            "pages": found.urls,
        }
        for found in layouts.groups
    ]
    rest = {"signatures": dict(layouts.signatures.most_common()), "unmatched": layouts.unmatched, "rules": str(rules)}
    return {"schema": 1, "pages": layouts.pages, "groups": groups, **rest}


def _as_text(layouts: SiteLayouts, rules: Path) -> Iterator[str]:
    yield f"Pages: {layouts.pages}. Groups: {len(layouts.groups)}. Whole signatures: {len(layouts.signatures)}."
    for found in layouts.groups:
        yield f"\nGroup {found.group.name}: {len(found.urls)} pages, {len(found.urls) / layouts.pages:.1%}"
        yield f"  frame    {' > '.join(map(str, found.group.frame))}"
        yield from (f"  example  {url}" for url in found.examples)
    yield "\nWhole signatures, with their pages:"
    yield from (f"  {name} {count:6}" for name, count in layouts.signatures.most_common(_SIGNATURES))
    if (more := len(layouts.signatures) - _SIGNATURES) > 0:
        yield f"  and {more} more"
    yield f"\nPages that fit no group: {len(layouts.unmatched)}"
    yield from (f"  {url}" for url in layouts.unmatched[:_UNMATCHED])
    if (more := len(layouts.unmatched) - _UNMATCHED) > 0:
        yield f"  and {more} more, which --json lists"
    yield f"\nThe rules are in {rules}"
