"""Ranks a page's lists by the odds that each is its main one. The model is linear, and its weights are learned."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import resources
from itertools import islice
from statistics import fmean

import orjson

from crawler.core.dom.visible_text import CharacterCounts, VisibleText
from crawler.core.structure.groups.model import Group

SHIPPED = "ranking.json"

# So many records show what a list's cards look like, and so many elements above it where it stands.
_SAMPLE, _LEVELS = 3, 8
# Text beyond this length does not make a record more of a record, so that two long sections lose to twenty cards.
_FULL_RECORD = 600
# A region of the page has more pieces of text than a card, and may be so many times as long as the others.
_CARD_PIECES, _UNEVEN = 20, 3
# A record is doubted if it has less than this share of the best one's belief. Below the second, all beliefs are alike.
_DOUBTED, _NO_BELIEF = 0.25, 0.02

_BESIDE = re.compile(r"related|side-?bar|recommend|popular|recent|footer|filter|facet|carousel|slider|swiper")
_PRICE = re.compile(r"[$€£¥₫₹₽]|\d[.,]\d\d\b|\d[., ]\d00\b")


def odds_of(groups: Sequence[Group], visible: VisibleText, beliefs: Sequence[float]) -> list[float]:
    """``beliefs`` are the content step's, for each block. The results only serve to compare the groups."""
    if len(groups) < 2:
        return [0.0] * len(groups)
    return [weigh(row, shipped_weights()) for row in describe(groups, visible, beliefs)]


def weigh(row: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in row.items())


@cache
def shipped_weights() -> dict[str, float]:
    return dict(orjson.loads(resources.files(__package__).joinpath(SHIPPED).read_bytes()))


def describe(groups: Sequence[Group], visible: VisibleText, beliefs: Sequence[float]) -> list[dict[str, float]]:
    letters = [round(len(block.text) * beliefs[block.index]) for block in visible.blocks]
    believed, total = CharacterCounts(visible, letters), 1 + sum(letters)
    return [_cards(group, visible) | _place(group, visible) | _belief(group, believed, total) for group in groups]


def _cards(group: Group, visible: VisibleText) -> dict[str, float]:
    lengths = [record.end - record.start for record in group.records]
    sample = group.records[:: max(1, len(lengths) // _SAMPLE)][:_SAMPLE]
    pieces = fmean(visible.pieces_between(record.start, record.end) for record in sample)
    return {
        "count": math.log(len(lengths)),
        "size": math.log(sum(min(length, _FULL_RECORD) for length in lengths)),
        "uneven": max(lengths) > _UNEVEN * fmean(lengths),
        "gaps": 1 - sum(lengths) / group.length,
        "picture": fmean(any(element.holds("img") for element in record.elements) for record in sample),
        "price": fmean(bool(_PRICE.search(visible.text[r.start : r.end][:_FULL_RECORD])) for r in sample),
        "crowded": math.log(max(1, pieces / _CARD_PIECES)),
    }


def _place(group: Group, visible: VisibleText) -> dict[str, float]:
    ends = (group.records[at].elements[0] for at in (0, -1))
    around = [box for end in ends for box in islice(end.ancestors(), _LEVELS) if box.tag not in ("body", "html")]
    return {
        "start": group.start / len(visible.text),
        "in_margin": any(box.tag in ("aside", "footer", "header", "nav") for box in around),
        "called_aside": bool(_BESIDE.search(" ".join({box.classes for box in around}).lower())),
    }


def _belief(group: Group, believed: CharacterCounts, total: int) -> dict[str, float]:
    shares = [believed.share(record.start, record.end) for record in group.records]
    lengths = [record.end - record.start for record in group.records]
    held, least = sum(share * length for share, length in zip(shares, lengths, strict=True)), _DOUBTED * max(shares)
    return {
        "belief": math.log(_NO_BELIEF + held / sum(lengths)),
        "doubted": fmean(share < least for share in shares),
        "share_of_content": math.sqrt(min(1, held / total)),
    }
