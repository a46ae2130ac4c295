"""Describes each block to the model: its text, its markup and its surroundings."""

from dataclasses import dataclass

import numpy as np

from crawler.core.arrays import Features, Floats, Ints, height, running, sigmoid, stack
from crawler.core.content.model.cards import cards_of
from crawler.core.content.model.cues import bit_rows, cues
from crawler.core.content.model.groups import (
    AROUND,
    FAR,
    FARTHER,
    MIDDLE,
    NEAR,
    PLACE,
    REGION,
    TAG_PLACE,
    BlockGroups,
)
from crawler.core.text import tokens

# Text counts as prose in full from this length on.
_PROSE = 120
# The names of a box with more than this share of the text describe the page, and not a part of it.
_PAGE_SHARE = 0.9
# Shares are stretched by this before their logarithm is taken, so that a small one differs from none.
_STRETCH = 20

_TAG_GROUPS = (
    *("p", "div", "main", "article", "h1", "h2", "h3 h4 h5 h6", "li", "td th", "dt dd", "pre", "blockquote"),
    *("figure figcaption", "nav menu", "header", "footer", "aside", "section", "form", "select", "a", "jump"),
    *("button label", "b strong", "em i small cite", "time", "details"),
)
_TAG_BITS = {tag: 1 << number for number, group in enumerate(_TAG_GROUPS) for tag in group.split()}
# Nearly everything is somewhere in one of these, so they count only for the block's own box.
_OWN_TAGS = _TAG_BITS["p"] | _TAG_BITS["div"]
_ENDINGS = np.array([[tokens.DIGIT], [tokens.SYMBOL], [tokens.STOP], [tokens.COLON]])
_CONTAINERS = [NEAR, MIDDLE, FAR, REGION]
#: The inputs on cards and on being in a site.
LAST_AMOUNTS = slice(133, 159)
_FLAG = np.dtype(np.bool_)


@dataclass(frozen=True, slots=True)
class TokenScores:
    """What the linear models make of the tokens, as log odds of being content."""

    #: For each block: its words, and the names of its own box and its opening inline element.
    words: Floats
    names: Floats
    #: For each box: what its names say of everything inside it.
    boxes: Floats


def describe(groups: BlockGroups, token_scores: TokenScores, in_site: bool) -> Floats:
    """Give a row of features for each block, on a scale that is logarithmic for large values."""
    prose = groups.size * (1 - groups.link_share) * np.minimum(groups.size / _PROSE, 1)
    features = {
        **_text(groups),
        **_markup(groups),
        **_shape(groups),
        **_surroundings(groups, prose, token_scores),
        **_headline(groups, prose),
        **cards_of(groups).features(),
        "in a site": float(in_site),
    }
    flags = {name: value for name, value in features.items() if getattr(value, "dtype", None) == _FLAG}
    amounts = {name: value for name, value in features.items() if name not in flags}
    matrix = stack(amounts | flags, groups.count)
    large = matrix[: sum(map(height, amounts.values()))]
    np.copysign(np.log(np.abs(large) + 1), large, out=large)
    return matrix.T


def _text(groups: BlockGroups) -> Features:
    page, words, count = groups.page, groups.words, groups.count
    in_title = np.zeros(tokens.SLOTS >> 6, np.bool_)
    in_title[words.slots[words.owners == count] >> 6] = True
    said = cues("words").rows(cues("words").of(words))
    is_repeat = page.twins < groups.positions
    return {
        "size": groups.size,
        "link share": groups.link_share,
        "pieces": page.pieces,
        "characters": groups.characters[tokens.UPPER : tokens.IDEOGRAPH] * _STRETCH,
        "ending": tokens.kinds_of(page.endings) == _ENDINGS,
        "title share": words.total(in_title[words.slots >> 6])[:count] / np.maximum(words.counts[:count], 1),
        "twins": np.bincount(page.twins)[page.twins],
        "repeat": is_repeat,
        "repeated size": is_repeat * groups.size,
        "since first twin": groups.positions - page.twins,
        "word cues": said[:, :count],
        "word cues on page": said[:, :count].sum(1)[:, None],
        "word cues in title or address": said[:, count:].any(1, keepdims=True),
    }


def _markup(groups: BlockGroups) -> Features:
    page, names = groups.page, cues("names")
    tags = np.array([_TAG_BITS.get(label.partition(" ")[0], 0) for label in page.labels])
    box_tags = tags[page.box_labels]
    inside = gather(groups, box_tags & ~_OWN_TAGS)[1] | box_tags[page.boxes] | tags[page.opener_labels]
    named = names.of(groups.names)
    box_names, is_part = named[page.box_labels], groups.box_size <= _PAGE_SHARE * groups.total
    near, outer = gather(groups, box_names * is_part)
    within = names.rows(outer)
    whole = names.rows(np.bitwise_or.reduce(box_names[~is_part], keepdims=True))
    return {
        "inside": bit_rows(inside, len(_TAG_GROUPS)),
        "has main": (box_tags == _TAG_BITS["main"]).any(),
        "articles": np.count_nonzero(box_tags == _TAG_BITS["article"]),
        "own cues": names.rows(near | named[page.opener_labels]),
        "cues": within,
        "cues on page": np.maximum(whole, (within @ groups.size / groups.total)[:, None]) * _STRETCH,
        "reply": page.replies,
        "reply share": groups.size @ page.replies / groups.total,
        "is article": page.is_article,
    }


def gather(groups: BlockGroups, sets: Ints) -> tuple[Ints, Ints]:
    """Unite the boxes' sets for each block: over its own box with the wrappers, and over all boxes around it."""
    united = np.zeros_like(sets)
    united[groups.is_outermost] = np.bitwise_or.reduceat(sets, np.flatnonzero(groups.is_outermost))
    own = united[groups.own]
    return own, own | np.bitwise_or.reduce(united.take(groups.ancestors))


def _shape(groups: BlockGroups) -> Features:
    page = groups.page
    kinds = groups.signatures + page.parents * 4 * tokens.SLOTS
    find = np.sort(kinds).searchsorted
    boxes = groups.containers[[NEAR, NEAR, MIDDLE, FAR]]
    boxes[0] = groups.own
    return {
        "like boxes beside": (find(kinds, "right") - find(kinds)).take(boxes),
        "size per element": (groups.box_size / page.elements).take(boxes),
        "images per size": (page.images * _PROSE / (groups.box_size + 1)).take(boxes),
        "blocks": (groups.ends - groups.starts)[[NEAR, MIDDLE, PLACE]],
        "from start": groups.positions - groups.starts[NEAR],
        "to end": groups.ends[NEAR] - groups.positions,
        "position": groups.positions / groups.count,
        "page size": groups.total,
    }


def _surroundings(groups: BlockGroups, prose: Floats, token_scores: TokenScores) -> Features:
    size, before = groups.size, running(prose)
    names = groups.inherited(token_scores.boxes) + token_scores.names
    wrapped = np.bincount(groups.outermost, token_scores.boxes, len(token_scores.boxes))
    chain = wrapped.take(groups.ancestors)
    sums = groups.sums(size, prose, size * groups.link_share, size * token_scores.words, size * sigmoid(names))
    pooled_prose, (links, words, pooled_names) = sums[1] / (before[-1] + 1), sums[2:] / (sums[0] + 1e-3)
    wide = [*_CONTAINERS, AROUND, PLACE]
    return {
        "prose before": before[:-1] / (before[-1] + 1),
        "prose after": before[-1] - before[1:],
        "page prose": before[-1] / groups.total,
        "pooled size": sums[0, [*_CONTAINERS, PLACE]],
        "pooled mean size": sums[0] / np.maximum(groups.ends - groups.starts, 1),
        "pooled links": links[wide],
        "pooled prose": pooled_prose[[*wide, FARTHER, TAG_PLACE]],
        "against the best place": pooled_prose[PLACE] / (pooled_prose[PLACE].max() + 1e-6),
        "words": token_scores.words,
        "pooled words": words[wide],
        "own names": token_scores.names + wrapped[groups.own],
        "names": names,
        "names against page": names - names @ size / groups.total,
        "names against best": pooled_names[PLACE] - pooled_names[PLACE].max(),
        "container names": chain[:3],
        "worst container": chain.min(0),
        "best container": chain.max(0),
        "pooled names": pooled_names[_CONTAINERS],
    }


def _headline(groups: BlockGroups, prose: Floats) -> Features:
    page, before, headline = groups.page, running(prose), max(groups.page.headline, 0)
    holds = groups.is_outermost & (page.first <= headline) & (headline < page.end)
    shared_depth = groups.inherited(holds)
    shared = np.flatnonzero(holds)[shared_depth.astype(np.intp) - 1]
    return {
        "has headline": page.headline >= 0,
        "is headline": groups.positions == page.headline,
        "blocks from headline": groups.positions - headline,
        "prose from headline": before[:-1] - before[headline],
        "prose with headline": (before[page.end[shared]] - before[page.first[shared]]) / (before[-1] + 1),
        "levels to headline": groups.inherited(groups.is_outermost) - shared_depth,
        "levels from headline": shared_depth[headline] - shared_depth,
    }
