"""The few lines that end a run: what it wrote, what it left out, and what to do about that."""

import shlex
from collections.abc import Iterator
from typing import Any

_KINDS_SHOWN = 6


def summary(report: dict[str, Any], out: str, *, may_render: bool, may_ocr: bool) -> str:
    """Word ``run.json``. The flags say which options this run could have had, and did not."""
    counts = report["counts"]
    minutes, seconds = divmod(round(report["timings"]["seconds"]), 60)
    took = f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    lines = [f"{report['outcome'].title()} after {took}: {counted(counts['records'], 'record')} written to {out}"]
    if report["round"] > 1:
        lines.append("Pages: " + ", ".join(f"{counts[key]:,} {key}" for key in ("new", "changed", "gone", "unchanged")))
    if report["skipped"]:
        lines.append(f"Skipped: {_by_kind(report['skipped'])} (see skipped-*.jsonl)")
    if report["warnings"]:
        lines.append(f"Warnings: {_by_kind(report['warnings'])}")
    lines += _advice(report, out, may_render, may_ocr)
    if report["outcome"] != "failed":
        lines.append(f"Next: sitemill report {shlex.quote(out)} shows what was kept.")
    return "\n".join(lines)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _by_kind(counts: dict[str, int]) -> str:
    kinds = [f"{count:,} {kind}" for kind, count in counts.items()]
    rest = sum(list(counts.values())[_KINDS_SHOWN:])
    return ", ".join(kinds[:_KINDS_SHOWN]) + (f" and {rest:,} more" if rest else "")


def _advice(report: dict[str, Any], out: str, may_render: bool, may_ocr: bool) -> Iterator[str]:
    skipped, warnings, stats = report["skipped"], report["warnings"], report["stats"]
    shells = warnings.get("needs-javascript", 0) + skipped.get("needs-javascript", 0)
    scans = warnings.get("needs-ocr", 0)
    inside, outside = (stats.get(f"sitemill/seed_folders/{where}", 0) for where in ("inside", "outside"))
    for count, one, many, step in (
        (
            outside > inside and outside,
            "page lies",
            "pages lie",
            "outside the seed's folder: to stay in it, add -a scope=path",
        ),
        (stats.get("sitemill/unread_documents"), "document was", "documents were", "not read: add -a documents=true"),
        (may_render and shells, "page needs", "pages need", "a script: add -a render=auto"),
        (may_ocr and scans, "PDF has", "PDFs have", "scanned pages: add -a ocr=eng, or the language of the text"),
        (skipped.get("max-pages"), "known page lies", "known pages lie", "beyond the limit: raise -a max_pages"),
        (
            stats.get("sitemill/pages_of_other_sites"),
            "page",
            "pages",
            f"in {out} came from other seeds: to keep corpora apart, give each its own -a out=FOLDER",
        ),
    ):
        if count:
            yield f"{count:,} {one if count == 1 else many} {step}"
    if report["outcome"] == "stopped":
        yield "The same command resumes the run."
