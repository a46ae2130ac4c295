"""The errors that Sitemill reports to its user, each in one line that names the cause."""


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
