"""What only a site can tell of a block: what stands in its place on the other pages of its layout, and elsewhere."""

from dataclasses import replace

import numpy as np

from crawler.core.arrays import Features, Floats, Ints, Mask, running, sigmoid, stack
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
from crawler.core.dom.document import Document
from crawler.core.layout.template.choice import likeness
from crawler.core.layout.template.fingerprint import MAX_BLOCKS, PLACED, TEXT, Fingerprint, fingerprint
from crawler.core.layout.template.places import PlaceTable, places_of
from crawler.core.layout.template.tally import by_row
from crawler.core.layout.template.template import PRESENT, Template

# A place is the layout's if this share of its pages have it.
_STEADY = 0.5
# Doubling the way up this often reaches the root from any depth that the parser allows.
_DOUBLINGS = 9
_POOLS = [NEAR, MIDDLE, FAR, REGION, PREVIOUS, NEXT, AROUND, HEADING, PLACE]
_BELIEF = 2
# The facts by which a page is about one thing: it declares one, or has a price of its own.
_SUBJECT = [0, 5]
# A block lies outside the page's own content if less than this share of that is on one side of it.
_MARGIN = 0.02
# A product's own price is within so many blocks of its name, and its place has at most an old price too.
_TOP, _OWN_PRICES = 12, 2


def place_table(document: Document, groups: BlockGroups) -> PlaceTable:
    """Describe a page to its template. No block is believed in yet."""
    page, places, cards, size = groups.page, places_of(document), cards_of(groups), groups.size
    named = np.array(places.named, np.uint32)
    values = [size, groups.link_share, 0 * size, cards.holds, cards.is_price, declared_blocks(document, page)]
    top = slice(max(page.headline - 2, 0), max(page.headline, 0) + _TOP)
    has_price = (cards.is_price & (groups.ends[PLACE] - groups.starts[PLACE] <= _OWN_PRICES))[top].any()
    facts = [*declared_kinds(document, page), size @ cards.holds / groups.total, has_price, page.replies.any()]
    return PlaceTable(
        fingerprint(document, whole=True).keys[TEXT, page.indices],
        np.array(values, np.float32),
        np.array([named, places.bare, _exact_places(named, page.parents)], np.uint32),
        np.array([page.first, page.end], np.int32),
        np.array(facts, np.float32),
    )


def _exact_places(named: Ints, parents: Ints) -> Ints:
    """Page builders give all sections the same classes. So count, on the way down, which of its kind each box is."""
    kinds = parents.astype(np.int64) << 32 | named
    order = kinds.argsort(kind="stable")
    ranks = np.empty_like(named)
    ranks[order] = np.arange(len(order)) - kinds[order].searchsorted(kinds[order])
    way = ranks * (named | 1) * (parents != np.arange(len(parents)))
    for _ in range(_DOUBLINGS):
        way, parents = way + way[parents], parents[parents]
    exact: Ints = named + way
    return exact


def with_beliefs(table: PlaceTable, logits: Floats) -> PlaceTable:
    """Give the table that a sibling's fingerprint keeps."""
    values = table.values[:, :MAX_BLOCKS].copy()
    values[_BELIEF] = sigmoid(logits[:MAX_BLOCKS])
    boxes = table.ranges[0] < MAX_BLOCKS
    ranges = np.minimum(table.ranges[:, boxes], MAX_BLOCKS)
    return replace(table, texts=table.texts[:MAX_BLOCKS], values=values, names=table.names[:, boxes], ranges=ranges)


def describe_in_site(
    groups: BlockGroups, own: Fingerprint, table: PlaceTable, template: Template, logits: Floats
) -> Floats:
    """Give a row for each feature. ``logits`` are the verdicts on the page alone."""
    counts = template.texts[by_row(own.keys[:, groups.page.indices])]
    shared, elsewhere = counts[..., 0] / len(template.pages), counts[..., 1] / max(len(template.others), 1)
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
        "likeness": np.mean(likeness(own.skeleton, (page.skeleton for page in template.pages))),
        "kind of page": table.facts[:, None],
        "kind of layout": template.facts[:, None],
        "card on kind of layout": np.where(cards_of(groups).holds, template.facts[:, None], -1),
        **_field_cues(groups),
        **_own_text(groups, sigmoid(logits), shared[TEXT], elsewhere[TEXT], is_lead, table.values[-1], has_subject),
        **_places(groups, table, template),
    }
    return stack(features, groups.count)


def is_in_new_place(groups: BlockGroups, table: PlaceTable, template: Template) -> Mask:
    """Mark the blocks that stand where no page of the layout has any, even by tags alone."""
    assert template.places is not None
    is_new: Mask = (template.places[by_row(table.names[:, groups.page.boxes])][..., PRESENT] == 0).all(0)
    return is_new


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


def _places(groups: BlockGroups, table: PlaceTable, template: Template) -> Features:
    """Look up what the layout has in each place. A place that is new is judged by the one around it."""
    assert template.places is not None
    page = groups.page
    named, bare, exact = template.places[by_row(table.names)]
    steady = np.where(named[:, PRESENT] >= _STEADY, np.arange(len(named)), page.parents)
    for _ in range(_DOUBLINGS):
        steady = steady[steady]
    near, middle, far = groups.containers[[NEAR, MIDDLE, FAR]]
    return {
        "place": named.take(page.boxes, 0).T,
        "bare place": bare.take(page.boxes, 0).T,
        "exact place": exact.take(page.boxes, 0).T,
        "steady place": named.take(steady[page.boxes], 0).T,
        "near place": named.take(near, 0).T,
        "exact near place": exact.take(near, 0).T,
        "middle place": named.take(middle, 0).T,
        "far place": named.take(far, 0).T,
    }
