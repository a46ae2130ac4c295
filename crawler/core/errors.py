"""The errors that Sitemill reports to its user, each in one line that names the cause."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class SitemillError(Exception):
    """Input or state that Sitemill cannot work with."""


class ProfileError(SitemillError):
    """A profile cannot be read, or asks for something that does not exist."""


class PageError(SitemillError):
    """One page cannot be processed. A crawl lists it under ``reason`` and goes on."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


class StoreError(SitemillError):
    """The output folder can no longer be written. All that was committed is safe."""


class ArchiveError(SitemillError):
    """A record of a web archive cannot be read."""


class BusyError(SitemillError):
    """Another process is writing to the output folder."""


def missing_extra(feature: str, extra: str) -> SitemillError:
    return SitemillError(f"{feature} needs the {extra} extra: in Sitemill's folder, run pip install '.[{extra}]'")


def unknown(what: str, name: str, known: Collection[str]) -> SitemillError:
    """Make the error for a name that does not exist, with the nearest one that does."""
    close = get_close_matches(name if name.isupper() else name.lower(), list(known), 1)
    listed = f"there are: {', '.join(known)}" if known else "there are none"
    return SitemillError(f"unknown {what} {name!r}; " + (f"did you mean {close[0]!r}?" if close else listed))


@contextmanager
def within(place: str, kind: type[SitemillError] = SitemillError) -> Iterator[None]:
    """Put the place, if there is one, before the cause of an error."""
    try:
        yield
    except SitemillError as error:
        raise kind(f"{place}: {error}" if place else str(error)) from None
