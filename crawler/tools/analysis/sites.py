"""Which site a record belongs to."""

from urllib.parse import urlsplit


def site_of(url: str) -> str:
    """Name a site as a profile's ``sites`` table does: by its host and port, without ``www.``."""
    return urlsplit(url).netloc.rpartition("@")[2].lower().removeprefix("www.") or "files"
