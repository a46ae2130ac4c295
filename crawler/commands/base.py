"""The base of Sitemill's commands."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any, ClassVar

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from crawler.core.errors import SitemillError


def name_sitemill(parser: argparse.ArgumentParser) -> None:
    """Scrapy puts its own name into each command's usage."""
    parser.prog = "sitemill"
    parser.usage = parser.usage and parser.usage.replace("scrapy", "sitemill", 1)


class Command(ScrapyCommand):
    """A command that reports a ``SitemillError`` in one line, and ends quietly when its reader has had enough."""

    # Scrapy takes each such class that a module of this package calls its own for a command.
    __module__ = "crawler.commands"
    requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        name_sitemill(parser)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy passes what it does not know on as arguments.
        if options := [arg for arg in args if arg.startswith("--")]:
            raise UsageError(f"unknown option {options[0]}", print_help=False)
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")
        try:
            self.execute(args, opts)
            sys.stdout.flush()
        except SitemillError as error:
            self.fail(str(error))
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def folder(self, args: list[str]) -> Path:
        """Give the one argument of a command that reads an output folder."""
        if len(args) != 1:
            raise UsageError("name one output folder", print_help=False)
        return Path(args[0]).expanduser()

    def warn(self, notice: str) -> None:
        print(f"sitemill: {notice}", file=sys.stderr)

    def fail(self, cause: str) -> None:
        self.warn(cause)
        self.exitcode = 1
