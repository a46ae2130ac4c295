"""Describes each block to the model: its text, its markup, its surroundings, and what the siblings say of it."""

from dataclasses import dataclass

import numpy as np

from crawler.extract.content import tokens
from crawler.extract.content.arrays import Features, Floats, running, sigmoid, stack
from crawler.extract.content.frame import Frame

# Text counts as prose in full from this length on.
_PROSE = 120

_TAG_GROUPS = (
    *("p", "div", "h1", "h2", "h3 h4 h5 h6", "li", "td th", "dt dd", "pre", "blockquote", "figure figcaption"),
    *("nav menu", "header", "footer", "aside", "main", "article", "section", "form", "select", "a", "button label"),
)
_GROUP_OF = {tag: number for number, group in enumerate(_TAG_GROUPS, 1) for tag in group.split()}
_OWN_TAGS = np.arange(1, 3)[:, None]
_ENDINGS = np.array([[tokens.DIGIT], [tokens.SYMBOL], [tokens.STOP], [tokens.COLON]])
_OUTER_TAGS = range(3, len(_TAG_GROUPS) + 1)
_ARTICLE = _GROUP_OF["article"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """For each block, the share of the siblings that have its text, and that match a subtree around it."""

    shared: Floats
    marked: Floats


@dataclass(frozen=True, slots=True)
class Leanings:
    """What the linear models make of the tokens, as log odds of being content."""

    #: For each block: its words, and the names of its own box and its opening inline element.
    words: Floats
    names: Floats
    #: For each box: what its names say of everything inside it.
    boxes: Floats


def describe(frame: Frame, leanings: Leanings, evidence: Evidence | None) -> Floats:
    """Give a row of features for each block, on a scale that is logarithmic for large values."""
    prose = frame.size * (1 - frame.link_share) * np.minimum(frame.size / _PROSE, 1)
    features = {
        **_text(frame),
        **_markup(frame),
        **_surroundings(frame, prose),
        **_headline(frame, prose),
        **_leanings(frame, leanings),
        **_template(frame, evidence),
    }
    matrix = stack(features, frame.count)
    return np.copysign(np.log(np.abs(matrix) + 1), matrix).T


def _text(frame: Frame) -> Features:
    page, words, count = frame.page, frame.words, frame.count
    ending = tokens.kinds_of(page.endings)
    in_title = np.zeros(tokens.SLOTS >> 6, np.bool_)
    in_title[words.slots[words.owners == count] >> 6] = True
    shares = words.kinds[:, :count] / frame.sampled
    return {
        "size": frame.size,
        "link share": frame.link_share,
        "pieces": page.pieces,
        "characters": shares[tokens.UPPER : tokens.IDEOGRAPH],
        "ending": ending == _ENDINGS,
        "sentences around": frame.means(ending == tokens.STOP)[[0, 2, -2]],
        "title share": words.total(in_title[words.slots >> 6])[:count] / np.maximum(words.counts[:count], 1),
        "twins": np.bincount(page.twins)[page.twins],
        "since first twin": frame.positions - page.twins,
        "repeats around": frame.means(page.twins < frame.positions)[[0, 1, 2, -2]],
    }


def _markup(frame: Frame) -> Features:
    page, count = frame.page, frame.count
    groups = np.array([_GROUP_OF.get(tag, 0) for tag in page.tags])
    cells = (len(_TAG_GROUPS) + 1) * (count + 1)
    rows = groups * (count + 1)
    edges = np.bincount(rows + page.first, minlength=cells) - np.bincount(rows + page.end, minlength=cells)
    inside = edges.reshape(-1, count + 1)[_OUTER_TAGS.start :, :-1].cumsum(1)
    _, likes, counts = np.unique(frame.signatures + page.parents * 4 * tokens.SLOTS, False, True, True)
    own = frame.outermost[page.boxes]
    boxes = np.vstack([own, frame.containers[:3]])
    return {
        "tag": groups[page.boxes] == _OWN_TAGS,
        "inside": inside,
        "on page": inside.any(1)[[_GROUP_OF["main"] - 3, _ARTICLE - 3], None],
        "articles": np.count_nonzero(groups == _ARTICLE),
        "repeated": counts[likes][boxes],
        "size per element": (frame.box_size / page.elements)[boxes],
        "size per image": (frame.box_size / (page.images + 0.01))[boxes] * (page.images[boxes] > 0),
        "reply": page.replies,
        "reply share": frame.size @ page.replies / frame.box_size[0],
        "is article": page.is_article,
    }


def _surroundings(frame: Frame, prose: Floats) -> Features:
    before, total = running(prose), frame.box_size[0]
    blocks = frame.sums(np.ones(frame.count))
    pooled = frame.sums(prose) / (before[-1] + 1)
    return {
        "position": frame.positions / frame.count,
        "prose before": before[:-1] / (before[-1] + 1),
        "prose after": before[-1] - before[1:],
        "pooled size": frame.pooled_size[[0, 1, 2, 4, -2]],
        "pooled blocks": blocks[[0, 1, -2]],
        "pooled mean size": frame.pooled_size / np.maximum(blocks, 1),
        "pooled links": frame.means(frame.link_share),
        "pooled prose": pooled[[0, 1, 2, 3, 4, -3, -2, -1]],
        "against the best place": pooled[-2] / (pooled[-2].max() + 1e-6),
        "from start": frame.positions - frame.starts[0],
        "to end": frame.ends[0] - frame.positions,
        "page size": total,
        "page prose": before[-1] / total,
    }


def _headline(frame: Frame, prose: Floats) -> Features:
    page, before = frame.page, running(prose)
    headline = max(page.headline, 0)
    box, above_block, above_headline = frame.kinship(headline)
    return {
        "has headline": page.headline >= 0,
        "blocks from headline": frame.positions - headline,
        "prose from headline": before[:-1] - before[headline],
        "prose with headline": (before[page.end[box]] - before[page.first[box]]) / (before[-1] + 1),
        "levels to headline": above_block,
        "levels from headline": above_headline,
    }


def _leanings(frame: Frame, leanings: Leanings) -> Features:
    inherited = frame.inherited(leanings.boxes)
    names = inherited + leanings.names
    wrapped = np.bincount(frame.outermost, leanings.boxes, len(leanings.boxes))
    chain = wrapped[frame.ancestors]
    typical = names @ frame.size / frame.box_size[0]
    return {
        "words": leanings.words,
        "pooled words": frame.means(leanings.words),
        "own names": leanings.names + wrapped[frame.outermost[frame.page.boxes]],
        "names": names,
        "names against page": names - typical,
        "names against best": names - frame.means(names)[-2].max(),
        "container names": chain[:3],
        "worst container": chain.min(0),
        "best container": chain.max(0),
        "pooled names": frame.means(sigmoid(names))[[0, 1, 2, 4, 5, 6]],
    }


def _template(frame: Frame, evidence: Evidence | None) -> Features:
    """The number of siblings is left out, because in training it would only tell one data set from another."""
    if evidence is None:
        return {"template": np.zeros((len(frame.pooled_size) + 8, 1))}
    own = frame.size * (1 - evidence.marked)
    before = running(own * (1 - frame.link_share))
    pooled = frame.sums(own)[[1, 4]] / (own.sum() + 1)
    between = np.minimum(before[:-1], before[-1] - before[1:])
    rows = (
        np.ones(frame.count),
        1 - 2 * evidence.shared,
        1 - 2 * evidence.marked,
        1 - 2 * frame.means(evidence.marked),
        pooled,
        between,
    )
    return {"template": np.vstack([*rows, between / (before[-1] + 1), frame.means(evidence.shared)[0]])}
