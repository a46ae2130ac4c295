import pytest

from crawler.core.content.selection import Selection
from crawler.core.dom.document import Document
from crawler.core.page import Page
from crawler.core.pipelines.embeds import Embeds
from crawler.core.pipelines.html import Html
from crawler.core.pipelines.images import Images
from crawler.core.pipelines.markdown import Markdown
from crawler.core.pipelines.tables import Tables


@pytest.fixture
def read():
    """Run the reader's steps on a page whose content is every visible block that does not start with "Junk"."""

    def read(html, title=None, headline=None):
        page = Page(html, "https://mill.example/news/rye")
        kept = [
            block.index for block in Document(html).blocks if not block.hidden and not block.text.startswith("Junk")
        ]
        page.selection = Selection(kept, [], 1.0, headline=headline)
        page |= {"title": title, "text": page.passage.text}
        for step in (Images, Embeds, Tables, Markdown, Html):
            step().process_item(page)
        return page

    return read
