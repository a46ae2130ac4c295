"""What only a site can tell of a block: what stands in its place on the other pages of its layout, and elsewhere."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import Features, Floats, Ints, among, running
from crawler.core.content.model.features import Evidence
from crawler.core.content.model.groups import AROUND, FAR, MIDDLE, NEAR, PLACE, BlockGroups
from crawler.core.content.model.table import BlockTable
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import MAX_BLOCKS, digest
from crawler.core.layout.template.overlay import Overlay
from crawler.core.layout.template.places import PlaceTable, places_of

# "Previous message:" and "Last modified on" are known by so many letters, whatever follows them.
_AFFIX = 12
_DIGITS = re.compile("[0-9]+")
# A place is the layout's if this share of its pages have it.
_STEADY = 0.5
# Doubling the way up this often reaches the root from any depth that the parser allows.
_DOUBLINGS = 9
_POOLS = [NEAR, MIDDLE, FAR, PLACE, AROUND]
#: The rows of what the siblings say of a place: whether they have it, the belief in it, how much of it varies, its
#: share of their content and of all their own text, and how well it fits their content.
_PRESENT, _BELIEF, _VARIES, _CONTENT_SHARE, _OWN_SHARE, _FIT = _SAID = range(6)


@dataclass(frozen=True, slots=True)
class SiteEvidence:
    #: From the pages of the page's own layout, and from those of other layouts.
    layout: Evidence
    frame: Evidence | None
    own: PlaceTable
    #: The pages of its layout, each with its likeness.
    siblings: list[tuple[PlaceTable, float]]
    #: The hashes of the other pages' headlines and openings.
    leads: list[int]


def evidence_of(overlay: Overlay | None, page: BlockTable) -> Evidence | None:
    """Only siblings in the page's template count. A bare error page has none of it, and must not dilute the others."""
    if overlay is None:
        return None
    counts = np.array([overlay.shared, overlay.marked])[:, page.indices]
    alike = counts[1].max()
    return Evidence(*np.minimum(counts / alike, 1)) if alike else None


def site_evidence(document: Document, groups: BlockGroups, overlay: Overlay | None) -> SiteEvidence | None:
    if overlay is None or (layout := evidence_of(overlay, groups.page)) is None:
        return None
    tables = [(page.places, share) for page, share in zip(overlay.siblings, overlay.likeness, strict=True)]
    return SiteEvidence(
        layout,
        evidence_of(overlay.others, groups.page),
        place_table(document, groups, np.zeros(groups.count), whole=True),
        [(table, share) for table, share in tables if table],
        [text for page in overlay.compared for text in page.lead or ()],
    )


def place_table(document: Document, groups: BlockGroups, beliefs: Floats, *, whole: bool = False) -> PlaceTable:
    page, places, count = groups.page, places_of(document), groups.count if whole else MAX_BLOCKS
    hashes = _hashes(document, groups)[:, :count]
    boxes = np.array([places.named, places.bare, page.first, np.minimum(page.end, count)], np.uint32)
    values = np.array([groups.size, groups.link_share, beliefs], np.float32)[:, :count]
    return PlaceTable(hashes, values, boxes if whole else boxes[:, page.first < count])


@per_document
def _hashes(document: Document, groups: BlockGroups) -> NDArray[np.uint32]:
    hashes, bare, without_digits = [], places_of(document).bare, _DIGITS.sub
    for index, box in zip(groups.page.indices.tolist(), groups.page.boxes.tolist(), strict=True):
        text, place = document.blocks[index].text, bare[box]
        opening = without_digits("", text[: 3 * _AFFIX])
        ending = without_digits("", text[-3 * _AFFIX :]) if len(text) > 3 * _AFFIX else opening
        hashes.append((digest(text), digest(opening[:_AFFIX], place), digest(ending[-_AFFIX:], place)))
    return np.array(hashes, np.uint32).T


def site_features(groups: BlockGroups, site: SiteEvidence, beliefs: Floats) -> Features:
    """What the siblings cannot tell is 0."""
    layout, frame = site.layout, site.frame
    size, marked, framed = groups.size, layout.marked, frame.marked if frame else np.zeros(groups.count)
    has_frame, is_everywhere = frame is not None, (framed == 1) * marked
    is_lead = np.isin(site.own.hashes[0], site.leads)
    is_passing = (layout.shared > 0) & (layout.shared < 1)
    sums = groups.sums(size, size * layout.shared, size * (marked == 1), size * framed * marked, size * is_passing)
    pooled = sums[1:, _POOLS] / sums[0, _POOLS]
    return {
        "shared": 1 - 2 * layout.shared,
        "marked": 1 - 2 * marked,
        "marked by any": marked > 0,
        "marked by all": marked == 1,
        "size marked by all": (marked == 1) * np.log(size) / 2,
        "has frame": has_frame,
        "in frame": (1 - 2 * framed) * has_frame,
        "on other layouts": frame.shared if frame else 0,
        "everywhere": is_everywhere,
        "size everywhere": is_everywhere * np.log(size) / 2,
        "another page's lead": is_lead,
        "leads in place": groups.sums(is_lead)[0, PLACE] > 0,
        "pooled own": 1 - 2 * pooled[0],
        "pooled marked by all": pooled[1],
        "pooled everywhere": pooled[2],
        "pooled on some pages": pooled[3],
        "own share of content": (size * beliefs) @ (1 - marked) / (size @ beliefs + 1e-3),
        **_places(groups, site),
    }


def _places(groups: BlockGroups, site: SiteEvidence) -> Features:
    """Pool what the layout's other pages have in each place. A place that is new is judged by the one around it."""
    page, boxes = groups.page, len(groups.page.first)
    said, echoes, whole = _hear(site.own, site.siblings)
    named, bare = said[:, :boxes], said[:, boxes:]
    steady = np.where(named[_PRESENT] >= _STEADY, np.arange(boxes), page.parents)
    for _ in range(_DOUBLINGS):
        steady = steady[steady]
    is_container = named[_FIT] == (fit := named[_FIT].max())
    near, middle, far = groups.containers[[NEAR, MIDDLE, FAR]]
    return {
        "place": named[:, page.boxes],
        "bare place": bare[:_CONTENT_SHARE, page.boxes],
        "steady place": named[_BELIEF:, steady[page.boxes]],
        "near place": named[:, near],
        "middle place": named[:, middle],
        "far place": named[:_FIT, far],
        "in the layout's container": (2 * (groups.inherited(is_container) > 0) - 1) * fit,
        "echoes": echoes,
        "layout": whole[:, None],
    }


def _hear(own: PlaceTable, siblings: list[tuple[PlaceTable, float]]) -> tuple[Floats, Floats, Floats]:
    """Give what the siblings say of each box, of each block, and of the layout as a whole. The likest say most.

    Their tables are read as one, with each sibling's number above the bits of its hashes.
    """
    if not siblings:
        return np.zeros((len(_SAID), own.boxes[:2].size)), np.zeros(own.hashes.shape), np.zeros(3)
    tables, shares = [table for table, _ in siblings], np.array([share for _, share in siblings])
    numbers, counts = np.arange(len(tables)) << 32, [table.values.shape[1] for table in tables]
    hashes = np.hstack([table.hashes + number for table, number in zip(tables, numbers, strict=True)])
    starts = np.cumsum([0, *counts])
    shifts = np.transpose([numbers, numbers, starts[:-1], starts[:-1]])
    boxes = np.hstack([table.boxes + shift[:, None] for table, shift in zip(tables, shifts, strict=True)])
    size, link_share, beliefs = np.hstack([table.values for table in tables])
    texts = np.concatenate([np.unique(own.hashes[0]), np.unique(hashes[0]).astype(np.uint32)])
    pages = _look_up(texts, np.ones((1, len(texts))), hashes[0].astype(np.uint32))[0]
    varies = 1 - (pages - 1) / len(tables)
    believed = size * beliefs * (varies > 0)
    before = running(np.array([size, believed, size * varies, believed * varies, believed * link_share]))
    all_believed, all_varying, all_content = np.diff(before[1:4, starts])[:, :, None] + 1e-3

    in_boxes = np.tile(before[:4, boxes[3]] - before[:4, boxes[2]], 2)
    held, belief, varying, content = _look_up(boxes[:2].ravel(), in_boxes, numbers[:, None] + own.boxes[:2].ravel())
    is_present, held = held > 0, held + 1e-6
    parts = np.minimum([content / all_content, varying / all_varying], 1)
    said = [is_present, 2 * belief / held - 1, 2 * varying / held - 1, *parts, 2 * content / (held + all_content)]

    wanted = own.hashes[:, None] + numbers[:, None]
    count, same = _look_up(hashes[0], np.array([np.ones_like(size), beliefs]), wanted[0])
    affixes = [among(wanted[row], hashes[row]) & (count == 0) for row in (1, 2)]
    echoes = [(2 * same - count) / np.maximum(count, 1), *affixes]
    layout = [shares, np.diff(before[4, starts]) / all_believed[:, 0], np.log(all_content[:, 0] + 1) / 4]
    say = shares**2 / (shares**2).sum()
    # Rounded, so that boxes of which the same is said are equal.
    return (say @ (np.array(said) * is_present)).round(9), say @ np.array(echoes), np.array(layout) @ say


def _look_up(keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """Add up each row of values over the entries that have a wanted key."""
    order = keys.argsort(kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    found = np.minimum(keys[firsts].searchsorted(wanted), len(firsts) - 1)
    sums: Floats = np.add.reduceat(values.take(order, 1), firsts, 1).take(found, 1) * (keys[firsts][found] == wanted)
    return sums
