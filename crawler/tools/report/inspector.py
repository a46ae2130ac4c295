"""The page inspector: one HTML file that shows a page, its source and its record side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from crawler.core.dom.collector import collector_paused
from crawler.core.extract.content.selection import KEPT
from crawler.core.extract.lexicon import lexicon
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage
from crawler.tools.report.facsimile import facsimile
from crawler.tools.report.offers import Offers
from crawler.tools.report.panels import details, paragraphs, removal
from crawler.tools.report.rendering import asset, render

_DIFFERS = (
    "Extracting this page again gives another text than its record has, as after an upgrade or a step of your own. "
    "What is shown as kept follows the record."
)


@collector_paused()
def inspect(
    page: Page,
    record: Mapping[str, Any] | None = None,
    stage: Stage | None = None,
    notices: Sequence[str] = (),
    overview: str | None = None,
) -> str:
    """Show a page that the content step has run on, with the stored ``record`` or else the page's own.

    ``stage`` is that step, and ``overview`` the address of the report that the page is part of.
    """
    record = page if record is None else record
    document, reasons = page.document, _reasons(page, record)
    if page.selection and reasons != page.selection.reasons:
        notices = [*notices, _DIFFERS]
    blocks = list(_blocks(page, reasons, stage))
    removed, visible = removal(document, record)
    data = {
        "source": document.source,
        "blocks": blocks,
        "siblings": len(page.overlay.siblings) if page.overlay else 0,
        "knowsRules": stage is not None,
        "frameStyle": asset("colours.css") + asset("frame.css"),
        **lexicon("verdicts", "crawler.tools.report.assets"),
        **facsimile(document, {index for index, reason in enumerate(reasons) if reason in KEPT}),
    }
    return render(
        "inspector",
        data,
        record=record,
        notices=notices,
        overview=overview,
        removed=removed / visible if visible and "text" in record else None,
        kinds=lexicon("verdicts", "crawler.tools.report.assets")["kinds"],
        counts=Counter(block["kind"] for block in blocks),
        blocks=zip(document.blocks, blocks, strict=True),
        paragraphs=paragraphs(record),
        details=details(record),
    )


def _reasons(page: Page, record: Mapping[str, Any]) -> list[str]:
    """Give the content step's reasons, but where the record says otherwise, the record is right."""
    document = page.document
    reasons = page.selection.reasons if page.selection else [b.hidden or "unrecorded" for b in document.blocks]
    if not isinstance(record.get("blocks"), list):
        return reasons
    recorded = {tuple(block.get("source") or ()) for block in record["blocks"]}
    found = (document.source_of(block) in recorded for block in document.blocks)
    return [
        reason if kept == (reason in KEPT) else "recorded" if kept else "unrecorded"
        for reason, kept in zip(reasons, found, strict=True)
    ]


def _blocks(page: Page, reasons: list[str], stage: Stage | None) -> Iterator[dict[str, Any]]:
    document, selection, known = (
        page.document,
        page.selection,
        lexicon("verdicts", "crawler.tools.report.assets")["reasons"],
    )
    verdicts = ["content" if reason == "recorded" else reason for reason in reasons]
    offers = Offers(document, page.url, verdicts, stage) if selection else None
    for block, reason in zip(document.blocks, reasons, strict=True):
        kind = "content" if reason in KEPT else "hidden" if block.hidden else "boilerplate"
        change = offers.against(block) if offers else []
        yield {
            "source": document.source_of(block),
            "tag": block.tag,
            "reason": reason,
            "kind": known[reason]["kind"] if reason in known else kind,
            "score": round(selection.scores[block.index], 2) if selection and selection.scores else None,
            "marked": page.overlay.marked[block.index] if page.overlay else 0,
            "links": round(block.link_length / len(block.text), 2),
            "offers": change,
        }
