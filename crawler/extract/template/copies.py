"""Tells a sibling that shows the same content from one that only has the same template."""

from collections import Counter
from collections.abc import Sequence

from crawler.extract.template.fingerprint import Fingerprint

# Text of its own that is shorter than this, with no heading, is a date or a "Print" link and not content.
_OWN_PROSE = 40
# With fewer siblings than this, what most of them share says nothing.
_QUORUM = 3


def without_copies(page: Fingerprint, siblings: Sequence[Fingerprint]) -> list[Fingerprint]:
    """Leave out the page itself, its print view, and listings that quote it or that it quotes."""
    texts = set(page.texts)
    others = [(sibling, set(sibling.texts)) for sibling in siblings if not page.url or sibling.url != page.url]
    others = [(sibling, theirs) for sibling, theirs in others if theirs and not texts <= theirs]
    counts = Counter(text for _, theirs in others for text in theirs & texts)
    common = {text for text, count in counts.items() if count > len(others) / 2} if len(others) >= _QUORUM else set()
    return [
        sibling
        for sibling, theirs in others
        if not (_quotes(page, sibling, theirs) or _quotes(sibling, page, texts))
        and not _mirrors(page, texts, sibling, theirs, common)
    ]


def _quotes(post: Fingerprint, other: Fingerprint, other_texts: set[int]) -> bool:
    """Tell whether ``other`` shows the headline and opening of ``post``. A site's name and motto are neither."""
    return post.lead is not None and post.lead != other.lead and other_texts.issuperset(post.lead)


def _mirrors(page: Fingerprint, texts: set[int], sibling: Fingerprint, theirs: set[int], common: set[int]) -> bool:
    """Tell whether two pages with the same title share most of the prose, and one has nothing more to say."""
    if page.title not in sibling.title and sibling.title not in page.title:
        return False
    uncommon = [(text, length) for text, length in zip(page.texts, page.prose, strict=True) if text not in common]
    shared = sum(length for text, length in uncommon if text in theirs)
    if 2 * shared <= sum(length for _, length in uncommon):
        return False
    return _adds_nothing(page, theirs) or _adds_nothing(sibling, texts)


def _adds_nothing(page: Fingerprint, others: set[int]) -> bool:
    own = sum(length for text, length in zip(page.texts, page.prose, strict=True) if text not in others)
    return own < _OWN_PROSE and page.headings <= others
