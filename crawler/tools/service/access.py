"""Who may use the service."""

from base64 import b64decode
from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address

from aiohttp.web import Request

from crawler.core.errors import PageError
from crawler.crawl.frontier.privacy import hostname


def is_loopback(name: str) -> bool:
    """By its very name. What another name resolves to is its owner's word."""
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name.lower() == "localhost"


def check_access(request: Request, token: str) -> None:
    host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
    # A site can point its own name at this machine, and the browser then takes the service for a part of that site.
    if not token and not is_loopback(hostname(host)):
        raise PageError("forbidden", "with no token, the Host header must be localhost or a loopback address")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise PageError("forbidden", "a page of another site may not use this service: Origin differs from Host")
    if token and not compare_digest(_offered(request.headers.get("Authorization", "")), _bytes(token)):
        raise PageError("unauthorized", "send the token as Authorization: Bearer TOKEN, or as the password of any user")


def _offered(authorization: str) -> bytes:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).partition(b":")[2]
    return _bytes(value.strip()) if scheme.lower() == "bearer" else b""


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
