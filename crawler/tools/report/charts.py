"""The overview's charts. Each is a table of numbers with a bar beside each, so it can be read without seeing it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from crawler.tools.report.summary import NONE, Row, Summary, status_of

# More would not be a small chart.
_BARS = 8
# Layouts are corrected one by one, so more of them are listed.
_LAYOUTS = 50
_BINS = 10
# The least and the most posts of each bar.
_POSTS = {"None": (0, 0), "1": (1, 1), "2 – 9": (2, 9), "10 or more": (10, 10**9)}


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: float
    #: What the chart's field must be for a page to count here. ``None`` if the list cannot be narrowed to it.
    match: str | None = None
    example: Row | None = None


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    bars: list[Bar]
    #: The field of the page list that a bar narrows.
    field: str = ""
    note: str = ""
    #: What is said when there are no bars.
    empty: str = "The profile does not record this."
    form: str = "{:,}"


def charts(summary: Summary, inspected: Collection[str]) -> list[Chart]:
    """``inspected`` are the names of the pages that have an inspector."""
    pages = summary.pages
    statuses = Counter(row.status for row in pages)
    statuses.update({status: count for reason, count in summary.reasons.items() if (status := status_of(reason))})
    warnings = Counter(warning for row in pages for warning in row.warnings)
    confidences = [row.confidence for row in pages if row.confidence is not None]
    removed = _histogram((removed / visible for removed, visible in summary.removed), "{:.0%}", narrows=False)
    sampled = f"In a sample of {len(summary.removed):,} pages." if len(summary.removed) < len(pages) else ""
    steps = (summary.run.get("timings") or {}).get("steps") or {}
    return [
        Chart("Pages by site", _ranking(Counter(row.site for row in pages)), "site", empty="There are no pages."),
        Chart("Pages by status", _ranking(statuses), "status", empty="No page came over HTTP."),
        Chart("Pages by language", _ranking(Counter(row.language for row in pages)), "language"),
        Chart("Pages by layout", _layouts(pages, inspected), "layout"),
        Chart("Pages by type", _ranking(Counter(row.type for row in pages)), "type"),
        Chart("Posts on a page", _posts(pages), "posts"),
        Chart(
            "Rendered pages and documents", _ranking(Counter(r.form for r in pages)), "form", empty="There are none."
        ),
        Chart("Rights", _ranking(Counter(said for row in pages for said in row.rights)), "rights"),
        Chart("Warnings", _ranking(warnings), "warnings", empty="No page has one."),
        Chart("Confidence", _histogram(confidences, "{:.1f}", narrows=True), "confidence"),
        Chart("Share of text removed", removed, note=sampled, empty="No page could be measured."),
        Chart("Skip reasons", _ranking(summary.reasons), "reason", empty="No URL is listed as skipped."),
        Chart(
            "Time for each step",
            [Bar(name, seconds) for name, seconds in Counter(steps).most_common()],
            note="CPU time in the last run.",
            empty="The last run timed no page.",
            form="{:,.2f} s",
        ),
    ]


def _layouts(pages: Sequence[Row], inspected: Collection[str]) -> list[Bar]:
    """The example is the surest page that has an inspector, or else the surest."""
    examples = {row.layout: row for row in sorted(pages, key=lambda row: row.name in inspected)}
    bars = _ranking(Counter(row.layout for row in pages), _LAYOUTS)
    return [replace(bar, example=examples[bar.match]) if bar.match else bar for bar in bars]


def _posts(pages: Sequence[Row]) -> list[Bar]:
    counts = Counter(row.posts for row in pages if row.posts is not None)
    bars = (
        Bar(label, sum(count for posts, count in counts.items() if least <= posts <= most), f"{least}-{most}")
        for label, (least, most) in _POSTS.items()
    )
    return [bar for bar in bars if bar.value]


def _ranking(counts: Mapping[str, int], most: int = _BARS) -> list[Bar]:
    if counts.keys() <= {NONE}:
        return []
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    rest = ranked[most:] if len(ranked) > most + 1 else []
    bars = [Bar(label, count, label) for label, count in ranked[: len(ranked) - len(rest)]]
    return [*bars, Bar(f"{len(rest):,} others", sum(count for _, count in rest))] if rest else bars


def _histogram(shares: Iterable[float], form: str, *, narrows: bool) -> list[Bar]:
    counts = Counter(min(int(share * _BINS), _BINS - 1) for share in shares)
    labels = (f"{form.format(step / _BINS)} – {form.format((step + 1) / _BINS)}" for step in range(_BINS))
    return [Bar(label, counts[step], str(step) if narrows else None) for step, label in enumerate(labels) if counts]
