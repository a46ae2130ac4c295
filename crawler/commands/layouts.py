"""``scrapy layouts OUT``"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler.command import Command

if TYPE_CHECKING:
    from crawler.migration.survey import Survey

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
        from crawler.migration.rulesfile import write_rules
        from crawler.migration.site import Site
        from crawler.migration.survey import survey

        out = self.folder(args)
        with closing(Site(out)) as site:
            found = survey(site)
        path = write_rules(out, found)
        print(json.dumps(_as_json(found, path), ensure_ascii=False) if opts.json else "\n".join(_as_text(found, path)))


def _as_json(survey: Survey, rules: Path) -> dict[str, Any]:
    groups = [
        {
            "name": found.group.name,
            "size": len(found.urls),
            "share": round(len(found.urls) / survey.pages, 4),
            "examples": found.examples,
            "frame": list(map(str, found.group.frame)),
            **asdict(found.group.selectors),
            "layouts": dict(found.layouts.most_common()),
            "pages": found.urls,
        }
        for found in survey.groups
    ]
    rest = {"signatures": dict(survey.signatures.most_common()), "unmatched": survey.unmatched, "rules": str(rules)}
    return {"schema": 1, "pages": survey.pages, "groups": groups, **rest}


def _as_text(survey: Survey, rules: Path) -> Iterator[str]:
    yield f"Pages: {survey.pages}. Groups: {len(survey.groups)}. Whole signatures: {len(survey.signatures)}."
    for found in survey.groups:
        yield f"\nGroup {found.group.name}: {len(found.urls)} pages, {len(found.urls) / survey.pages:.1%}"
        yield f"  frame    {' > '.join(map(str, found.group.frame))}"
        yield from (f"  example  {url}" for url in found.examples)
    yield "\nWhole signatures, with their pages:"
    yield from (f"  {name} {count:6}" for name, count in survey.signatures.most_common(_SIGNATURES))
    if (more := len(survey.signatures) - _SIGNATURES) > 0:
        yield f"  and {more} more"
    yield f"\nPages that fit no group: {len(survey.unmatched)}"
    yield from (f"  {url}" for url in survey.unmatched[:_UNMATCHED])
    if (more := len(survey.unmatched) - _UNMATCHED) > 0:
        yield f"  and {more} more, which --json lists"
    yield f"\nThe rules are in {rules}"
