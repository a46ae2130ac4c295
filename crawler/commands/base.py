"""The base of Sitemill's commands."""

import argparse
import os
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from crawler.core.errors import SitemillError

#: What a shell gives for Ctrl-C.
INTERRUPTED = 130
# They still work, since scrapyd and scripts give them to any command.
_OF_SCRAPY = ("logfile", "loglevel", "nolog", "profile", "pidfile", "set", "pdb")
#: Those of Scrapy's flags that mean something to a command that fetches.
FOR_FETCHING = ("set", "loglevel", "logfile")


def as_sitemill(parser: argparse.ArgumentParser, shown: Collection[str]) -> None:
    """Scrapy puts its own name into each command's usage, and all its flags into the help."""
    parser.prog = "sitemill"
    parser.usage = parser.usage and parser.usage.replace("scrapy", "sitemill", 1)
    parser.set_defaults(profile=None)
    for action in parser._actions:
        if action.dest in _OF_SCRAPY and action.dest not in shown:
            action.help = argparse.SUPPRESS


class _Profile(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, option_string: Any = None) -> None:
        if value.endswith((".prof", ".pstats", ".cprofile")):
            namespace.profile = value
        else:
            setattr(namespace, self.dest, [*getattr(namespace, self.dest), f"profile={value}"])


def add_profile(add: Callable[..., object], dest: str, meaning: str) -> None:
    """Make ``--profile X`` the same as ``-a profile=X``. Only a profiler's kind of file is still Scrapy's to write."""
    add("--profile", dest=dest, action=_Profile, metavar="NAME|FILE", help=meaning)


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
    fetches = False

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        as_sitemill(parser, FOR_FETCHING if self.fetches else ())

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
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED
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
