"""A fragment such as ``#/guide`` names a page of its own to a router in the browser, and ``#intro`` does not."""

import re
from urllib.parse import parse_qs, quote, unquote

from crawler.core.urls.keys import Address, address

_ROUTE = re.compile(r"(?:!/?|/)([^?#]*)(?:\?([^#]*))?")
_BARE = "!$&'()*+,/:;=?@%[]|"


def route_of(url: str) -> str:
    """Give a URL's route with its ``#``, or nothing. The root, ``#/``, is the page itself."""
    route = _ROUTE.match(url.partition("#")[2])
    return f"#{quote(route[0].removesuffix('?'), _BARE)}" if route and (route[1] or route[2]) else ""


def with_route(link: Address, url: str) -> Address:
    """Give a link the route of ``url``, if that has one."""
    if not (route := route_of(url)):
        return link
    path, _, query = unquote(route).lstrip("#!").partition("?")
    # With a query, even an empty one, no key is taken for a file's, as that of #/notes.md would be.
    return Address(link.url + route, link.host, f"{link.key}#/{path.strip('/')}?{query}")


def routed_address(url: str | None) -> Address | None:
    """The same as ``address``, but a route stays."""
    return (link := address(url)) and with_route(link, url or "")


def split_anchor(url: str) -> tuple[str, str]:
    """Part ``#/guide?id=setup`` into the rest and the id. Only the page can tell whether that is a heading's."""
    route, _, query = route_of(url).partition("?")
    fields = parse_qs(query)
    return (url.partition("#")[0] + route, fields["id"][0]) if fields.keys() == {"id"} else (url, "")
