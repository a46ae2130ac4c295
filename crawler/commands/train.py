"""``sitemill train``: fits the content model to pages with gold text."""

import argparse
import sys
from pathlib import Path

from scrapy.exceptions import UsageError

from crawler.commands.base import Command
from crawler.core.errors import SitemillError, missing_extra


class Train(Command):
    def syntax(self) -> str:
        return "FOLDER... --to FILE"

    def short_desc(self) -> str:
        return "Train the content model on pages with gold text"

    def long_desc(self) -> str:
        return (
            'Train the content model. Each FOLDER has a gold.jsonl with a line {"file", "url", "text"} for each page, '
            "or has subfolders that do. To use the model, set model = FILE under [content] in a profile."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--to", type=Path, metavar="FILE", help="where to write the model")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args or not opts.to:
            raise UsageError("give at least one FOLDER, and --to FILE")
        if opts.to.is_dir() or not opts.to.parent.is_dir():
            raise SitemillError(f"cannot write {opts.to}: --to must name a file in a folder that exists")
        try:
            from crawler.tools.training.content import train
        except ModuleNotFoundError:
            raise missing_extra("Training", "train") from None
        from crawler.tools.training.corpus import read_corpus
        from crawler.tools.training.examples import make_examples, practice_examples

        samples = read_corpus(map(Path, args))
        _say(f"Reading {len(samples)} pages")
        examples = make_examples(samples)
        if unused := len(samples) - sum(example.evidence is None for example in examples):
            _say(f"Passing over {unused} pages whose gold text is mostly not in their HTML")
        model = train(examples, practice_examples(), _say)
        try:
            model.save(opts.to)
        except OSError as error:
            raise SitemillError(f"cannot write {opts.to}: {error.strerror}") from None
        _say(f"Wrote {opts.to}")


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
