"""Ties HTML that a browser or a converter has made to the response that it was made from."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from crawler.core.metadata.rights import HEADERS
from crawler.store.warc.http import Head
from crawler.store.warc.scanning import Record

#: Made HTML is a resource whose URI is this and the page's URL, so that a replay never takes it for the response.
MADE_PREFIX = "urn:dom:"
MADE_TYPE = "text/html; charset=utf-8"
ORIGIN_FIELD = "Sitemill-Origin"
#: On a response that a browser has asked for, the URL of the page that needed it. Such a response is no page.
REQUESTED_BY_FIELD = "Sitemill-Requested-By"
#: The warning of made HTML that only says where a script has sent the reader.
LEADS_ON = "redirect"

_KEYS = ("file", "offset", "length", "record_id", "content_type", "made_by")


@dataclass(frozen=True, slots=True)
class Origin:
    """All that a page takes from its response, so that the HTML can be read by itself."""

    file: str
    offset: int
    length: int
    record_id: str | None
    content_type: str | None
    made_by: str
    status: int | None
    headers: list[list[str]]
    warnings: list[str]

    @classmethod
    def new(cls, pointer: dict[str, Any], head: Head, made_by: str, warnings: list[str]) -> "Origin":
        # These speak of the page, and not of the bytes that were sent.
        headers = [[name, value] for name, value in head.headers if name.lower() in HEADERS]
        facts: dict[str, Any] = {"content_type": head.get("content-type"), "status": head.status, "headers": headers}
        return cls(**pointer | facts, made_by=made_by, warnings=warnings)

    @classmethod
    def of(cls, record: Record) -> "Origin | None":
        if record.type == "resource" and record.url.startswith(MADE_PREFIX):
            with suppress(ValueError, TypeError, KeyError):
                fields = json.loads(record.headers[ORIGIN_FIELD.lower()])
                return cls(*(fields[name] for name in cls.__slots__))
        return None

    @property
    def field(self) -> str:
        return json.dumps(asdict(self))

    @property
    def head(self) -> Head:
        return Head(self.status, (("Content-Type", MADE_TYPE), *((name, value) for name, value in self.headers)))

    def is_at(self, pointer: dict[str, Any]) -> bool:
        return all(getattr(self, key) == value for key, value in pointer.items())

    def entry(self, beside: str) -> dict[str, Any]:
        """Give the record's ``origin``. A relative file lies in the folder of the archive ``beside``."""
        return {key: getattr(self, key) for key in _KEYS} | {"file": str(Path(beside).parent / self.file)}
