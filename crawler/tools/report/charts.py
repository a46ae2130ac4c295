"""The overview's charts. Each is a table of numbers with a bar beside each, so it can be read without seeing it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from crawler.tools.report.summary import NONE, Summary, status_of

# More would not be a small chart.
_BARS = 8
_BINS = 10


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    value: float
    #: What the chart's field must be for a page to count here. ``None`` if the list cannot be narrowed to it.
    match: str | None = None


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


def charts(summary: Summary) -> list[Chart]:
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
        Chart("Pages by layout", _ranking(Counter(row.layout for row in pages)), "layout"),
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


def _ranking(counts: Mapping[str, int]) -> list[Bar]:
    if counts.keys() <= {NONE}:
        return []
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    rest = ranked[_BARS:] if len(ranked) > _BARS + 1 else []
    bars = [Bar(label, count, label) for label, count in ranked[: len(ranked) - len(rest)]]
    return [*bars, Bar(f"{len(rest):,} others", sum(count for _, count in rest))] if rest else bars


def _histogram(shares: Iterable[float], form: str, *, narrows: bool) -> list[Bar]:
    counts = Counter(min(int(share * _BINS), _BINS - 1) for share in shares)
    labels = (f"{form.format(step / _BINS)} – {form.format((step + 1) / _BINS)}" for step in range(_BINS))
    return [Bar(label, counts[step], str(step) if narrows else None) for step, label in enumerate(labels) if counts]
