"""``sitemill train``: fits one of the models to labelled pages."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.core.errors import SitemillError, missing_extra


class Train(Command):
    def syntax(self) -> str:
        return "FOLDER... [--kind KIND] --to FILE"

    def short_desc(self) -> str:
        return "Train the content model, or another one, on labelled pages"

    def long_desc(self) -> str:
        return (
            'Train a model. For content, each FOLDER has a gold.jsonl with a line {"file", "url", "text"} for each '
            "page, or has subfolders that do. To use the model, set model = FILE under [content] in a profile. "
            'For names, the lines have "entities" in place of "text", and the model is set under [entities]. '
            "The other kinds rebuild what Sitemill ships, from one FOLDER that holds the public sets."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--kind", choices=_TRAINERS, default="content", help="what to train; by default content")
        parser.add_argument("--to", type=Path, metavar="FILE", help="where to write it; a folder for vocabularies")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args or not opts.to:
            raise UsageError("give at least one FOLDER, and --to FILE")
        if len(args) > 1 and opts.kind in ("types", "authors", "lists", "vocabularies"):
            raise UsageError(f"--kind {opts.kind} takes one FOLDER, which holds the public sets", print_help=False)
        is_folder = opts.kind == "vocabularies"
        if opts.to.is_dir() != is_folder or not opts.to.parent.is_dir():
            wanted = "a folder" if is_folder else "a file in a folder"
            raise SitemillError(f"cannot write {opts.to}: --to must name {wanted} that exists")
        try:
            _TRAINERS[opts.kind](list(map(Path, args)), opts.to)
        except ModuleNotFoundError:
            raise missing_extra("Training", "train") from None
        except OSError as error:
            raise SitemillError(f"cannot use {error.filename or opts.to}: {error.strerror}") from None
        _say(f"Wrote {opts.to}")


def _content(folders: list[Path], to: Path) -> None:
    from crawler.tools.training.content import train
    from crawler.tools.training.corpus import read_corpus
    from crawler.tools.training.examples import make_examples, practice_examples

    samples = read_corpus(folders)
    _say(f"Reading {len(samples)} pages")
    examples = make_examples(samples)
    if unused := len(samples) - len(examples):
        _say(f"Passing over {unused} pages whose gold text is mostly not in their HTML")
    train(examples, practice_examples(), _say).save(to)


def _types(folders: list[Path], to: Path) -> None:
    from crawler.tools.training.types import train, typed_pages

    train(typed_pages(folders[0])).save(to)


def _authors(folders: list[Path], to: Path) -> None:
    from crawler.tools.training.authors import authored_pages, save, train

    save(train(authored_pages(folders[0])), to)


def _lists(folders: list[Path], to: Path) -> None:
    from crawler.tools.training.lists import listings, save, train

    save(train(listings(folders[0])), to)


def _names(folders: list[Path], to: Path) -> None:
    from crawler.tools.training.entities.names import train_on

    train_on(folders, to)


def _vocabularies(folders: list[Path], to: Path) -> None:
    from crawler.tools.training.entities.vocabulary import rebuild

    rebuild(folders[0], to)


# Each imports its trainer when it is called, since the libraries of the extra may be missing.
_TRAINERS: dict[str, Callable[[list[Path], Path], None]] = {
    "content": _content,
    "types": _types,
    "authors": _authors,
    "lists": _lists,
    "names": _names,
    "vocabularies": _vocabularies,
}


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
