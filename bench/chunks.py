"""Checks the chunks of real pages, and counts how many of them an edit of one paragraph changes.

python -m bench.chunks DATA [--part 0|1]
"""

import argparse
import gzip
import re
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from statistics import median

from markdown_it import MarkdownIt

import crawler
from bench.loopback import show
from crawler.core.dom.document import Document
from crawler.core.dom.passage import Passage
from crawler.core.render.chunks.cutting import cut_chunks
from crawler.core.render.chunks.excerpts import ExcerptView, excerpts
from crawler.core.render.chunks.pieces import CHARACTERS, Pieces, Rows, Size
from crawler.core.render.markdown import to_markdown
from crawler.core.render.recorded import RecordedPassage
from crawler.core.text.sentences.rules import rules_for

SIZE = Size(CHARACTERS)
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SENTENCE = "This sentence was added later, and is about as long as most of the others are."


def words(markdown: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", " ".join(block.text for block in Document(RENDERER.render(markdown)).blocks)))


def cut(passage: Passage, rows: Rows) -> list:
    return list(cut_chunks(passage.text, Pieces(passage, rows, rules_for("en"), SIZE), SIZE))


def edited(record: dict, number: int, new: str) -> dict:
    old = record["blocks"][number]
    shift = len(new) - (old["end"] - old["start"])
    later = [block | {key: block[key] + shift for key in ("start", "end")} for block in record["blocks"][number + 1 :]]
    blocks = [*record["blocks"][:number], old | {"end": old["end"] + shift}, *later]
    return record | {"text": record["text"][: old["start"]] + new + record["text"][old["end"] :], "blocks": blocks}


def edits(text: str, random: Random) -> dict[str, str]:
    parts = text.split(" ")
    at = random.randrange(len(parts))
    return {
        "word": " ".join([*parts[:at], "changed", *parts[at + 1 :]]),
        "sentence": f"{text} {SENTENCE}",
        "rewrite": " ".join(random.sample(parts, len(parts))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", type=int, default=1, help="0 has the pages that the rules were developed on")
    options, random = parser.parse_args(), Random(0)
    counts, lengths, changed = Counter[str](), list[int](), defaultdict[str, list[int]](list)
    for path in sorted((options.data / "pages" / "html").iterdir())[options.part :: 4]:
        page = crawler.distill(gzip.decompress(path.read_bytes()), "https://example.org/", profile="text")
        passage = RecordedPassage(record := page.to_dict(), page.document)
        rows = Rows((view := passage.view(ExcerptView)).tables)
        chunks = cut(passage, rows)
        texts = [chunk.text(passage.text) for chunk in chunks]
        lengths += map(len, texts)
        counts["pages"] += 1
        covered = "".join(passage.text[chunk.start : chunk.end] for chunk in chunks)
        counts["pages_with_all_text"] += "".join(covered.split()) == "".join(passage.text.split())
        shown = sum(map(words, excerpts(passage, view, rows, chunks)), Counter[str]())
        counts["pages_with_all_markdown"] += not words(to_markdown(view.outline(None))) - shown
        paragraphs = [at for at, block in enumerate(passage.blocks) if block.tag == "p" and " " in block.text]
        for at in random.sample(paragraphs, min(len(paragraphs), 3)):
            for kind, new in edits(passage.blocks[at].text, random).items():
                after = RecordedPassage(edited(record, at, new), page.document)
                changed[kind].append(len({chunk.text(after.text) for chunk in cut(after, rows)} - set(texts)))
    show(**counts, chunks=len(lengths), median_length=median(lengths), too_long=sum(n > SIZE.limit for n in lengths))
    for kind, upserts in changed.items():
        show(edit=kind, count=len(upserts), at_most_two=sum(n <= 2 for n in upserts) / len(upserts), most=max(upserts))


if __name__ == "__main__":
    main()
