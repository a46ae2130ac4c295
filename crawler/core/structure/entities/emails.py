"""Finds e-mail addresses, also where they are spelled out to keep them from robots."""

import re
from collections.abc import Iterator

from crawler.core.structure.entities.entity import Entity

# The standard's limit on what comes before the @.
_LONGEST_MAILBOX = 64

_DOT = r"(?:\.| ?[\[(](?:dot|DOT|\.)[\])] ?)"
_DOMAIN = re.compile(rf"(?:@|[\[(](?:at|AT|@)[\])] ?)((?:[^\W_][\w-]{{0,62}}{_DOT}){{1,8}}[^\W\d_]{{2,24}})(?![\w@])")
_MAILBOX_BACKWARDS = re.compile(r"[\w%+-]+(?:[.'][\w%+-]+)*")
_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|js|css)$", re.I)


def find_emails(text: str) -> Iterator[Entity]:
    for domain in _DOMAIN.finditer(text):
        end = domain.start() - (domain[0][0] != "@" and text[domain.start() - 1] == " ")
        mailbox = _MAILBOX_BACKWARDS.match(text[max(0, end - _LONGEST_MAILBOX) : end][::-1])
        if mailbox and not _FILE.search(domain[1]):
            start = end - mailbox.end()
            if text[start - 1 : start] != "/":
                value = f"{text[start:end]}@{re.sub(_DOT, '.', domain[1]).lower()}"
                yield Entity("email", start, domain.end(), value, "pattern")
