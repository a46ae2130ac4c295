"""The HTTP status for each reason why there is no answer."""

#: A page that could not be fetched for any other reason, such as ``dns-failed`` or ``http-404``.
NOT_FETCHED = 502

REASONS = {
    400: ("bad-request",),
    401: ("unauthorized",),
    403: ("forbidden", "private-address", "robots"),
    408: ("body-too-slow",),
    413: ("body-too-large",),
    422: ("not-html", "too-large", "too-many-elements", "damaged", "encrypted", "truncated", "dropped"),
    500: ("step-failed", "worker-died", "internal-error"),
    503: ("busy", "host-busy"),
    504: ("timeout", "too-slow"),
}


def status_of(reason: str) -> int:
    return next((status for status, reasons in REASONS.items() if reason in reasons), NOT_FETCHED)
