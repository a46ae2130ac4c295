"""The command line of a benchmark that has several suites."""

import argparse
from collections.abc import Collection
from pathlib import Path


def suite_parser(description: str | None, suites: Collection[str]) -> argparse.ArgumentParser:
    """Take a data folder and some of the suites, by default all. ``choices`` would refuse a list as the default."""

    def suite(name: str) -> str:
        if name not in suites:
            raise argparse.ArgumentTypeError(f"no suite {name!r}; there are: {', '.join(suites)}")
        return name

    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="*", type=suite, default=list(suites))
    return parser
