"""Why a URL has no record, and what follows from each reason. ``docs/crawling.md`` says what they mean."""

from enum import Flag, auto
from typing import NamedTuple

#: The reason for a page whose use ``obey`` rules out.
RESERVED = "rights-reserved"
#: The reason for a page that asks to sign in, though the crawl has a login.
SIGN_IN = "sign-in"
#: The HTTP status with which the service answers for a page that could not be fetched.
NOT_FETCHED = 502


class _Is(Flag):
    FAILURE = auto()
    UNANSWERED = auto()
    HOST_FAULT = auto()
    WORKER_LOST = auto()
    BAD_FILE = auto()
    DELIBERATE = auto()
    FILTER = auto()
    NOT_REACHED = auto()
    ELSEWHERE = auto()


class _Row(NamedTuple):
    traits: _Is = _Is(0)
    #: The service's answer.
    status: int = NOT_FETCHED


_NO_ANSWER = _Is.FAILURE | _Is.UNANSWERED | _Is.HOST_FAULT
_TABLE = {
    # Its turn did not come.
    "pending": _Row(_Is.NOT_REACHED),
    "max-pages": _Row(_Is.NOT_REACHED),
    "depth-limit": _Row(_Is.NOT_REACHED | _Is.DELIBERATE),
    # Manners, safety and scope.
    "private-address": _Row(status=403),
    "robots": _Row(_Is.DELIBERATE, 403),
    "trap": _Row(_Is.DELIBERATE),
    "action": _Row(_Is.DELIBERATE),
    "url-too-long": _Row(_Is.DELIBERATE),
    **dict.fromkeys((RESERVED, SIGN_IN, "noindex", "off-site", "outside-folder"), _Row()),
    # The server.
    **dict.fromkeys(("connection-failed", "dns-failed", "tls-failed"), _Row(_NO_ANSWER)),
    "timeout": _Row(_NO_ANSWER, 504),
    "robots-unreachable": _Row(_Is.FAILURE | _Is.HOST_FAULT),
    "host-given-up": _Row(_Is.FAILURE),
    "host-busy": _Row(_Is.HOST_FAULT, 503),
    **{f"http-{status}": _Row(_Is.FAILURE) for status in (401, 403, 407, 408)},
    **{f"http-{status}": _Row(_Is.FAILURE | _Is.HOST_FAULT) for status in (429, *range(500, 600))},
    "redirect": _Row(_Is.ELSEWHERE),
    "redirect-loop": _Row(),
    # The answer cannot be read.
    "not-html": _Row(status=422),
    **dict.fromkeys(("too-large", "too-many-elements", "damaged", "encrypted"), _Row(_Is.BAD_FILE, 422)),
    "ocr-failed": _Row(_Is.FAILURE | _Is.BAD_FILE),
    **dict.fromkeys(("not-a-sitemap", "subresource", "revisit-without-original"), _Row()),
    # The answer is worse than the last.
    "truncated": _Row(_Is.FAILURE, 422),
    **dict.fromkeys(("block-page", "soft-404", "needs-javascript", "empty", "outage"), _Row(_Is.FAILURE)),
    **dict.fromkeys(("render-failed", "render-incomplete"), _Row(_Is.FAILURE)),
    # The steps.
    "language": _Row(_Is.FILTER),
    "duplicate": _Row(_Is.FILTER | _Is.DELIBERATE | _Is.ELSEWHERE),
    "dropped": _Row(_Is.FILTER | _Is.DELIBERATE, 422),
    "step-failed": _Row(_Is.FAILURE, 500),
    "worker-died": _Row(_Is.FAILURE | _Is.WORKER_LOST, 500),
    "too-slow": _Row(_Is.FAILURE | _Is.WORKER_LOST, 504),
}


def _having(trait: _Is) -> tuple[str, ...]:
    return tuple(reason for reason, row in _TABLE.items() if trait in row.traits)


#: The page could not be had. A dead link or a filter is no failure.
FAILURES = frozenset(_having(_Is.FAILURE))
#: The server gave no answer.
UNANSWERED = _having(_Is.UNANSWERED)
#: The host is in trouble, and not only this page.
HOST_FAULTS = _having(_Is.HOST_FAULT)
#: The page may go through on a machine that is less busy.
WORKER_LOST = _having(_Is.WORKER_LOST)
#: The file itself is at fault, which is worth a warning.
BAD_FILES = _having(_Is.BAD_FILE)
#: The user or the site wants it so, even for a page that has a record.
DELIBERATE = _having(_Is.DELIBERATE)
#: The page was read, and then left out.
FILTERED = _having(_Is.FILTER)
#: The URL was not asked for.
NOT_REACHED = _having(_Is.NOT_REACHED)
#: The detail is the URL under which the page is to be found.
ELSEWHERE = _having(_Is.ELSEWHERE)
#: The service's answer for each reason.
STATUSES = {reason: row.status for reason, row in _TABLE.items()}
