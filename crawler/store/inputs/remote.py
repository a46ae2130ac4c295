"""Object storage, through fsspec."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from crawler.core.errors import SitemillError, missing_extra
from crawler.store.inputs.proxies import proxy_for
from crawler.store.warc.containers import is_archive

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+://")
_READ_SIZE = 8 * 1024 * 1024
_WEB = ("http://", "https://")
# Seconds without a byte, after which a web server is given up.
_SILENCE = 120
# Each store has its own word for what changes with a file.
_VERSIONS = ("size", "ETag", "etag", "LastModified", "mtime")


def is_remote(place: object) -> bool:
    return isinstance(place, str) and _URL.match(place) is not None


def locate(url: str) -> tuple[Any, str]:
    """Give the file system of a URL, and the path in it. That asks no server."""
    # Object storage needs no folder to be made.
    options = {"auto_mkdir": True} if url.startswith("file:") else {}
    try:
        from fsspec.core import url_to_fs

        system, path = url_to_fs(url, use_listings_cache=False, **options, **_web_options(url))
    except ImportError as error:
        if url.startswith("s3") or error.name == "fsspec":
            raise missing_extra("Object storage", "s3") from None
        raise SitemillError(f"cannot use {url}: {error}") from None
    except ValueError as error:
        raise SitemillError(f"cannot use {url}: {error}") from None
    return system, path.rstrip("/")


def _web_options(url: str) -> dict[str, Any]:
    """By default, aiohttp knows no proxy, and gives a whole download five minutes."""
    if not url.startswith(_WEB):
        return {}
    from aiohttp import ClientTimeout

    return {"proxy": proxy_for(url), "timeout": ClientTimeout(sock_connect=_SILENCE, sock_read=_SILENCE)}


@contextmanager
def asking(verb: str, url: str) -> Iterator[None]:
    """Name the cause of a failure. Each store's library has errors of its own, with no common base."""
    try:
        yield
    except SitemillError:
        raise
    except Exception as error:
        cause = str(error) or type(error).__name__
        missing = "not found: " if isinstance(error, FileNotFoundError) else ""
        raise SitemillError(f"cannot {verb} {url}: {missing}{cause}") from None


@dataclass(frozen=True, slots=True)
class RemoteFile:
    system: Any
    path: str
    version: str

    @property
    def url(self) -> str:
        return str(self.system.unstrip_protocol(self.path))

    def read(self) -> Iterator[bytes]:
        # Not every web server takes ranges, so its file is read as one stream.
        block_size = 0 if self.path.startswith(_WEB) else _READ_SIZE
        with asking("read", self.url), self.system.open(self.path, "rb", block_size=block_size) as file:
            while chunk := file.read(_READ_SIZE):
                yield chunk


def remote_archives(url: str) -> list[RemoteFile]:
    """List the file that a URL names, or the archives below it."""
    system, root = locate(url)
    with asking("read", url):
        own = system.info(root)
        found = {root: own} if own["type"] == "file" else system.find(root, detail=True)
    wanted = (path for path in sorted(found) if own["type"] == "file" or is_archive(path))
    return [RemoteFile(system, path, str([found[path].get(key) for key in _VERSIONS])) for path in wanted]
