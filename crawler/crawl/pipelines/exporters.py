"""Feed formats."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from crawler.store.records.sentence_stream import SentenceStream


class SentenceExporter(BaseItemExporter):
    """``-o stream.xml:sentences``. ``item_export_kwargs`` may set ``plain`` and ``blocks``."""

    def __init__(self, file: BytesIO, *, plain: bool = False, blocks: bool = False, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file, self._stream = file, SentenceStream(plain=plain, blocks=blocks)

    def start_exporting(self) -> None:
        self._file.write(self._stream.opening.encode())

    def export_item(self, item: Any) -> None:
        record: Mapping[str, Any] = ItemAdapter(item)
        if "blocks" in record:
            self._file.write(self._stream.document(record).encode())

    def finish_exporting(self) -> None:
        self._file.write(self._stream.closing.encode())
