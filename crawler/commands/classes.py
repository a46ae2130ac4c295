"""``sitemill classes OUT``"""

import argparse
import json

from crawler.commands.base import Command


class Classes(Command):
    def syntax(self) -> str:
        return "OUT [--json | --toml] [--support N]"

    def short_desc(self) -> str:
        return "Rank the class tokens that go with each type of entity"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        forms = parser.add_mutually_exclusive_group()
        forms.add_argument("--json", action="store_true", help="a line of JSON for each token")
        forms.add_argument("--toml", action="store_true", help="a profile that takes the best tokens as evidence")
        parser.add_argument("--support", type=int, default=3, metavar="N", help="the least support (default: 3)")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler.tools.analysis.classes import as_profile, rank_classes

        ranks = rank_classes(self.folder(args), opts.support)
        if opts.toml:
            print(*as_profile(ranks), sep="\n")
        elif opts.json:
            for rank in ranks:
                print(json.dumps(rank._asdict() | {"precision": round(rank.precision, 3)}))
        else:
            width = max((len(rank.site) for rank in ranks), default=0)
            print(f"{'site':{max(4, width)}}  type      support  precision  class")
            for site, kind, token, support, precision in ranks:
                shown = "".join(filter(str.isprintable, token))
                print(f"{site:{max(4, width)}}  {kind:8}  {support:7}  {precision:9.2f}  {shown}")
