"""Trains the forests that judge a block by its template: with the networks' verdict, and without."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from crawler.core.arrays import Floats, Mask, sigmoid
from crawler.core.content.model.groups import MIDDLE, NEAR
from crawler.core.content.model.placed import Placed
from crawler.core.content.model.site import describe_in_site, with_beliefs
from crawler.core.forest import Forest
from crawler.core.layout.template.choice import SIBLINGS, choose_siblings
from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.layout.template.template import KNOWN_LAYOUT, template_for
from crawler.tools.training.boosting import train_forest
from crawler.tools.training.examples import Example

_TREES = 400
# Sites are few and their pages are much alike, so each tree sees few features and may not fit one site closely.
_SETTINGS = {"learning_rate": 0.06, "feature_fraction": 0.15, "min_data_in_leaf": 100, "lambda_l2": 50, "max_bin": 31}
_SHORTCUT_TREES, _SHORTCUT_SETTINGS = 120, _SETTINGS | {"learning_rate": 0.15, "feature_fraction": 0.2}
# A whole site counts as at most so many pages. A page of another host, or a made-up one, counts for this much.
_SITE_PAGES, _OTHER_SHARE = 30, 0.4
# On a strange site the networks are wrong about whole places. So each site is shown once more, with the log odds of
# each place shifted by up to about this much. Without that the forest does not learn to overrule them. They find
# made-up sites much easier, so those are shifted further.
_SHIFT, _PRACTICE_SHIFT = 3.0, 8.0
# Then it also has fewer siblings at times, and new ones after so many pages.
_COUNTS, _PAGES_PER_POOL = (1, 2, 3, SIBLINGS, SIBLINGS, SIBLINGS), 6
# A note that stands on every page spoils a corpus more than its length says. It weighs this share of a page more.
_NOTE_WEIGHT = 0.03
# Lighter blocks are sampled, and those that the networks judge rightly most of all.
_LIGHT, _EASY = 0.008, 0.15


class Judged(NamedTuple):
    """A page of a host that has others, with its inputs, and the log odds of a network that has not seen the host."""

    example: Example
    inputs: Floats
    logits: Floats


class _Rows(NamedTuple):
    """Each has an entry for each of some blocks."""

    features: Floats
    #: The features that need only the template, and whether it has enough pages of the layout for those to serve.
    placed: Floats
    is_known: Mask
    labels: Floats
    weights: Floats


def train_on_sites(real: Sequence[Judged], practice: Sequence[Judged]) -> tuple[Forest | None, Forest | None]:
    """Give a model's ``forest`` and its ``shortcut``."""
    random = np.random.default_rng(0)
    pages = [rows for host in _by_host(real) for shift in (0, _SHIFT) for rows in _rows(host, shift, 0.5, random)]
    if not pages:
        return None, None
    knows_layouts = any(rows.is_known.any() for rows in pages)
    pages += [rows for host in _by_host(practice) for rows in _rows(host, _PRACTICE_SHIFT, 1, random)]
    features, placed, known, labels, weights = map(np.concatenate, zip(*pages, strict=True))
    forest = train_forest(features, labels, weights, _TREES, **_SETTINGS)
    if not knows_layouts:
        return forest, None
    # It learns the forest's verdicts and not the gold's, so that it is in doubt only where it might differ from them.
    verdicts = (forest.scores(features[known].T) > 0) * 1.0
    return forest, train_forest(placed[known], verdicts, weights[known], _SHORTCUT_TREES, **_SHORTCUT_SETTINGS)


def _by_host(pages: Sequence[Judged]) -> list[list[Judged]]:
    hosts = defaultdict[str, list[Judged]](list)
    for page in pages:
        hosts[page.example.sample.host].append(page)
    return list(hosts.values())


def _rows(pages: list[Judged], shift: float, share: float, random: np.random.Generator) -> Iterator[_Rows]:
    """Give each page of a host the siblings that a crawl would, and yield a sample of its blocks."""
    share *= min(1, _SITE_PAGES / len(pages)) if pages[0].example.is_of_site else _OTHER_SHARE
    pages = _shifted(pages, shift, random) if shift else pages
    known = [_believed(page) for page in pages]
    for number, (example, inputs, logits) in enumerate(pages):
        if number == 0 or (shift and number % _PAGES_PER_POOL == 0):
            order = random.permutation(len(pages))
        own, pool = example.known, [known[other] for other in order if other != number]
        assert own and own.places
        count = random.choice(_COUNTS) if shift else SIBLINGS
        chosen = choose_siblings(own.skeleton, [page.skeleton for page in pool], count)
        template = template_for(own, [pool[position] for position in chosen])
        if (shared := template.shared(own)[example.groups.page.indices]).any():
            beliefs, labels = sigmoid(logits), example.labels
            notes = _NOTE_WEIGHT * (shared == shared.max()) * (1 - labels) * beliefs
            weights = share * (example.weights + notes * (example.weights > 0))
            chances = np.minimum(1, weights / _LIGHT * (_EASY + 2 * np.abs(labels - beliefs)))
            drawn = random.random(len(chances)) < chances
            placed = Placed(example.groups.page, own, own.places.names, template)
            yield _Rows(
                np.hstack([inputs[drawn], describe_in_site(example.groups, placed, own.places, logits).T[drawn]]),
                placed.describe().T[drawn],
                np.full(drawn.sum(), template.akin_count >= KNOWN_LAYOUT),
                labels[drawn],
                weights[drawn] / chances[drawn],
            )


def _believed(page: Judged) -> Fingerprint:
    known = page.example.known
    assert known and known.places
    return replace(known, places=with_beliefs(known.places, page.logits))


def _shifted(pages: list[Judged], most: float, random: np.random.Generator) -> list[Judged]:
    """Shift each block by its own place and by those of two boxes around it, alike on all pages of the host."""
    shifts, shifted = most * random.random((3, 1)) * random.normal(size=(3, 4096)), []
    for page in pages:
        groups, known = page.example.groups, page.example.known
        assert known and known.places
        places = known.places.names[0, [groups.page.boxes, *groups.containers[[NEAR, MIDDLE]]]] % shifts.shape[1]
        shifted.append(page._replace(logits=page.logits + np.take_along_axis(shifts, places, 1).sum(0)))
    return shifted
