"""The lines under which a WACZ lists a response. pywb and ReplayWeb.page each look it up by a key of their own."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, urlencode

from ada_url import URL

from crawler.store.records.indexes import index_line
from crawler.store.warc.http import HEAD_END
from crawler.store.warc.surt import surt

# pywb cuts what it makes of a body here.
_LONGEST_QUERY = 4096
_WWW = re.compile(r"(?<=://)www\d*\.")
# JavaScript's decodeURI leaves these signs escaped.
_RESERVED = re.compile(r"%(?=2[346BCF]|3[ABDF]|40)", re.I)


class Posted(NamedTuple):
    """A request that is no GET, with its body as a query: Webrecorder's "request body canonicalization"."""

    method: str
    query: str
    #: pywb undoes the escapes of a form, and so turns its plus signs into spaces.
    is_form: bool = False

    def url(self, url: str, query: str) -> str:
        return f"{url}{'&' if '?' in url else '?'}__wb_method={self.method}&{query}"


def posted(request: bytes) -> Posted | None:
    if request.startswith(b"GET ") or not (end := HEAD_END.search(request)):
        return None
    first, _, rest = request.partition(b"\n")
    method, message, body = first.partition(b" ")[0].decode("latin-1"), message_from_bytes(rest), request[end.end() :]
    media_type = message.get_content_type() if "content-type" in message else ""
    with suppress(ValueError, RecursionError):
        if media_type == "application/x-www-form-urlencoded" or not body:
            return Posted(method, body.decode(), is_form=True)
        if media_type in ("application/json", "text/plain"):
            return Posted(method, urlencode(list(_numbered(_leaves(json.loads(body))))))
    if message.is_multipart():
        parts = [part for part in message.walk() if not part.is_multipart()]
        fields = [
            (str(part.get_param("name", header="content-disposition")), part.get_payload(decode=True)) for part in parts
        ]
        return Posted(method, urlencode(fields))
    return Posted(method, f"__wb_post_data={b64encode(body).decode()}")


def index_lines(url: str, date: str, facts: tuple[object, ...], sent: Posted | None) -> set[str]:
    """``facts`` are those of ``index_line`` after the URL."""
    if sent is None:
        return {index_line(key, date, url, *facts) for key in (surt(url), _browser_key(url))}
    for_pywb = sent.url(url, (unquote_plus(sent.query) if sent.is_form else sent.query)[:_LONGEST_QUERY])
    keys = surt(for_pywb.removesuffix("&")), _browser_key(sent.url(url, unquote(_RESERVED.sub("%25", sent.query))))
    more = json.dumps({"method": sent.method, "requestBody": sent.query[:_LONGEST_QUERY]})
    return {f"{index_line(key, date, url, *facts)[:-2]}, {more[1:]}\n" for key in keys}


def _browser_key(url: str) -> str:
    """ReplayWeb.page keeps percent escapes, session ids and a last slash, all of which pywb's key has lost."""
    try:
        parts = URL(_WWW.sub("", url, 1).lower())
    except ValueError:
        return surt(url)
    if parts.protocol not in ("http:", "https:"):
        return surt(url)
    site = ",".join(reversed(parts.hostname.split("."))) + (parts.port and f":{parts.port}")
    return f"{site}){parts.pathname}" + (parts.search and "?" + "&".join(sorted(parts.search[1:].split("&"))))


def _leaves(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield each plain value of some JSON as JavaScript writes it, under the nearest key."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else ((name, item) for item in value):
            yield from _leaves(inner, key)
    elif name:
        yield name, value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _numbered(pairs: Iterator[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    seen = Counter[str]()
    for name, value in pairs:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}.{seen[name]}_", value
