"""Names why a download failed."""

from OpenSSL.SSL import Error as TlsError
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadTimeoutError,
    IgnoreRequest,
)
from service_identity import CertificateError, VerificationError

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.reasons import RESERVED
from crawler.core.urls.credentials import without_credentials


class Stopping(IgnoreRequest):
    """The crawl is ending, and the request was not sent."""


class Refusal(IgnoreRequest):
    """The request was not sent. ``passing`` says whether a later run should try again."""

    def __init__(self, reason: str, detail: str = "", *, passing: bool = False) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail, self.passing = reason, detail, passing


class Reserved(Refusal):
    """A use in ``obey`` is reserved. If only the answer said so, ``page`` has it, for its links alone."""

    def __init__(self, objection: str, page: Page | None = None) -> None:
        super().__init__(RESERVED, objection)
        self.page = page


def name_failure(error: BaseException) -> tuple[str, str]:
    """Give the reason and the detail that ``skipped-*.jsonl`` has for an exception."""
    if isinstance(error, PageError | Refusal):
        return error.reason, error.detail
    inner = [failure.value for failure in getattr(error.__cause__ or error, "reasons", ())] or [error]
    detail = without_credentials(" ".join(str(inner[0]).split()) or type(inner[0]).__name__)
    if isinstance(error, DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in detail:
        return "too-large", "" if isinstance(error, DownloadCancelledError) else "after decompression"
    if isinstance(error, IgnoreRequest):
        return "dropped", detail
    if isinstance(error, DownloadTimeoutError):
        return "timeout", detail
    if isinstance(error, CannotResolveHostError):
        return "dns-failed", detail
    if isinstance(inner[0], TlsError | CertificateError | VerificationError):
        return "tls-failed", detail
    return "connection-failed", detail
