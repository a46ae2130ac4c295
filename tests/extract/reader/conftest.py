import pytest

from crawler.dom.document import Document
from crawler.extract.content.selection import Selection
from crawler.page import Page
from crawler.pipelines.embeds import Embeds
from crawler.pipelines.html import Html
from crawler.pipelines.images import Images
from crawler.pipelines.markdown import Markdown
from crawler.pipelines.tables import Tables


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
