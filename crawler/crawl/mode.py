"""What kind of spider a crawl has. The default is another project's, which has only gained the add-on."""

from dataclasses import dataclass

from scrapy import Spider
from scrapy.settings import BaseSettings


@dataclass(frozen=True, slots=True)
class Mode:
    #: It is one of Sitemill's, whose work is in the ledger's queue, so that it can be resumed.
    uses_ledger: bool = False
    #: It is the site spider.
    goes_online: bool = False
    renders: bool = False
    #: It fetches every page in full, whatever dates and validators say.
    rechecks: bool = False
    #: It has a browser's cookies.
    has_login: bool = False

    @classmethod
    def of(cls, spider: Spider | None) -> "Mode":
        return spider.crawl_mode if isinstance(spider, OwnSpider) else cls()

    @property
    def could_render(self) -> bool:
        """Whether ``-a render=auto`` is worth advising."""
        return self.goes_online and not self.renders


class OwnSpider(Spider):
    """All that the add-on asks of Sitemill's own spiders."""

    crawl_mode = Mode(uses_ledger=True)

    def check_settings(self, settings: BaseSettings) -> None:
        """Refuse to start, before anything is written."""

    def conclude(self) -> str | None:
        """End a round whose queue is empty. Say why it has failed all the same, if it has."""
        raise NotImplementedError
