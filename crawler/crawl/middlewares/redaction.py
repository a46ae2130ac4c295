"""Keeps what would give a login away out of the archive."""

import re

from crawler.crawl.frontier.secrets import SECRET_NAME

REDACTED = "[redacted]"

_SECRET_HEADER = re.compile(rf"^({SECRET_NAME}:)[^\r\n]*".encode(), re.I | re.M)
# The whole value goes, with any folded lines: one line may set several cookies.
_SET_COOKIE = re.compile(rb"^(set-cookie2?[ \t]*:)[^\r\n]*(?:\r?\n[ \t][^\r\n]*)*", re.I | re.M)
_REPLACEMENT = rb"\1 " + REDACTED.encode()


class Redactor:
    """A response's cookies are secrets once the crawl keeps cookies, or has sent a secret or a form."""

    def __init__(self, *, keeps_cookies: bool) -> None:
        self._has_secrets = keeps_cookies

    def heads(self, request: bytes, response: bytes) -> tuple[bytes, bytes]:
        request, secrets = _SECRET_HEADER.subn(_REPLACEMENT, request)
        self._has_secrets |= secrets > 0 or request.startswith(b"POST")
        return request, _SET_COOKIE.sub(_REPLACEMENT, response) if self._has_secrets else response
