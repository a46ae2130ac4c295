"""The made-up sites that training uses."""

from crawler.tools.training.corpus import Sample
from crawler.tools.training.practice.boards import Board
from crawler.tools.training.practice.layouts import LayoutSite
from crawler.tools.training.practice.plain import PracticeSite
from crawler.tools.training.practice.shops import Shop

_PLAIN_SITES = 230
# How many there are of each kind with several layouts.
_SITES = {LayoutSite: 60, Shop: 80, Board: 50}


def practice_samples() -> list[Sample]:
    return [sample for number in range(_PLAIN_SITES) for sample in PracticeSite(number).samples()]


def layout_samples() -> list[Sample]:
    kinds = [kind for kind, count in _SITES.items() for _ in range(count)]
    return [sample for number, kind in enumerate(kinds, 1000) for sample in kind(number).samples()]
