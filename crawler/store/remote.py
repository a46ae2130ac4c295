"""Object storage, through fsspec."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crawler.core.errors import SitemillError, missing_extra

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+://")


def is_remote(place: object) -> bool:
    return isinstance(place, str) and _URL.match(place) is not None


def locate(url: str) -> tuple[Any, str]:
    """Give the file system of a URL, and the path in it. That asks no server."""
    try:
        from fsspec.core import url_to_fs

        system, path = url_to_fs(url, use_listings_cache=False)
    except ImportError as error:
        if url.startswith("s3") or error.name == "fsspec":
            raise missing_extra("Object storage", "s3") from None
        raise SitemillError(f"cannot use {url}: {error}") from None
    except ValueError as error:
        raise SitemillError(f"cannot use {url}: {error}") from None
    return system, path.rstrip("/")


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
