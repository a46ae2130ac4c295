"""Measures the reader's output: the Markdown round trip, the language, and the time of each step.

python -m bench.reader DATA [markdown] [language] [speed]
"""

import html
import json
import re
import time
from collections import Counter
from pathlib import Path

import trafilatura
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

import crawler
from bench.arguments import suite_parser
from crawler.tools.training.entities.pages import labelled_pages

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def words(text: str) -> list[str]:
    """Where the text has a sign for raised or lowered letters, the Markdown has a tag."""
    return re.findall(r"\w+", re.sub(r"[\^_{}]", "", text))


def without_extensions(markdown: str) -> str:
    """The renderer knows no footnotes or checklists. A definition is indented as an item is."""
    markdown = re.sub(r"^\[\^\d+\]: ", "-   ", markdown, flags=re.M)
    return re.sub(r"(?<!\\)\[\^\d+\]|(?<=[-.] )\[x\](?= )", "<!---->", markdown)


def markdown(data: Path) -> dict[str, float]:
    """Give the share of pages whose Markdown, read by another parser, has the words of title and text in order.

    Threads are left out, since their Markdown has a heading of its own in place of each post's byline.
    """
    same = total = 0
    for row, page in labelled_pages(data / "pages"):
        record = crawler.distill(page.body, page.url)
        if record["posts"]:
            continue
        shown = LexborHTMLParser(RENDERER.render(without_extensions(record["markdown"]))).text()
        agrees = words(shown) == words(f"{record['title'] or ''} {record['text']}")
        if not agrees:
            print(f"differs: {row['file']}")
        same, total = same + agrees, total + 1
    return {"same_words": same / total, "pages": total}


def language(data: Path) -> dict[str, float]:
    """Give the share of paragraphs whose language is named rightly, on pages that declare none."""
    right, total = Counter[str](), Counter[str]()
    for path in sorted((data / "sentences").glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            record = crawler.distill(f"<p>{html.escape(json.loads(line)['text'])}", profile="verbatim")
            right[path.stem] += record["language"] == path.stem
            total[path.stem] += 1
    return {"right": right.total() / total.total(), **{code: right[code] / total[code] for code in total}}


def speed(data: Path) -> dict[str, float]:
    """Give the CPU time of two profiles, and of each step, as a share of that of ``trafilatura.extract``."""
    pages = [page for _, page in labelled_pages(data / "pages")]
    spent = Counter[str]()
    # Each profile has pages of its own, so that neither finds its caches filled by the other.
    for profile, sample in (("default", pages[::4]), ("full", pages[2::4])):
        seconds, peer = Counter[str](), 0.0
        for number, page in enumerate(pages[1:20:2] + sample):
            source, started = page.source, time.process_time()
            trafilatura.extract(source, url=page.url, include_comments=False)
            middle = time.process_time()
            timings = crawler.distill(source, page.url, profile=profile).timings
            if number >= len(pages[1:20:2]):  # The first pages load the models.
                seconds.update({profile: time.process_time() - middle, **timings})
                peer += middle - started
        spent.update({name: value / peer for name, value in seconds.items() if name not in spent})
    return dict(spent)


def main() -> None:
    measures = {measure.__name__: measure for measure in (markdown, language, speed)}
    options = suite_parser(__doc__, measures).parse_args()
    for name in options.suites:
        figures = {key: round(value, 4) for key, value in measures[name](options.data).items()}
        print(json.dumps({"measure": name} | figures), flush=True)


if __name__ == "__main__":
    main()
