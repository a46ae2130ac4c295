"""``sitemill crawl URL``: Scrapy's command, with errors in one line and an exit status that can be trusted."""

import argparse
import asyncio
import gc
import json
import logging
import os
import re
import sys
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.commands import ScrapyHelpFormatter, crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES

from crawler.commands.base import FOR_FETCHING, INTERRUPTED, add_profile, as_sitemill
from crawler.core.errors import SitemillError
from crawler.core.urls.credentials import without_credentials
from crawler.crawl.extensions.run import Run
from crawler.crawl.logs import ENDING, quieten_scrapy
from crawler.store.warc.containers import is_archive

# The argument that the words after a spider's name stand for.
_PLACES = {"site": "seeds", "warc": "path", "files": "path"}
# Such as --max-page, or max_pages=5 without its -a.
_ARGUMENT = re.compile(r"(?:--?|(?=\w+=))([\w-]+)(?:=(.*))?")
_HELP = """\
Crawl sites into a folder of records and archives. The same command again
resumes, or fetches what has changed.

  sitemill crawl URL…|SEEDFILE   live sites
  sitemill crawl warc PATH       archives, or the folder of an earlier crawl
  sitemill crawl files PATH      saved pages

Each option is also a spider's argument, as scrapyd needs it: --max-pages 5 is
-a max_pages=5, and --documents is -a documents=true."""
# By heading. One that takes no value is a switch.
_OPTIONS: dict[str, list[tuple[str, str | None, str]]] = {
    "What to write": [
        ("--out", "FOLDER", "where to write (default: output)"),
        ("--include", "RE", "only URLs that have a match; may be repeated"),
        ("--exclude", "RE", "no URL that has a match; may be repeated"),
        ("--languages", "L,…", "keep only these, such as en,de"),
        ("--obey", "USE,…", "leave out pages that reserve ai-train, ai-input or search"),
        ("--documents", None, "read PDFs and office files"),
        ("--ocr", "LANGUAGES", "read their scanned pages too, such as eng"),
    ],
    "Live sites": [
        ("--max-pages", "N", "the most pages of each site"),
        ("--scope", "path|domain", "stay in the seed's folder, or add subdomains"),
        ("--render", "auto|always", "run JavaScript in Chromium"),
        ("--cookies", "FILE", "sign in with a browser's cookies.txt"),
        ("--assets", None, "archive pictures, styles and scripts"),
        ("--recheck", None, "in a recrawl, fetch every page in full"),
    ],
    "Saved pages": [("--base-url", "URL", "the address that the folder stands for")],
}
_SHORTER = {"output": "also add the records to a feed", "overwrite_output": "also write them as a new feed"}
_LISTS = ("include", "exclude", "languages", "obey")
# At the default of 700, the cycle collector takes a tenth of the main process's time. The older generations follow
# sooner than by default, so that what a response leaves behind is kept no longer for that.
_COLLECT_AFTER = 20_000, 2, 2


class _Formatter(ScrapyHelpFormatter, argparse.RawDescriptionHelpFormatter):
    pass


class Command(crawl.Command):
    def syntax(self) -> str:
        return "URL… [options]"

    def short_desc(self) -> str:
        return "Crawl sites, or read archives or saved pages"

    def long_desc(self) -> str:
        return _HELP

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        for heading, options in _OPTIONS.items():
            add = parser.add_argument_group(heading).add_argument
            for flag, value, meaning in options:
                kind: dict[str, Any] = {"metavar": value} if value else {"const": "true"}
                add(flag, action="append" if value else "append_const", help=meaning, **kind)
        super().add_options(parser)
        as_sitemill(parser, FOR_FETCHING)
        for action in parser._actions:
            action.help = _SHORTER.get(action.dest, action.help)
        parser.formatter_class = _Formatter
        add_profile(parser.add_argument, "spargs", "text, default, full, verbatim or your own")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        for feed in (*(opts.output or ()), *(opts.overwrite_output or ())):
            if not re.search(r"\.\w+$|:", feed):
                raise _misuse(f"-o names a feed, such as items.jsonl; for the output folder, say --out {feed}")
        super().process_options(args, opts)
        _hasten_start()
        settings = self.settings
        assert settings is not None
        for flag, *_ in (option for options in _OPTIONS.values() for option in options):
            if values := getattr(opts, name := flag[2:].replace("-", "_")):
                values = [*([opts.spargs[name]] if name in opts.spargs else []), *values]
                if name not in _LISTS and len(set(values)) > 1:
                    raise _misuse(f"{flag} is given twice, as {values[0]} and as {values[-1]}")
                opts.spargs[name] = ",".join(dict.fromkeys(values))
        if not settings.getpriority("STATS_DUMP"):
            settings.set("STATS_DUMP", settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG), "command")
        if (settings.getpriority("LOG_LEVEL") or 0) < SETTINGS_PRIORITIES["cmdline"]:
            quieten_scrapy()
            if sys.stderr.isatty() and not settings["LOG_FILE"]:
                settings.set("LOG_FORMAT", "%(levelname)s: %(message)s", "command")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        process = self.crawler_process
        assert process is not None
        crawler = self._create_crawler(_spider_for(args, opts.spargs, sorted(process.spider_loader.list())))
        crawling = process.crawl(crawler, **opts.spargs)
        # What is loaded by then stays, and need not be searched for cycles again and again.
        crawler.signals.connect(_keep_loaded, signals.engine_started)
        process.start()
        error = crawling.exception() if isinstance(crawling, asyncio.Task) and crawling.done() else None
        if run := _run_of(crawler):
            # It is still open after a second Ctrl-C, or if a pipeline could not start.
            run.shutdown.error = run.shutdown.error or (str(error) if error else None)
            run.close("start_error" if error else "shutdown")
            self.exitcode = INTERRUPTED if run.report.data["reason"] == "shutdown" else 0
        cause = error or (run and run.shutdown.error)
        if "_job" in opts.spargs:
            self._end_log(run.report.data if run else {"outcome": "failed", "ok": False, "error": str(cause)})
        if error and not isinstance(error, SitemillError):
            raise error
        if cause:
            print(f"sitemill: {cause}", file=sys.stderr)
        if cause or process.bootstrap_failed:
            self.exitcode = 1

    def _end_log(self, report: dict[str, Any]) -> None:
        """scrapyd serves a job's log, but neither its exit status nor its output folder."""
        if self.settings and (path := self.settings["LOG_FILE"]):
            brief = {key: report[key] for key in report if key not in ("profile", "stats")}
            with suppress(OSError), Path(path).open("a", encoding="utf-8") as log:
                print(ENDING + json.dumps(brief, default=str), file=log)


def _keep_loaded() -> None:
    gc.freeze()
    gc.set_threshold(*_COLLECT_AFTER)
    gc.enable()


def _hasten_start() -> None:
    gc.disable()
    # These inspect the stack as they load, and go through all modules for each import that is under way.
    for name in "tls", "contextfactory":
        import_module(f"scrapy.core.downloader.{name}")


def _spider_for(words: list[str], arguments: dict[str, str], spiders: list[str]) -> str:
    """Give the spider that the words ask for, and add what they name to its arguments."""
    for word in words:
        if stray := _ARGUMENT.fullmatch(word):
            flags = ["--profile", *(flag for options in _OPTIONS.values() for flag, *_ in options)]
            if close := get_close_matches(f"--{stray[1].replace('_', '-')}", flags, 1, 0.8):
                raise _misuse(f"unknown option {word}; did you mean {close[0]} {stray[2] or ''}".rstrip() + "?")
            hint = f"{stray[1].replace('-', '_')}={stray[2] or 'VALUE'}"
            raise _misuse(
                f"unknown option {word}; a spider's own arguments are given as -a NAME=VALUE, as in -a {hint}"
            )
    spider, *places = words if words and words[0] in spiders else ["site", *words]
    if words and words[0] not in spiders:
        first = Path(os.path.expanduser(words[0]))  # noqa: PTH111 - Path raises for an unknown user
        if reader := _reader_of(first):
            raise _misuse(f"{first} is no URL and no list of seeds; to read it, run: sitemill crawl {reader} {first}")
        if re.fullmatch(r"[\w-]+", words[0]) and words[0] != "localhost" and not os.path.exists(first):  # noqa: PTH110
            raise _misuse(f"{words[0]!r} is no URL, no file and no spider; the spiders are: {', '.join(spiders)}")
    name = _PLACES.get(spider)
    if not words and name not in arguments:
        raise _misuse("name a site, as in: sitemill crawl https://example.org/")
    if places:
        if name is None or (name == "path" and len(places) > 1):
            raise _misuse(f"the {spider} spider takes {'one path' if name else 'only -a NAME=VALUE'}")
        if name in arguments:
            raise _misuse(f"give the {name} either as words or as -a {name}=…, and not both ways")
        arguments[name] = " ".join(places)
    return spider


def _reader_of(path: Path) -> str | None:
    """Name the spider for a file or folder that was given in place of seeds. wget names its folders like sites."""
    with suppress(OSError):
        if path.is_file():
            return "warc" if is_archive(path.name) else "files" if path.suffix.lower() in (".html", ".htm") else None
        if path.is_dir() and not re.fullmatch(r"[^./]+(\.[^./]+)+", str(path)):
            return "warc" if any(is_archive(file.name) for file in path.iterdir()) else "files"
    return None


def _misuse(cause: str) -> UsageError:
    return UsageError(without_credentials(cause), print_help=False)


def _run_of(crawler: Crawler) -> Run | None:
    with suppress(RuntimeError):
        return crawler.get_extension(Run)
    return None
