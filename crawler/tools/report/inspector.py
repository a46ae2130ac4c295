"""The page inspector: one HTML file that shows a page, its source and its record side by side."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from crawler.core.content.selection import KEPT
from crawler.core.dom.collector import collector_paused
from crawler.core.lexicon import lexicon
from crawler.core.page import Page
from crawler.tools.report.facsimile import facsimile
from crawler.tools.report.offers import Offers
from crawler.tools.report.panels import details, metadata, paragraphs, removal
from crawler.tools.report.rendering import asset, render
from crawler.tools.report.search import folding
from crawler.tools.report.traits import form_of, rights_of
from crawler.tools.rules.catalog import layout_name

_DIFFERS = (
    "Extracting this page again gives another text than its record has, as after an upgrade or a step of your own. "
    "What is shown as kept follows the record."
)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What an inspector has if it is part of a report, and not of a page by itself."""

    #: The overview's address.
    overview: str
    commands: dict[str, str]
    offers: Offers | None


@collector_paused()
def inspect(
    page: Page,
    record: Mapping[str, Any] | None = None,
    notices: Sequence[str] = (),
    report: Surroundings | None = None,
) -> str:
    """Show a page that the content step has run on, with the stored ``record`` or else the page's own."""
    record = page if record is None else record
    document, reasons = page.document, _reasons(page, record)
    offers = report.offers if report else None
    if page.selection and reasons != page.selection.reasons:
        notices = [*notices, _DIFFERS]
    blocks = list(_blocks(page, reasons))
    removed, visible = removal(document, record)
    data = {
        "source": document.source,
        "blocks": blocks,
        "siblings": len(page.template.pages) if page.template else 0,
        "url": record.get("url"),
        "title": record.get("title"),
        # Marks hold for as long as the page's blocks and their verdicts are the same.
        "digest": blake2b(repr([(b["text"], b["kind"]) for b in blocks]).encode(), digest_size=8).hexdigest(),
        "commands": report and report.commands,
        "offers": offers,
        "folding": report and folding(),
        "frameStyle": asset("colours.css") + asset("frame.css"),
        **lexicon("verdicts", "crawler.tools.report.assets"),
        **facsimile(document, {index for index, reason in enumerate(reasons) if reason in KEPT}),
    }
    return render(
        "inspector",
        data,
        record=record,
        notices=notices,
        overview=report and report.overview,
        layout=layout_name(record),
        form=form_of(record),
        rights=rights_of(record),
        metadata=list(metadata(document, record)),
        removed=removed / visible if visible and "text" in record else None,
        kinds=lexicon("verdicts", "crawler.tools.report.assets")["kinds"],
        counts=Counter(block["kind"] for block in blocks),
        blocks=blocks,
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


def _blocks(page: Page, reasons: list[str]) -> Iterator[dict[str, Any]]:
    document, selection, known = (
        page.document,
        page.selection,
        lexicon("verdicts", "crawler.tools.report.assets")["reasons"],
    )
    shared = page.template.shared_in(document) if page.template else None
    for block, reason in zip(document.blocks, reasons, strict=True):
        kind = "content" if reason in KEPT else "hidden" if block.hidden else "boilerplate"
        yield {
            "source": document.source_of(block),
            "tag": block.tag,
            "reason": reason,
            "kind": known[reason]["kind"] if reason in known else kind,
            "score": round(selection.scores[block.index], 2) if selection and selection.scores else None,
            "marked": shared[block.index] if shared else 0,
            "links": round(block.link_length / len(block.text), 2),
            "text": block.text,
            "hidden": bool(block.hidden),
        }
