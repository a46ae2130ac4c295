"""Turns records into a stream with one sentence on each line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

from crawler.core.dom.nodes import Range

MARKER = "<IGNORE>"

# What XML 1.0 forbids, what it discourages, and what some reader takes for the end of a line.
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


@dataclass(frozen=True, slots=True)
class SentenceStream:
    #: Text alone, with an empty line after each page.
    plain: bool = False
    #: Whole blocks, with a marker line at each forced break, for a splitter further down the pipe.
    blocks: bool = False

    @property
    def opening(self) -> str:
        return "" if self.plain else '<?xml version="1.0" encoding="UTF-8"?>\n<documents>\n'

    @property
    def closing(self) -> str:
        return "" if self.plain else "</documents>\n"

    def document(self, record: Mapping[str, Any]) -> str:
        text = "".join(f"{line}\n" for line in self._lines(record))
        if self.plain:
            return f"{text}\n" if text else ""
        fields = {
            "uri": record["url"],
            "ip": record["ip"],
            "timestamp": re.sub(r"\D", "", record["fetched_at"] or "")[:14].ljust(14, "0"),
            "content_type": record["content_type"],
        }
        attributes = (f'{name}="{escape(_fit(value or ""), {chr(34): "&quot;"})}"' for name, value in fields.items())
        return f"<document {' '.join(attributes)}>\n{escape(text)}</document>\n"

    def _lines(self, record: Mapping[str, Any]) -> Iterator[str]:
        lines = filter(None, (_fit(record["text"][start:end]) for start, end in self._ranges(record)))
        for position, line in enumerate(lines):
            if self.blocks and position:
                yield MARKER
            # A page that shows the marker itself must not force a break.
            yield line.replace(MARKER, "< IGNORE>") if self.blocks else line

    def _ranges(self, record: Mapping[str, Any]) -> list[Range]:
        parts = record["blocks"] if self.blocks or "sentences" not in record else record["sentences"]
        return [(part["start"], part["end"]) for part in parts]


def _fit(text: str) -> str:
    return " ".join(_UNFIT.sub(" ", text).split()) if _UNFIT.search(text) else text.strip()
