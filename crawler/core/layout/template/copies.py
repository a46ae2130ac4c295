"""Tells a sibling that shows the same content from one that only has the same template."""

from collections import Counter
from collections.abc import Sequence

from crawler.core.layout.template.fingerprint import Fingerprint

# Text of its own that is shorter than this, with no heading, is a date or a "Print" link and not content.
_OWN_PROSE = 40
# A print view adds a line on where it came from, which is at most this share of the text that it repeats.
_IMPRINT_SHARE = 0.5
# A listing puts a byline and a few labels between a headline and its text.
_QUOTE_REACH = 12
# With fewer siblings than this, what most of them share says nothing.
_QUORUM = 3


def without_copies(page: Fingerprint, texts: set[int], siblings: Sequence[Fingerprint]) -> list[Fingerprint]:
    """Leave out the page itself, its print view, and listings that quote it or that it quotes.

    ``texts`` are all of the page's, those of its furniture too.
    """
    others = [(sibling, set(sibling.texts)) for sibling in siblings if not page.url or sibling.url != page.url]
    others = [(sibling, theirs) for sibling, theirs in others if theirs and not texts <= theirs]
    others = [
        (sibling, theirs)
        for sibling, theirs in others
        if not (_quotes(page, sibling, theirs) or _quotes(sibling, page, texts))
    ]
    return [
        sibling
        for sibling, theirs in others
        if not (_alike(page, sibling) and _mirrors(page, texts, sibling, theirs, _common(texts, others)))
    ]


def _quotes(post: Fingerprint, other: Fingerprint, other_texts: set[int]) -> bool:
    """Tell whether ``other`` shows the headline and opening of ``post``. A site's name and motto are neither."""
    if post.lead is None or not other_texts.issuperset(post.lead):
        return False
    if other.lead is not None and other.lead[0] == post.lead[0]:
        return False
    # A menu may name the page and every page may end in the same notice, but only a quote has one below the other.
    headline, opening = post.lead
    return any(
        opening in other.texts[i + 1 : i + _QUOTE_REACH] for i, text in enumerate(other.texts) if text == headline
    )


def _alike(page: Fingerprint, sibling: Fingerprint) -> bool:
    same_lead = page.lead is not None and page.lead == sibling.lead
    return same_lead or page.title in sibling.title or sibling.title in page.title


def _common(texts: set[int], others: list[tuple[Fingerprint, set[int]]]) -> set[int]:
    """Find the texts that are surely template, since all of several siblings have them."""
    counts = Counter(text for _, theirs in others for text in theirs & texts)
    return {text for text, count in counts.items() if count == len(others) >= _QUORUM}


def _mirrors(page: Fingerprint, texts: set[int], sibling: Fingerprint, theirs: set[int], common: set[int]) -> bool:
    """Tell whether one of two pages has next to nothing to say that the other does not."""
    shared = sum(length for text, length in zip(page.texts, page.prose, strict=True) if text in theirs)
    shared -= sum(length for text, length in zip(page.texts, page.prose, strict=True) if text in common)
    same_lead = page.lead is not None and page.lead == sibling.lead
    most = min(shared, max(_OWN_PROSE, _IMPRINT_SHARE * shared if same_lead else 0))
    return _adds_less(page, theirs, most) or _adds_less(sibling, texts, most)


def _adds_less(page: Fingerprint, others: set[int], most: float) -> bool:
    own = sum(length for text, length in zip(page.texts, page.prose, strict=True) if text not in others)
    return own < most and page.headings <= others
