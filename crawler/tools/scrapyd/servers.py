"""Talks to a scrapyd server."""

import json
import os
from base64 import b64encode
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException, HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import Request, urlopen

from crawler.core.errors import SitemillError

# The first job after a deployment waits while scrapyd starts a process to list the spiders.
_TIMEOUT = 60
_TAIL = 256 * 1024


class ServerError(SitemillError):
    """A server cannot be reached, or refuses."""


@dataclass(frozen=True, slots=True)
class Server:
    name: str
    url: str
    project: str
    user: str | None = None
    #: The environment variable that holds the password.
    password_env: str = "SCRAPYD_PASSWORD"

    def jobs(self) -> dict[str, list[dict[str, Any]]]:
        """List the project's jobs under ``pending``, ``running`` and ``finished``."""
        return self._call(f"listjobs.json?{urlencode({'project': self.project})}")

    def schedule(self, fields: Iterable[tuple[str, str]]) -> None:
        self._call("schedule.json", urlencode([("project", self.project), *fields]).encode())

    def log_tail(self, job: dict[str, Any]) -> str:
        """Give the end of a job's log, which is empty if the server has none."""
        if not job.get("log_url"):
            return ""
        # The server names the log from its own root, and may not know of a proxy's prefix.
        path = "logs/" + job["log_url"].rpartition("/logs/")[2]
        try:
            with self._open(path) as response:
                # scrapyd fails on a Range that is longer than the log.
                return b"".join(deque(iter(partial(response.read, _TAIL), b""), 2)).decode(errors="replace")
        except ServerError:
            return ""

    def _call(self, path: str, form: bytes | None = None) -> dict[str, Any]:
        try:
            with self._open(path, form) as response:
                answer: dict[str, Any] = json.load(response)
            if answer["status"] == "ok":
                return answer
            cause = str(answer["message"]).strip().splitlines()[-1]
        except (ValueError, LookupError, TypeError):
            raise ServerError(f"{self.url} does not answer as scrapyd does") from None
        hint = ": deploy it with scrapyd-deploy" if cause.startswith("project ") else ""
        raise ServerError(f"{self.url} says: {cause}{hint}")

    @contextmanager
    def _open(self, path: str, form: bytes | None = None) -> Iterator[HTTPResponse]:
        request = Request(urljoin(self.url, path), form)
        if user := self.user or os.environ.get("SCRAPYD_USERNAME"):
            if (password := os.environ.get(self.password_env)) is None:
                raise ServerError(f"the password of {user} is missing: set {self.password_env}")
            token = b64encode(f"{user}:{password}".encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        try:
            with urlopen(request, timeout=_TIMEOUT) as response:
                yield response
        except HTTPError as error:
            with error:
                hint = f": check its user and {self.password_env}" if error.code == 401 else ""
                raise ServerError(f"{self.url} answers {error.code} {error.reason}{hint}") from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise ServerError(f"{self.url} is down: {getattr(cause, 'strerror', None) or cause}") from None


def server_url(text: str) -> str:
    """Give the URL that the names of scrapyd's services are joined to."""
    url = text.strip() if "://" in text else f"http://{text.strip()}"
    if "@" in url:
        raise SitemillError("its URL must hold no credentials: give user, and the password in the environment")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url:
            return url.rstrip("/") + "/"
    except ValueError:
        pass
    raise SitemillError(f"{text!r} is not an http or https URL")
