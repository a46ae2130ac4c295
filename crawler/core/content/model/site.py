"""What only a site can tell of a block: what stands in its place on the other pages of its layout, and elsewhere."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from crawler.core.arrays import Features, Floats, Mask, running, sigmoid, stack
from crawler.core.content.model.cards import cards_of
from crawler.core.content.model.cues import cues
from crawler.core.content.model.declared import declared_blocks, declared_kinds
from crawler.core.content.model.features import gather
from crawler.core.content.model.groups import (
    AROUND,
    FAR,
    HEADING,
    MIDDLE,
    NEAR,
    NEXT,
    PLACE,
    PREVIOUS,
    REGION,
    BlockGroups,
)
from crawler.core.content.model.placed import Placed
from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import MAX_BLOCKS, PLACED, TEXT, fingerprint
from crawler.core.layout.template.places import PlaceTable

_POOLS = [NEAR, MIDDLE, FAR, REGION, PREVIOUS, NEXT, AROUND, HEADING, PLACE]
_BELIEF = 2
# The facts by which a page is about one thing: it declares one, or has a price of its own.
_SUBJECT = [0, 5]
# A block lies outside the page's own content if less than this share of that is on one side of it.
_MARGIN = 0.02
# A product's own price is within so many blocks of its name, and its place has at most an old price too.
_TOP, _OWN_PRICES = 12, 2


def place_table(document: Document, groups: BlockGroups, names: NDArray[np.uint32]) -> PlaceTable:
    """Describe a page to its template. No block is believed in yet."""
    page, cards, size = groups.page, cards_of(groups), groups.size
    values = [size, groups.link_share, 0 * size, cards.holds, cards.is_price, declared_blocks(document, page)]
    top = slice(max(page.headline - 2, 0), max(page.headline, 0) + _TOP)
    has_price = (cards.is_price & (groups.ends[PLACE] - groups.starts[PLACE] <= _OWN_PRICES))[top].any()
    facts = [*declared_kinds(document, page), size @ cards.holds / groups.total, has_price, page.replies.any()]
    return PlaceTable(
        fingerprint(document, whole=True).keys[TEXT, page.indices],
        np.array(values, np.float32),
        names,
        np.array([page.first, page.end], np.int32),
        np.array(facts, np.float32),
    )


def with_beliefs(table: PlaceTable, logits: Floats) -> PlaceTable:
    """Give the table that a sibling's fingerprint keeps."""
    values = table.values[:, :MAX_BLOCKS].copy()
    values[_BELIEF] = sigmoid(logits[:MAX_BLOCKS])
    boxes = table.ranges[0] < MAX_BLOCKS
    ranges = np.minimum(table.ranges[:, boxes], MAX_BLOCKS)
    return replace(table, texts=table.texts[:MAX_BLOCKS], values=values, names=table.names[:, boxes], ranges=ranges)


def describe_in_site(groups: BlockGroups, placed: Placed, table: PlaceTable, logits: Floats) -> Floats:
    """Give a row for each feature. ``logits`` are the verdicts on the page alone."""
    template, counts, shared, elsewhere = placed.template, placed.counts, placed.shared, placed.elsewhere
    leads = [text for page in template.siblings for text in page.lead or ()]
    is_lead = (table.texts[:, None] == np.array(leads, np.uint32)).any(1)
    has_subject = (table.facts + template.facts)[_SUBJECT].sum()
    features = {
        "log odds": logits,
        "shared": shared,
        "elsewhere": elsewhere - (not template.others),
        "shared but for its text": shared[PLACED + 1 :] - shared[PLACED],
        "on the site": counts[TEXT].sum(1) / len(template.siblings),
        "another page's lead": is_lead,
        "declared": table.values[-1],
        "siblings": np.array([[len(template.pages)], [template.akin_count]]),
        "likeness": placed.likeness,
        "kind of page": table.facts[:, None],
        "kind of layout": template.facts[:, None],
        "card on kind of layout": np.where(cards_of(groups).holds, template.facts[:, None], -1),
        **_field_cues(groups),
        **_own_text(groups, sigmoid(logits), shared[TEXT], elsewhere[TEXT], is_lead, table.values[-1], has_subject),
        **_places(groups, placed),
    }
    return stack(features, groups.count)


def _field_cues(groups: BlockGroups) -> Features:
    page, fields = groups.page, cues("fields")
    named = fields.of(groups.names)
    own = gather(groups, named[page.box_labels])[0] | named[page.opener_labels]
    near = np.bitwise_or.reduce(named[page.box_labels][groups.containers[[NEAR, MIDDLE]]])
    return {"own field cues": fields.rows(own), "near field cues": fields.rows(own | near)}


def _own_text(
    groups: BlockGroups,
    beliefs: Floats,
    shared: Floats,
    elsewhere: Floats,
    is_lead: Mask,
    declared: Floats,
    has_subject: float,
) -> Features:
    """Weigh what the page has of its own, around each block and against its cards."""
    page, size, cards = groups.page, groups.size, cards_of(groups)
    own = size * (1 - shared)
    content, headline = own * beliefs, max(page.headline, 0)
    is_passing = (shared > 0) & (shared < 1)
    parts = shared, is_passing, elsewhere, beliefs, cards.holds, declared, shared * groups.link_share
    sums = groups.sums(size, content, own, shared == 1, is_lead, *(size * part for part in parts))[:, _POOLS]
    blocks = np.maximum(groups.ends - groups.starts, 1)[_POOLS]
    before = running(np.array([content, own, own * ~cards.holds * (1 - groups.link_share), content * ~cards.holds]))
    totals = before[:, -1:] + 1
    held = before[0, page.end] - before[0, page.first]
    container = (fits := 2 * held / (groups.box_size + totals[0])).argmax()
    shelves = np.bincount(cards.shelves, size * cards.holds)[cards.shelves]
    subject = before[2:, page.first[cards.shelves]] - before[2:, headline, None]
    is_plain_card = (cards.counts[cards.boxes] > 2) & (page.images[cards.boxes] > 0)
    rest = running(content * (groups.positions != page.headline))
    is_outside = np.minimum(rest[:-1], rest[-1] - rest[1:]) < _MARGIN * rest[-1]
    return {
        "pooled": (sums[5:] / (sums[0] + 1e-3)).reshape(-1, groups.count).round(4),
        "pooled share of content": sums[1] / totals[0],
        "pooled share of own text": sums[2] / totals[1],
        "pooled blocks on all pages": sums[3] / blocks,
        "leads in place": sums[4, -1],
        "before": before[:, :-1] / totals,
        "after": before[:, -1:] - before[:, 1:],
        "since the headline": before[:, :-1] - before[:, headline, None],
        "on the page": totals,
        "cards' share of content": 1 - totals[3] / totals[0],
        "size of a shared margin": np.where(shared == 1, size * is_outside, -1),
        "size on all pages": size * (shared == 1),
        "card beside a subject": np.where(cards.holds, has_subject * is_plain_card, -1),
        "in container": (page.first[container] <= groups.positions) & (groups.positions < page.end[container]),
        "fit of container": fits[container],
        "best belief": beliefs.max(),
        "shelf against own text": np.where(cards.holds, shelves / (shelves + totals[2:]), -1),
        "own text from headline to shelf": np.where(cards.holds, subject, -1),
    }


def _places(groups: BlockGroups, placed: Placed) -> Features:
    page, named, bare, exact = groups.page, placed.named, placed.bare, placed.exact
    near, middle, far = groups.containers[[NEAR, MIDDLE, FAR]]
    return {
        "place": named.take(page.boxes, 0).T,
        "bare place": bare.take(page.boxes, 0).T,
        "exact place": exact.take(page.boxes, 0).T,
        "steady place": named.take(placed.steady, 0).T,
        "near place": named.take(near, 0).T,
        "exact near place": exact.take(near, 0).T,
        "middle place": named.take(middle, 0).T,
        "far place": named.take(far, 0).T,
    }
