"""Finds a headline where the other pages of its layout have theirs."""

from collections import Counter

from crawler.core.content.title import Title, find_title
from crawler.core.declared.site_name import letters
from crawler.core.dom.document import Document
from crawler.core.layout.template.spots import place_of
from crawler.core.layout.template.template import Template

# So many pages must agree on the place, and they must be most of the layout's.
_VOTES = 3


def title_in(document: Document, template: Template | None) -> Title:
    """A heading that the page's own ``<title>`` names comes first."""
    if template is None:
        return find_title(document)
    title = find_title(document, [sibling.title for sibling in template.siblings])
    if title.block is not None and letters(title.text or "") in letters(document.title):
        return title
    for place, votes in Counter(page.headline for page in template.akin).most_common(1):
        if place is not None and votes >= _VOTES and 2 * votes > len(template.akin):
            there = [b for b in document.blocks if not b.hidden and place_of(document, b.element) == place]
            if len(there) == 1 and there[0].index != title.block and not template.shared_in(document)[there[0].index]:
                return Title(" ".join(there[0].text.split()), there[0].index)
    return title
