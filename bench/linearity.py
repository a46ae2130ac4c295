"""Checks that each step's time, and the memory, grow in proportion to the page.

    python -m bench.linearity [CASE]...

Each case is run at a tenth of its size and at its size. Growth is the ratio of the two CPU times, or of the two peaks
of memory, over ten: 1 is linear and 10 is quadratic.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

import crawler
from crawler.core.dom.collector import collector_paused

# A step that takes fewer seconds than this on the large page is too quick to time on the small one.
_MEASURABLE = 0.05
# The processor's caches account for growth up to this.
_MAX_GROWTH = 3.0


def repeated(part: str, before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda count: before + "".join(part.format(n=n) for n in range(count)) + after


_SECTION = """<section class="part"><h2>Tern {n}</h2><p>Dr. Ada Marsh of Tern Research Ltd. saw <b>{n}</b> birds near
Leeds, York and Otley on 5 March 2024. They had flown <a href="/far/{n}">a long way</a>, and were tired.</p>
<figure><img src="/tern-{n}.jpg" width="600"><figcaption>Tern {n} at rest</figcaption></figure>
<ul><li>Call 020 7946 0011
<li>Pay £{n}.50</ul><table><tr><th>Day<th>Count<tr><td>Monday<td>{n}<tr><td>Friday<td>2</table><pre>count({n})</pre>
</section>"""
_CARD = (
    '<div class="product"><img src="/{n}.jpg"><h3><a href="/p/{n}">Kite {n}</a></h3><b class="price">£{n}.99</b></div>'
)

#: How to write each page, and its full size. The article's is ten times the usual 175 KB.
CASES: dict[str, tuple[Callable[[int], str], int]] = {
    "article": (repeated(_SECTION, "<title>Terns</title><article><h1>Terns</h1>"), 3_700),
    "table": (repeated("<tr><td>Ring {n}<td>Leeds<td>£{n}.50", "<table><tr><th>Name<th>Town<th>Fee"), 50_000),
    "cards": (repeated(_CARD), 15_000),
    "sibling-paragraphs": (repeated("<p>Paragraph {n} tells of the birds that came.</p>"), 100_000),
    "sibling-spans": (repeated("<span class=word>Word {n}.</span> ", "<p>"), 100_000),
    "sibling-links": (repeated('<a href="/page/{n}">{n}</a> ', "<div class=pager>"), 100_000),
    "sibling-images": (repeated('<img src="/{n}.jpg">', "<p>Pictures of the birds that came."), 100_000),
    "sibling-items": (repeated("<li>Anna Berg {n}", "<ul>"), 100_000),
    "sibling-lines": (repeated("London, Leeds {n}<br>", "<p>"), 100_000),
    "sibling-formulas": (repeated("Let <math><mi>x</mi><mo>=</mo><mn>{n}</mn></math> hold. ", "<p>"), 20_000),
    "nested-divs": (repeated("<div class=box>Level {n} of the page."), 100_000),
    "nested-inline": (repeated("<span><b>word {n} ", "<p>"), 50_000),
    "nested-lists": (repeated("<ul><li>Item {n}"), 50_000),
    "nested-tables": (repeated("<table><tr><td>Cell {n}<td>"), 20_000),
    "nested-microdata": (repeated("<div itemscope itemprop=author><b itemprop=name>Ann {n}</b>"), 50_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    names, worst = parser.parse_args().cases, 0.0
    if unknown := set(names) - set(CASES):
        parser.error(f"no case {min(unknown)!r}; there are: {', '.join(CASES)}")
    with tempfile.TemporaryDirectory() as folder:
        # The learned engine may drop all of such a page, which would leave the later steps nothing to do.
        profile = Path(folder, "all.toml")
        profile.write_text('extends = "full"\nadd = ["chunks"]\n[content]\nengine = "verbatim"')
        crawler.distill(CASES["article"][0](2), profile="full")
        for name in names:
            (small, little), (large, much) = (_in_child(name, CASES[name][1] // part, profile) for part in (10, 1))
            growth = {step: large[step] / small[step] / 10 for step in large if large[step] >= _MEASURABLE}
            step = max(growth, key=growth.__getitem__)
            worst = max(worst, growth[step], memory := much / little / 10)
            seconds, whole = sum(large.values()), sum(large.values()) / sum(small.values()) / 10
            figures = {"seconds": round(seconds, 1), "growth": round(whole, 2), "worst": [step, round(growth[step], 2)]}
            print(json.dumps({"case": name, **figures, "memory": round(memory, 2)}), flush=True)
    raise SystemExit(worst > _MAX_GROWTH)


def _in_child(name: str, count: int, profile: Path) -> tuple[dict[str, float], int]:
    """A process has only one peak of memory."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(_measure, (name, count, profile))


# A collection would be billed to whichever step it happens to fall in.
@collector_paused()
def _measure(name: str, count: int, profile: Path) -> tuple[dict[str, float], int]:
    source, before = CASES[name][0](count), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    learned = crawler.distill(source, "https://example.com/", profile="text").timings["content"]
    timings = crawler.distill(source, "https://example.com/", profile=profile).timings | {"content": learned}
    return timings, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before


if __name__ == "__main__":
    main()
