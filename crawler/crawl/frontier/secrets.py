"""The credentials that settings would have Scrapy send to every host."""

import re
from collections.abc import Collection

from scrapy.settings import BaseSettings

from crawler.core.errors import SitemillError

#: The name of a header that may hold a credential.
SECRET_NAME = r"[\w-]*(?:auth|cookie|token|secret|key|session|pass)[\w-]*"

_IS_FOR_A_SITE = re.compile(rf"(?!proxy-){SECRET_NAME}", re.I).fullmatch


def secret_headers(settings: BaseSettings) -> list[str]:
    headers = settings.getdict("DEFAULT_REQUEST_HEADERS")
    names = [str(name) for name, value in headers.items() if value and _IS_FOR_A_SITE(str(name))]
    is_unbound = (settings["HTTPAUTH_USER"] or settings["HTTPAUTH_PASS"]) and not settings["HTTPAUTH_DOMAIN"]
    return [*names, "Authorization"] if is_unbound else names


def require_one_host(settings: BaseSettings, hosts: Collection[str] | None) -> None:
    """With no ``hosts``, any may be asked."""
    if (names := secret_headers(settings)) and (hosts is None or len(hosts) > 1):
        whom = "any host that a caller names" if hosts is None else f"{len(hosts):,} hosts"
        raise SitemillError(
            f"the settings give the header {names[0]}, which is a credential, and it would go to {whom}: "
            "crawl each host by itself, or put a name and password into its seed"
        )
