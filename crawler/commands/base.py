"""The base of Sitemill's commands."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from crawler.core.errors import SitemillError


def name_sitemill(parser: argparse.ArgumentParser) -> None:
    """Scrapy puts its own name into each command's usage."""
    parser.prog = "sitemill"
    parser.usage = parser.usage and parser.usage.replace("scrapy", "sitemill", 1)


def printable(text: str) -> str:
    """A page's text must not steer the terminal. Joiners are part of the spelling in some scripts."""
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" else " " if char.isspace() else "\ufffd" for char in text
    )


class Command(ScrapyCommand):
    """A command that reports a ``SitemillError`` in one line, and ends quietly when its reader has had enough."""

    # Scrapy takes each such class that a module of this package calls its own for a command.
    __module__ = "crawler.commands"
    requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {"LOG_ENABLED": False}
    #: Whether any text may follow the folder, also one that looks like an option.
    takes_text = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        name_sitemill(parser)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy passes what it does not know on as arguments.
        end = args.index("--") if "--" in args[:-1] else len(args)
        options, args = [arg for arg in args[:end] if arg.startswith("--")], args[:end] + args[end + 1 :]
        if options and not (self.takes_text and args[1:] == options[:1]):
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

    @contextmanager
    def progress(self, doing: str) -> Iterator[Callable[[int, int], None]]:
        """Give a function that shows how many pages are done, on a line of a terminal that is cleared in the end."""
        shown = False

        def show(done: int, total: int) -> None:
            nonlocal shown
            if shown := sys.stderr.isatty():
                print(f"\r\x1b[K{doing}: {done:,} of {total:,} pages", end="", file=sys.stderr, flush=True)

        try:
            yield show
        finally:
            print("\r\x1b[K" * shown, end="", file=sys.stderr, flush=True)

    def warn(self, notice: str) -> None:
        print(f"sitemill: {notice}", file=sys.stderr)

    def fail(self, cause: str) -> None:
        self.warn(cause)
        self.exitcode = 1
