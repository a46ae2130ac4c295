"""A page's whole signature, which depends on nothing but the page."""

from hashlib import blake2b

from crawler.core.dom.document import Document
from crawler.tools.migration.frames.parts import CONTAINERS, label_of


def whole_signature(document: Document) -> str:
    """Digest all of the page's containers and their nesting, those in the content too."""
    digest, ends = blake2b(digest_size=4), list[int]()
    for element in document.elements:
        if element.tag in CONTAINERS:
            while ends and ends[-1] <= element.index:
                ends.pop()
            digest.update(f"{len(ends)}{label_of(document, element)} ".encode())
            ends.append(element.end)
    return digest.hexdigest()
