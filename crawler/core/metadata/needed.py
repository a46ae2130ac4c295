"""Lists the elements of a page in which a step of the default profile finds something. No furniture holds one."""

from collections.abc import Iterator

import numpy as np

from crawler.core.arrays import Floats
from crawler.core.content.model.tree import BlockTree
from crawler.core.declared.annotated import all_annotated
from crawler.core.declared.jsonld import json_ld_scripts
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.metadata.merge import copyright_block
from crawler.core.metadata.pagination.links import Links
from crawler.core.metadata.pagination.pagenumber import number_runs
from crawler.core.metadata.pagination.prevnext import suspects

# A block may be content if it has this share of the belief that the page's best block has.
_BELIEVED = 0.3


def needed_in(document: Document, url: str | None, page: BlockTree, beliefs: Floats) -> Iterator[Element]:
    """``beliefs`` are the model's, for the page alone."""
    is_read = (beliefs > _BELIEVED * beliefs.max()) | page.replies | (np.arange(len(beliefs)) == page.headline)
    yield from (document.blocks[index].element for index in page.indices[is_read])
    if notice := copyright_block(document):
        yield notice.element
    yield from (*all_annotated(document), *document.find("meta", "link"), *json_ld_scripts(document))
    links = Links(document, url)
    yield from suspects(links)
    yield from (number.element for run in number_runs(links) for number in run)
