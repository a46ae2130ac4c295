"""The HTTP status for each reason why there is no answer."""

from crawler.core.reasons import NOT_FETCHED, STATUSES

_OWN = {
    "bad-request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "body-too-slow": 408,
    "body-too-large": 413,
    "internal-error": 500,
    "busy": 503,
}
_ALL = _OWN | STATUSES

#: By status, less those of a page that could not be fetched.
REASONS = {
    status: [reason for reason in _ALL if _ALL[reason] == status] for status in sorted({*_ALL.values()} - {NOT_FETCHED})
}


def status_of(reason: str) -> int:
    return _ALL.get(reason, NOT_FETCHED)
