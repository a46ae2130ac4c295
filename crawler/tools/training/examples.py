"""Turns pages with gold text into labelled blocks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from crawler.core.arrays import Floats
from crawler.core.content.comments import find_replies
from crawler.core.content.model.groups import BlockGroups
from crawler.core.content.model.placed import place_names
from crawler.core.content.model.site import place_table
from crawler.core.content.model.table import block_table
from crawler.core.content.title import find_title
from crawler.core.dom.document import Document
from crawler.core.layout.template.fingerprint import Fingerprint, fingerprint
from crawler.core.text.alignment import align
from crawler.core.text.words import count_words
from crawler.tools.training.corpus import Sample
from crawler.tools.training.omissions import left_out
from crawler.tools.training.practice.sites import layout_samples, practice_samples

# A host counts for at most so many pages, or the model would learn the largest ones by heart.
_PAGES_PER_HOST = 50
# A host with this many pages is a whole site. A few pages of a host show little of its layouts.
_SITE_PAGES = 20
# Gold text that is mostly not on the page was taken after scripts had run.
_LEAST_FOUND = 0.5
# A block counts as its words and these few more, since a heading matters more than its length says.
_BLOCK_WORDS = 1.5
# A page's weight is spread over its content and this share of the rest, so that a long menu does not inflate it.
_BOILERPLATE_SHARE = 0.15
# No one block outweighs this share of a page, however little gold text the page has.
_MAX_WEIGHT = 0.3
# A block that a snippet labels counts as this share of a page.
_SNIPPET_WEIGHT = 0.04
# Made-up sites with layouts are many pages of few kinds. With more weight they outvote the real sites.
_LAYOUT_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Example:
    """A page's visible blocks: how much of each is content, and how much it matters. Unlabelled ones weigh nothing."""

    sample: Sample
    groups: BlockGroups
    labels: Floats
    weights: Floats
    words: Floats
    #: The number of words in the gold text, or 0 if only snippets are known.
    gold_words: int
    #: How often the example is to be used, from 0 to 1.
    share: float
    #: Its fingerprint, if its host has other pages. No block is believed in yet.
    known: Fingerprint | None = None
    #: Whether its host has enough pages to count as a whole site.
    is_of_site: bool = False

    def f1(self, kept: Floats) -> float:
        """Score a choice of blocks, or a chance for each, against the whole gold text."""
        words = kept * self.words * (self.weights > 0)
        return float(2 * words @ self.labels / (words.sum() + self.gold_words))


def make_examples(samples: Iterable[Sample]) -> list[Example]:
    hosts = defaultdict[str, list[Sample]](list)
    for sample in samples:
        hosts[sample.host].append(sample)
    return [example for pages in hosts.values() for example in _host_examples(pages)]


def practice_examples() -> list[Example]:
    return make_examples(practice_samples()) + [
        replace(example, share=example.share * _LAYOUT_SHARE) for example in make_examples(layout_samples())
    ]


def _host_examples(samples: list[Sample]) -> Iterator[Example]:
    share = min(1, _PAGES_PER_HOST / len(samples))
    for sample in samples:
        if example := _example(sample, document := Document(sample.html()), share):
            if len(samples) > 1:
                known = fingerprint(document, sample.url, whole=True)
                places = place_table(document, example.groups, place_names(document, example.groups.page))
                example = replace(example, known=replace(known, places=places))
            yield replace(example, is_of_site=len(samples) >= _SITE_PAGES)


def _example(sample: Sample, document: Document, share: float) -> Example | None:
    headline = find_title(document).block
    page = block_table(document, sample.url, headline, find_replies(document))
    if page is None:
        return None
    groups, texts = BlockGroups(page), [document.blocks[index].text for index in page.indices]
    words, gold_words = np.array([count_words(text) for text in texts], float), count_words(sample.text or "")
    if sample.text:
        labels = np.array(align(texts, sample.text))
        if labels @ words < _LEAST_FOUND * gold_words:
            return None
        weights = block_weights(words, labels) * ~left_out(groups, labels)
    else:
        labels, unwanted = _holding(texts, sample.wanted), _holding(texts, sample.unwanted)
        weights = _SNIPPET_WEIGHT * np.abs(labels - unwanted)
    if page.headline >= 0:
        weights[page.headline] = 0  # The profile decides on the headline, and gold texts disagree about it.
    return Example(sample, groups, labels, weights, words, gold_words, share)


def block_weights(words: Floats, labels: Floats) -> Floats:
    weights = words + _BLOCK_WORDS
    capped: Floats = np.minimum(weights / (weights @ np.maximum(labels, _BOILERPLATE_SHARE)), _MAX_WEIGHT)
    return capped


def _holding(texts: list[str], snippets: Iterable[str]) -> Floats:
    """Mark the blocks that are the only one to hold a snippet."""
    squeezed, marks = ["".join(text.split()) for text in texts], np.zeros(len(texts))
    for snippet in ("".join(snippet.split()) for snippet in snippets):
        if len(found := [index for index, text in enumerate(squeezed) if snippet in text]) == 1:
            marks[found] = 1
    return marks
